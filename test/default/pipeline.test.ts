import * as fc from "fast-check";
import { expect, test } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { Random } from "../../src/compute/random.ts";
import { ENGINES } from "../../src/engines/index.ts";
import { analysisOptions } from "../../src/engines/options.ts";
import { computeCoveredSeconds, computeSharedSeconds } from "../../src/result/ranges.ts";
import { cloningContext, createDispatchingContext } from "../support/context.ts";
import { splitBlocks } from "../support/signals.ts";
import { getLabels, RATE_HZ, scaleSamples, scene, truth } from "./support.ts";

const engine = await ENGINES.default.load([], {});

async function analyze(samples, { blockSize = RATE_HZ, jobs = cloningContext, ...options } = {}) {
  const recording = { bandwidthHz: 8000, readBlocks: () => ReadableStream.from(splitBlocks(samples, blockSize)) };
  const { turns, backgrounds, music } = await engine.analyze(recording, analysisOptions.parse(options), jobs);
  return { turns, backgrounds, music };
}

test("the turns cover the demo's speech, and little else", async () => {
  const { turns } = await analyze(scene);
  const sharedSeconds = computeSharedSeconds(turns, truth.turns);
  expect(sharedSeconds / computeCoveredSeconds(truth.turns)).toBeGreaterThan(0.9);
  expect(sharedSeconds / computeCoveredSeconds(turns)).toBeGreaterThan(0.85);
});

test("the spans are independent of the block size and of task dispatching", async () => {
  const samples = concatenate([scene, scene, scene, scene]);
  const expected = await analyze(samples, { blockSize: samples.length });
  expect(await analyze(samples, { blockSize: 7001, jobs: createDispatchingContext(new Random(1)) })).toEqual(expected);
});

test("a gain changes no time", async () => {
  const getTimes = ({ turns }) => turns.map(({ startSeconds, endSeconds }) => [startSeconds, endSeconds]);
  expect(getTimes(await analyze(scaleSamples(scene, 2 ** -14)))).toEqual(getTimes(await analyze(scene)));
});

test("any length is analysed, into turns with a finite SNR", async () => {
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.nat(2000), fc.nat(12 * RATE_HZ)), fc.nat(10 * RATE_HZ), async (count, start) => {
      const { turns, backgrounds } = await analyze(scene.subarray(start, start + count));
      expect(backgrounds.length).toBeGreaterThan(0);
      expect(turns.filter(({ snrDb }) => !Number.isFinite(snrDb))).toEqual([]);
    }),
  );
});

test.each([1, 4])("speakers: %d gives that many labels", async (speakers) => {
  expect(new Set(getLabels((await analyze(scene, { speakers })).turns)).size).toBe(speakers);
});

test("live turns cover the demo's speech, each emitted within 3 s of its end", async () => {
  let sampleCount = 0;
  async function* readBlocks() {
    for (const block of splitBlocks(scene, RATE_HZ / 10)) {
      sampleCount += block.length;
      yield block;
    }
  }
  const turns = [];
  for await (const event of engine.listen({ bandwidthHz: 8000, readBlocks }, analysisOptions.parse({})))
    if (event.type === "turn") turns.push({ ...event, delaySeconds: sampleCount / RATE_HZ - event.endSeconds });
  expect(computeSharedSeconds(turns, truth.turns) / computeCoveredSeconds(truth.turns)).toBeGreaterThan(0.85);
  expect(Math.max(...turns.map(({ delaySeconds }) => delaySeconds))).toBeLessThanOrEqual(3);
});
