import * as fc from "fast-check";
import { expect, test } from "vitest";
import { openPcm } from "../../src/audio/open.ts";
import { AnalysisConverter, readSamples, toRecording } from "../../src/audio/recording.ts";
import { Resampler } from "../../src/audio/resampler.ts";
import { concatenate } from "../../src/compute/concatenate.ts";
import { Arena } from "../../src/compute/matrix.ts";
import { readAudioSamples } from "../support/product.ts";
import { computeMaxDifference, createWhiteNoise, splitBlocks } from "../support/signals.ts";
import { computeSignalToErrorDb, createTone } from "./support.ts";

const RATES_HZ = [4_000, 8_000, 11_025, 16_000, 22_050, 44_100, 44_101, 48_000, 192_000];

async function toAnalysisSamples(samples, sampleRateHz = 16_000, channel = undefined) {
  return readSamples(toRecording(await openPcm({ channels: [samples].flat(), sampleRateHz }), channel));
}

const scaleSamples = (samples, gain) => samples.map((value) => value * gain);
const computePeak = (samples) => samples.reduce((peak, value) => Math.max(peak, Math.abs(value)), 0);

test.each(RATES_HZ)("a tone at %i Hz keeps its level and phase, up to the band edge", async (rateHz) => {
  for (const frequencyHz of [1_000, 0.46 * Math.min(rateHz, 16_000)]) {
    const samples = await toAnalysisSamples(createTone(frequencyHz, rateHz, 1), rateHz);
    expect(samples.length).toBe(16_000);
    expect(computeSignalToErrorDb(createTone(frequencyHz, 16_000, 1), samples, 1_600)).toBeGreaterThan(45);
  }
});

test.each([22_050, 44_100, 48_000])(
  "frequencies above 8.6 kHz do not alias when resampling from %i Hz",
  async (rateHz) => {
    const samples = await toAnalysisSamples(createTone(8_600, rateHz, 1, 1), rateHz);
    expect(computePeak(samples.subarray(1_600, -1_600))).toBeLessThan(10 ** (-65 / 20));
  },
);

test("the output is independent of the block size, and has the expected length", async () => {
  const sizes = fc.integer({ min: 1, max: 30_000 });
  await fc.assert(
    fc.property(fc.constantFrom(8_000, 16_000, 44_100, 48_000), sizes, sizes, (sampleRateHz, count, size) => {
      const [left, right] = [createWhiteNoise(count, 1), createWhiteNoise(count, 2)];
      const convert = (blockSize) => {
        using arena = new Arena();
        const converter = new AnalysisConverter(arena, { sampleRateHz, channelCount: 2 });
        const rights = splitBlocks(right, blockSize);
        const parts = splitBlocks(left, blockSize).flatMap((block, index) => [
          ...converter.push([block, rights[index]]),
        ]);
        return concatenate([...parts, ...converter.end()]);
      };
      expect(convert(size).length).toBe(Math.ceil((count * 16_000) / sampleRateHz));
      expect(computeMaxDifference(convert(size), convert(count))).toBe(0);
    }),
  );
});

test("a silent or inverted channel does not attenuate the downmix", async () => {
  const signal = createTone(440, 16_000, 1);
  const silence = scaleSamples(signal, 0);
  expect(computeSignalToErrorDb(signal, await toAnalysisSamples([silence, signal, silence]))).toBeGreaterThan(50);
  expect(
    computeSignalToErrorDb(scaleSamples(signal, 2), await toAnalysisSamples([signal, scaleSamples(signal, -1)])),
  ).toBeGreaterThan(50);
  const offsets = [signal.map((value) => 0.4 + value), signal.map((value) => 0.4 - value)];
  expect(computeSignalToErrorDb(scaleSamples(signal, 2), await toAnalysisSamples(offsets))).toBeGreaterThan(50);
});

const speech = await readAudioSamples("demo/speakers/ada/ada.flac", 0, 8);
const addSamples = (first, second, gain = 1) => first.map((value, index) => value + gain * second[index]);

/** The fraction of the speech's energy that is in 50 ms windows in which the downmix has a speech gain above 1. */
async function measureRetainedSpeech(channels) {
  const downmix = await toAnalysisSamples(channels);
  let [retained, total] = [0, 0];
  for (const [index, window] of splitBlocks(speech, 800).entries()) {
    const energy = window.reduce((sum, value) => sum + value ** 2, 0);
    const product = window.reduce((sum, value, offset) => sum + value * downmix[index * 800 + offset], 0);
    retained += product > energy ? energy : 0;
    total += energy;
  }
  return retained / total;
}

test.each([
  ["hum", createTone(50, 16_000, 8, 0.15), -1],
  ["white noise", createWhiteNoise(128_000, 1, 0.05), -1],
  ["hum", createTone(50, 16_000, 8, 0.15), 1],
])("%s of the opposite polarity does not make the downmix cancel speech (%#)", async (_, noise, speechSign) => {
  const channels = [addSamples(speech, noise), scaleSamples(addSamples(speech, noise, -1), speechSign)];
  expect(await measureRetainedSpeech(channels)).toBeGreaterThan(0.97);
});

test("the downmix follows a channel whose polarity changes", async () => {
  const alternating = speech.map((value, index) => (index % 64_000 < 32_000 ? value : -value));
  expect(await measureRetainedSpeech([speech, alternating])).toBeGreaterThan(0.97);
});

test("centred speech in uncorrelated noise is summed throughout", async () => {
  const [left, right] = [1, 2].map((seed) => addSamples(speech, createWhiteNoise(speech.length, seed, 0.2)));
  expect(computeSignalToErrorDb(addSamples(left, right), await toAnalysisSamples([left, right]))).toBeGreaterThan(30);
});

test("uncorrelated channels are summed", async () => {
  const [left, right] = [createWhiteNoise(32_000, 1), createWhiteNoise(32_000, 2)];
  const sum = left.map((value, index) => value + right[index]);
  expect(computeSignalToErrorDb(sum, await toAnalysisSamples([left, right]))).toBeGreaterThan(30);
});

test("one channel can be selected, and an out-of-range one is rejected", async () => {
  const channels = [createTone(440, 16_000, 1), createTone(1_000, 16_000, 1)];
  expect(computeSignalToErrorDb(channels[1], await toAnalysisSamples(channels, 16_000, 2))).toBeGreaterThan(50);
  await expect(toAnalysisSamples(channels, 16_000, 3)).rejects.toThrow(/channel is 3; it must be from 1 to 2/);
});

test("a DC offset is removed from the first sample, and digital silence is unchanged", async () => {
  expect(computePeak(await toAnalysisSamples(new Float32Array(44_100).fill(0.3), 44_100))).toBe(0);
  const samples = await toAnalysisSamples(concatenate([createWhiteNoise(8_000), new Float32Array(8_000)]));
  expect(computePeak(samples.subarray(8_000))).toBe(0);
});

test("NaN, infinite and out-of-range samples become zero, without mutating the input", async () => {
  const samples = createTone(440, 16_000, 1);
  samples.set([Number.NaN, Number.POSITIVE_INFINITY, -1e30], 8_000);
  expect(computeSignalToErrorDb(createTone(440, 16_000, 1), await toAnalysisSamples(samples))).toBeGreaterThan(40);
  expect(samples[8_000]).toBeNaN();
});

test.each([
  [44_101, 767_999],
  [767_999, 766_001],
  [768_000, 4_000],
  [16_000, 44_100],
])("a tone keeps its level and phase from %i Hz to %i Hz", (fromHz, toHz) => {
  using arena = new Arena();
  const resampler = new Resampler(arena, fromHz, toHz);
  const samples = concatenate([resampler.push(createTone(1_000, fromHz, 0.2)), resampler.end()]);
  const expected = createTone(1_000, toHz, 0.2);
  expect(computeSignalToErrorDb(expected, samples, Math.round(toHz / 50))).toBeGreaterThan(60);
});
