import { expect, test } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { BIN_COUNT, countFrames } from "../../src/dsp/framing.ts";
import { analysisOptions, learningOptions } from "../../src/engines/options.ts";
import { paperEngine } from "../../src/engines/paper/index.ts";
import { cloningContext } from "../support/context.ts";
import { computeMaxDifference, splitBlocks } from "../support/signals.ts";
import { RATE_HZ, synthesizeNoise, synthesizeSpeech } from "./support.ts";

const learning = learningOptions.parse({ engine: "paper", atoms: 40 });

async function learnSource(kind, name, samples) {
  const clips = [{ samples: Int16Array.from(samples, (sample) => sample * 32_767), bandwidthHz: 8000 }];
  return { kind, name, arrays: await paperEngine.learn({ kind, name, clips }, learning, []) };
}

const sources = await Promise.all([
  learnSource("speaker", "high", synthesizeSpeech(210, 3)),
  learnSource("noise", "hiss", synthesizeNoise(-0.8, 3)),
  learnSource("speaker", "low", synthesizeSpeech(115, 3)),
  learnSource("noise", "rumble", synthesizeNoise(0.9, 3)),
]);
const engine = await paperEngine.load(sources, learning);

function analyze(samples, options = {}, { blockSize = 5000, bandwidthHz = 8000, jobs = cloningContext } = {}) {
  async function* readBlocks() {
    yield* splitBlocks(samples, blockSize);
  }
  return engine.analyze({ bandwidthHz, readBlocks }, analysisOptions.parse(options), jobs);
}

function readGains(analysis, samples, blockSize = 777) {
  const masker = analysis.createMasker();
  return concatenate([...splitBlocks(samples, blockSize).map((block) => masker.push(block)), masker.end()]);
}

function withSpeech(background, utterances) {
  const mixture = background.slice();
  for (const [seconds, samples] of utterances) {
    for (const [index, sample] of samples.entries()) mixture[seconds * RATE_HZ + index] += sample;
  }
  return mixture;
}

const scene = withSpeech(concatenate([synthesizeNoise(0.9, 5, 2), synthesizeNoise(-0.8, 5, 3)]), [
  [1, synthesizeSpeech(115, 1.5, 4)],
  [7, synthesizeSpeech(210, 1.5, 5)],
]);
const getNames = (spans) => spans.map((span) => span.name);
const getSpans = ({ backgrounds, turns }) => ({ backgrounds, turns });
const computeMean = (values) => values.reduce((sum, value) => sum + value) / values.length;

test("the engine finds the change, both noises, both speakers, their turns and the SNR", async () => {
  const { backgrounds, turns } = await analyze(scene);
  expect(getNames(backgrounds)).toEqual(["rumble", "hiss"]);
  expect(backgrounds[1].startSeconds).toBeCloseTo(5, 0);
  expect(backgrounds[1].endSeconds).toBe(10);
  expect(getNames(turns)).toEqual(["low", "high"]);
  expect(
    computeMaxDifference(
      turns.flatMap((turn) => [turn.startSeconds, turn.endSeconds]),
      [1, 2.5, 7, 8.5],
    ),
  ).toBeLessThan(0.15);
  const snrDb = 10 * Math.log10(computeMean(synthesizeSpeech(210, 1.5, 5).map((sample) => sample ** 2)) / 0.02 ** 2);
  expect(Math.abs(turns[1].snrDb - snrDb)).toBeLessThan(2);
  expect(turns[0].candidates[0].score + turns[0].candidates[1].score).toBeCloseTo(1, 5);
});

test("the result is independent of the block size, the level and the order of batches", async () => {
  const backwards = {
    ...cloningContext,
    map: async (task, inputs) => (await cloningContext.map(task, inputs.toReversed())).reverse(),
  };
  const plain = await analyze(scene);
  const other = await analyze(
    scene.map((sample) => sample / 1024),
    {},
    { blockSize: 333, jobs: backwards },
  );
  expect(getSpans(other)).toEqual(getSpans(plain));
  expect(computeMaxDifference(readGains(other, scene, 100), readGains(plain, scene, 50_000))).toBe(0);
});

test("strength is the exponent of the mask", async () => {
  const samples = scene.subarray(0, 3 * RATE_HZ);
  const [none, plain, hard] = await Promise.all(
    [0, 1, 2].map(async (strength) => readGains(await analyze(samples, { strength }), samples)),
  );
  expect(none.every((gain) => gain === 1)).toBe(true);
  expect(
    computeMaxDifference(
      hard,
      plain.map((gain) => gain ** 2),
    ),
  ).toBeLessThan(1e-6);
});

test.each([0, 1, 239, 240, 479, 480, 1000])(
  "%i samples of sound or silence get a background and gains",
  async (count) => {
    for (const samples of [scene.subarray(0, count), new Float32Array(count)]) {
      const analysis = await analyze(samples, { adapt: true });
      expect(analysis.backgrounds).toMatchObject([{ startSeconds: 0, endSeconds: count / RATE_HZ }]);
      expect(analysis.turns.every((turn) => Number.isFinite(turn.snrDb))).toBe(true);
      const gains = readGains(analysis, samples);
      expect(gains).toHaveLength(countFrames(count) * BIN_COUNT);
      expect(gains.every((gain) => gain >= 0 && gain <= 1)).toBe(true);
    }
  },
);

test("digital silence is never identified, and does not affect adjacent audio", async () => {
  expect(await analyze(new Float32Array(RATE_HZ))).toMatchObject({ backgrounds: [{ name: null }], turns: [] });
  const padded = concatenate([new Float32Array(6 * RATE_HZ), scene.subarray(0, 4 * RATE_HZ)]);
  for (const variant of ["paper", "poster"]) {
    const { backgrounds, turns } = await analyze(padded, { variant });
    expect([getNames(backgrounds), getNames(turns)]).toEqual([["rumble"], ["low"]]);
    expect(turns[0].startSeconds).toBeCloseTo(7, 0);
  }
});

test("frequencies above the recording's bandwidth are ignored", async () => {
  const whistling = scene.map(
    (sample, index) => sample + Math.sin(index * 2.5) * Math.sin((Math.PI * index) / scene.length),
  );
  const { backgrounds, turns } = await analyze(whistling, {}, { bandwidthHz: 4000 });
  expect([getNames(backgrounds), getNames(turns)]).toEqual([
    ["rumble", "hiss"],
    ["low", "high"],
  ]);
});

test("adaptation excludes an unknown hum from the speech", async () => {
  const hum = synthesizeNoise(0.9, 5, 2).map((sample, index) => sample + 0.02 * Math.sin(index * 0.135));
  const samples = withSpeech(hum, [[3, synthesizeSpeech(115, 1.5, 4)]]);
  const computeHumGain = async (adapt) => {
    const gains = readGains(await analyze(samples, { adapt }), samples);
    return computeMean(Array.from({ length: 150 }, (_, frame) => gains[frame * BIN_COUNT + 21]));
  };
  expect(await computeHumGain(true)).toBeLessThan((await computeHumGain(false)) / 3);
});

test("a library without a noise or with too many atoms, a silent source and an overlong recording are rejected", async () => {
  await expect(paperEngine.load([sources[0]], learning)).rejects.toThrow(/No noise is enrolled/);
  await expect(paperEngine.load(Array(5001).fill(sources[0]), learning)).rejects.toThrow(/have 200040 atoms/);
  await expect(learnSource("speaker", "mute", new Float32Array(RATE_HZ))).rejects.toThrow(/"mute" is silent/);
  const tooLong = new Float32Array(31 * 60 * RATE_HZ);
  await expect(analyze(tooLong, {}, { blockSize: tooLong.length })).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
});
