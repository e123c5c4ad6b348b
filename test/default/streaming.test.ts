import * as fc from "fast-check";
import { expect, test } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { kernels } from "../../src/compute/kernels.ts";
import { Random } from "../../src/compute/random.ts";
import { BIN_COUNT, countFrames } from "../../src/dsp/framing.ts";
import { ENGINES } from "../../src/engines/index.ts";
import { analysisOptions } from "../../src/engines/options.ts";
import { createDispatchingContext } from "../support/context.ts";
import { computeMaxDifference, splitBlocks } from "../support/signals.ts";
import { analyze, getLabels, library, RATE_HZ, scaleSamples, scene, truth } from "./support.ts";

async function readMask({ createMasker }, samples, blockSize) {
  using masker = createMasker();
  const outputs = [];
  for (const block of splitBlocks(samples, blockSize)) outputs.push(await masker.push(block));
  return concatenate([...outputs, await masker.end()]);
}

/** The scene's live events, each with the duration of audio that had been read when it was emitted. */
async function collectLiveEvents(blockSize) {
  let sampleCount = 0;
  async function* readBlocks() {
    for (const block of splitBlocks(scene, blockSize)) {
      sampleCount += block.length;
      yield block;
    }
  }
  const engine = await ENGINES.default.load(library, {});
  const events = engine.listen({ bandwidthHz: 8000, readBlocks }, analysisOptions.parse({}));
  return Array.fromAsync(events, (event) => ({ event, emittedSeconds: sampleCount / RATE_HZ }));
}

test("the spans and the mask are independent of the block size and of task dispatching", async () => {
  const samples = concatenate([scene, scene, scene, scene]);
  const run = async (blockSize, jobs) => {
    const { turns, backgrounds, createMasker } = await analyze(samples, { blockSize, jobs });
    return { spans: { turns, backgrounds }, mask: await readMask({ createMasker }, samples, blockSize) };
  };
  const expected = await run(samples.length);
  for (const blockSize of [317, 40_001]) {
    const { spans, mask } = await run(blockSize, createDispatchingContext(new Random(blockSize)));
    expect(spans).toEqual(expected.spans);
    expect(computeMaxDifference(mask, expected.mask)).toBe(0);
  }
});

test("any length gives one mask row per frame, with values from 0 to 1", async () => {
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.nat(2000), fc.nat(3 * RATE_HZ)), fc.nat(20 * RATE_HZ), async (count, start) => {
      const samples = scene.subarray(start, start + count);
      const mask = await readMask(await analyze(samples), samples, RATE_HZ);
      expect(mask.length).toBe(countFrames(count) * BIN_COUNT);
      expect(mask.every((gain) => gain >= 0 && gain <= 1.0001)).toBe(true);
    }),
  );
});

test.each([1e-5, 300])("a gain of %d changes no name and no time", async (gain) => {
  const summarizeSpans = ({ turns, backgrounds }) =>
    [...turns, ...backgrounds].map((span) => [span.label, span.startSeconds, span.endSeconds]);
  expect(summarizeSpans(await analyze(scaleSamples(scene, gain)))).toEqual(summarizeSpans(await analyze(scene)));
});

test("repeated analyses do not leak kernel memory", async () => {
  const run = async () => readMask(await analyze(scene), scene, RATE_HZ);
  await run();
  await run();
  const bytes = kernels.memory.buffer.byteLength;
  for (let round = 0; round < 4; round++) await run();
  expect(kernels.memory.buffer.byteLength).toBe(bytes);
});

test("live turns are emitted within 3 s and changes within 4 s, independent of the block size", async () => {
  const emitted = await collectLiveEvents(RATE_HZ / 10);
  const getEvents = (type) => emitted.filter(({ event }) => event.type === type).map(({ event }) => event);
  expect(getEvents("turn").map(({ name }) => name)).toEqual(truth.turns.map(({ name }) => name));
  expect(getLabels(getEvents("background"))).toEqual(["street", "rain", "workshop", "place-1"]);
  for (const { event, emittedSeconds } of emitted)
    expect(emittedSeconds - (event.endSeconds ?? event.startSeconds)).toBeLessThanOrEqual(
      event.type === "turn" ? 3 : 4,
    );
  expect((await collectLiveEvents(7001)).map(({ event }) => event)).toEqual(emitted.map(({ event }) => event));
});
