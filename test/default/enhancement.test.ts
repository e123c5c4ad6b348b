import { expect, test } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { computeMaxDifference } from "../support/signals.ts";
import {
  applyTelephoneBand,
  computePower,
  computeSdrDb,
  createSilence,
  mixAtSnr,
  noises,
  RATE_HZ,
  scaleSamples,
  separateSpeech,
  sliceSeconds,
  speakers,
} from "./support.ts";

const speech = concatenate([createSilence(2), sliceSeconds(speakers.ada, 0, 4), createSilence(2)]);
const noisy = mixAtSnr(speech, noises.street, 0);

test("separation removes most of the noise, and more with the speaker's dictionary", async () => {
  const [named, blind] = [await separateSpeech(noisy), await separateSpeech(noisy, { sources: [] })];
  expect(computeSdrDb(speech, blind)).toBeGreaterThan(8);
  expect(computeSdrDb(speech, named)).toBeGreaterThan(computeSdrDb(speech, blind));
  expect(computePower(named.subarray(0, 1.5 * RATE_HZ)) / computePower(noisy)).toBeLessThan(1e-3);
});

test.each([20, 30, 45])("a recording at %d dB SNR is not degraded", async (snrDb) => {
  const mixture = mixAtSnr(speech, noises.rain, snrDb);
  expect(computeSdrDb(speech, await separateSpeech(mixture))).toBeGreaterThan(Math.min(snrDb, 40));
});

test("clean speech without a pause passes through", async () => {
  expect(computeSdrDb(speakers.ben, await separateSpeech(speakers.ben, { sources: [] }))).toBeGreaterThan(30);
});

test("speech at −15 dB SNR is not muted", async () => {
  const mixture = mixAtSnr(speech, noises.rain, -15);
  // The unprocessed mixture has an SDR of −15 dB, and silence one of 0 dB.
  expect(computeSdrDb(speech, await separateSpeech(mixture))).toBeGreaterThan(1);
});

test("3 s telephone clips without pauses are enhanced from 5 dB, without a library", async () => {
  const sdrsDb = await Array.fromAsync(Object.values(speakers), async (samples) => {
    const clip = applyTelephoneBand(sliceSeconds(samples, 0.5, 3.5));
    const mixture = mixAtSnr(clip, applyTelephoneBand(noises.street), 5);
    return computeSdrDb(clip, await separateSpeech(mixture, { sources: [], bandwidthHz: 4000 }));
  });
  expect(Math.min(...sdrsDb)).toBeGreaterThan(5);
  expect(Math.max(...sdrsDb)).toBeGreaterThan(7);
});

test("strength 0 removes only near-DC energy, and higher strength removes more", async () => {
  const outputs = await Promise.all([0, 0.5, 1, 2].map((strength) => separateSpeech(noisy, { strength })));
  expect(computeSdrDb(noisy, outputs[0])).toBeGreaterThan(25);
  const powers = outputs.map(computePower);
  expect(powers).toEqual(powers.toSorted((first, second) => second - first));
});

test("separation is gain-invariant", async () => {
  const attenuated = await separateSpeech(scaleSamples(noisy, 2 ** -12));
  expect(computeMaxDifference(scaleSamples(attenuated, 2 ** 12), await separateSpeech(noisy))).toBeLessThan(2e-3);
});
