import * as fc from "fast-check";
import { expect, test } from "vitest";
import { encodeAudio } from "../../src/audio/encode.ts";
import { openAudio, openPcm } from "../../src/audio/open.ts";
import { separate } from "../../src/audio/separate.ts";
import { BIN_COUNT, BIN_HZ, countFrames, FRAME_SECONDS } from "../../src/dsp/framing.ts";
import { computeMaxDifference, createWhiteNoise } from "../support/signals.ts";
import { computeSignalToErrorDb, createTone, joinBlocks } from "./support.ts";

/** A fake analysis whose mask is `getMaskValue(seconds, hz)`, delayed by `lagFrames`. */
function createAnalysis(getMaskValue, lagFrames = 2) {
  const createMasker = () => {
    let [sampleCount, frame] = [0, 0];
    const readRows = (end) => {
      const start = frame;
      frame = Math.max(frame, end);
      return new Float32Array((frame - start) * BIN_COUNT).map((_, index) =>
        getMaskValue((start + Math.floor(index / BIN_COUNT)) * FRAME_SECONDS, (index % BIN_COUNT) * BIN_HZ),
      );
    };
    const push = (samples) => {
      sampleCount += samples.length;
      return readRows(countFrames(sampleCount) - lagFrames);
    };
    return { push, end: () => readRows(countFrames(sampleCount)), [Symbol.dispose]() {} };
  };
  return { createMasker };
}

async function runSeparation(input, analysis, options) {
  const source = await (input.samples ? openPcm({ ...input, channels: [input.samples].flat() }) : openAudio(input));
  const mixture = joinBlocks(await Array.fromAsync(source.readBlocks()));
  const blocks = await Array.fromAsync(separate(source, analysis, options));
  const [speech, noise] = ["speech", "noise"].map((part) => joinBlocks(blocks.map((block) => block[part])));
  return { mixture, speech, noise };
}

const addSignals = (first, second) => first.map((value, index) => value + second[index]);
const RATES_HZ = [8_000, 11_025, 16_000, 22_050, 44_100, 48_000];

test("speech and noise sum exactly to the recording, and do not clip, even at full scale", async () => {
  const recordings = fc.record({
    rateHz: fc.constantFrom(...RATES_HZ),
    count: fc.oneof(fc.integer({ min: 1, max: 2_000 }), fc.integer({ min: 1, max: 30_000 })),
    channelCount: fc.integer({ min: 1, max: 3 }),
    bitDepth: fc.constantFrom(16, 24),
    lagFrames: fc.constantFrom(0, 2, 50, 1e6),
  });
  await fc.assert(
    fc.asyncProperty(recordings, async ({ rateHz, count, channelCount, bitDepth, lagFrames }) => {
      const channels = Array.from({ length: channelCount }, (_, index) =>
        createWhiteNoise(count, index).map(Math.sign),
      );
      const analysis = createAnalysis((_, hz) => Number(hz < 2_000), lagFrames);
      const { mixture, speech, noise } = await runSeparation(encodeAudio("wav", channels, rateHz, bitDepth), analysis);
      for (const [index, samples] of mixture.entries()) {
        expect(computeMaxDifference(addSignals(speech[index], noise[index]), samples)).toBe(0);
        expect([...speech[index], ...noise[index]].every((value) => value >= -1 && value < 1)).toBe(true);
      }
    }),
  );
});

test.each(RATES_HZ)("at %i Hz the mask applies at the correct frequencies, without delay", async (sampleRateHz) => {
  const [expected, other] = [createTone(3_000, sampleRateHz, 1, 0.3), createTone(3_200, sampleRateHz, 1, 0.3)];
  const analysis = createAnalysis((_, hz) => Number(hz < 3_100));
  const { speech } = await runSeparation({ samples: addSignals(expected, other), sampleRateHz }, analysis);
  expect(computeSignalToErrorDb(expected, speech[0], Math.round(sampleRateHz / 10))).toBeGreaterThan(45);
});

test.each([11_025, 44_100])("at %i Hz the mask does not drift in time", async (sampleRateHz) => {
  const samples = createTone(1_000, sampleRateHz, 20);
  const { speech } = await runSeparation(
    { samples, sampleRateHz },
    createAnalysis((seconds) => Number(seconds > 19)),
  );
  const opening = speech[0].findIndex((value) => value > 0.25) / sampleRateHz;
  expect(Math.abs(opening - 19)).toBeLessThan(0.01);
});

/** A 12 kHz tone that is on for 0.15 s of every 0.5 s, like a sibilant. */
const createBursts = (seconds) =>
  createTone(12_000, 48_000, seconds).map((value, index) => value * Number(index % 24_000 >= 16_800));

test("bursts above 8 kHz follow the mask's top band", async () => {
  const samples = createBursts(2);
  const { speech } = await runSeparation(
    { samples, sampleRateHz: 48_000 },
    createAnalysis((seconds) => Number(seconds < 1.1)),
  );
  expect(computeSignalToErrorDb(samples.subarray(0, 52_000), speech[0], 4_800)).toBeGreaterThan(50);
  expect(speech[0].subarray(56_000).every((value) => value === 0)).toBe(true);
});

test("a steady tone above 8 kHz is removed under an open mask, unless the strength is 0", async () => {
  const bursts = createBursts(4);
  const input = { samples: addSignals(bursts, createTone(10_000, 48_000, 4, 0.05)), sampleRateHz: 48_000 };
  const analysis = createAnalysis(() => 1);
  const computeErrorDb = (samples) => -computeSignalToErrorDb(bursts, samples, 4_800);
  const { speech } = await runSeparation(input, analysis);
  expect(computeErrorDb(speech[0])).toBeLessThan(computeErrorDb(input.samples) - 20);
  const unchanged = await runSeparation(input, analysis, { strength: 0 });
  expect(computeSignalToErrorDb(input.samples, unchanged.speech[0], 4_800)).toBeGreaterThan(60);
});

test("maxAttenuation is the attenuation under a closed mask, and leaves an open one unchanged", async () => {
  const samples = createTone(500, 16_000, 2);
  const analysis = createAnalysis((seconds) => Number(seconds < 1));
  const { speech } = await runSeparation({ samples, sampleRateHz: 16_000 }, analysis, { maxAttenuation: 20 });
  const expected = samples.map((value, index) => (index < 16_000 ? value : value / 10));
  expect(computeMaxDifference(speech[0].subarray(1_000, 15_000), expected.subarray(1_000, 15_000))).toBeLessThan(0.01);
  expect(computeMaxDifference(speech[0].subarray(17_000), expected.subarray(17_000))).toBeLessThan(1e-6);
});

test("bypassed ranges are output as speech, and muted ranges as noise", async () => {
  const input = { samples: createTone(500, 16_000, 6), sampleRateHz: 16_000 };
  const ranges = [{ startSeconds: 3, endSeconds: 5 }];
  const slice = (samples) => samples.subarray(3.3 * 16_000, 4.7 * 16_000);
  const bypassed = await runSeparation(
    input,
    createAnalysis(() => 0),
    { bypassRanges: ranges },
  );
  expect(computeMaxDifference(slice(bypassed.speech[0]), slice(input.samples))).toBe(0);
  expect(bypassed.speech[0].subarray(0, 2.7 * 16_000).every((value) => value === 0)).toBe(true);
  const muted = await runSeparation(input, { ...createAnalysis(() => 1), mutedRanges: ranges });
  expect(computeMaxDifference(slice(muted.noise[0]), slice(input.samples))).toBe(0);
});

test("a DC offset is assigned to the noise", async () => {
  const expected = createTone(500, 16_000, 4, 0.1);
  const { speech } = await runSeparation(
    { samples: expected.map((value) => value + 0.3), sampleRateHz: 16_000 },
    createAnalysis(() => 1),
  );
  expect(computeSignalToErrorDb(expected, speech[0], 16_000)).toBeGreaterThan(25);
});

test("floats above full scale are separated correctly", async () => {
  const [expected, other] = [createTone(500, 16_000, 1, 9_000), createTone(4_000, 16_000, 1, 9_000)];
  const { speech } = await runSeparation(
    { samples: addSignals(expected, other), sampleRateHz: 16_000 },
    createAnalysis((_, hz) => Number(hz < 2_000)),
  );
  expect(computeSignalToErrorDb(expected, speech[0], 1_600)).toBeGreaterThan(45);
});

test("when one channel was analysed, the others are assigned to the noise", async () => {
  const samples = [createTone(500, 16_000, 1), createTone(700, 16_000, 1)];
  const { speech, noise } = await runSeparation(
    { samples, sampleRateHz: 16_000 },
    { ...createAnalysis(() => 1), channel: 2 },
  );
  expect(computeMaxDifference(samples[0], noise[0])).toBe(0);
  expect(computeSignalToErrorDb(samples[1], speech[1], 1_600)).toBeGreaterThan(45);
});

test("identical channels are separated like distinct ones", async () => {
  const [left, nearly] = [createWhiteNoise(20_000, 1, 0.5), createWhiteNoise(20_000, 1, 0.5).fill(0, -1)];
  const analysis = createAnalysis((seconds, hz) => Number(hz < 8_000 * seconds));
  const equal = await runSeparation({ samples: [left, left], sampleRateHz: 44_100 }, analysis);
  const unequal = await runSeparation({ samples: [nearly, left], sampleRateHz: 44_100 }, analysis);
  for (const samples of equal.speech) expect(computeMaxDifference(samples, unequal.speech[1])).toBe(0);
  expect(computeMaxDifference(equal.noise[1], unequal.noise[1])).toBe(0);
});
