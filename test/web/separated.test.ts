import { expect, test } from "vitest";
import { encodeAudio } from "../../src/audio/encode.ts";
import { SeparatedAudio } from "../../web/audio/separated.ts";
import { computeMaxDifference, createWhiteNoise } from "../support/signals.ts";

test.each([16, 24, 32])("any range of %i-bit files is read, and the original is their sum", async (bitDepth) => {
  const [speech, noise] = [1, 3].map((seed) => [
    createWhiteNoise(150_000, seed, 0.4),
    createWhiteNoise(150_000, seed + 1, 0.4),
  ]);
  const files = [speech, noise].map((channels) => new Blob([encodeAudio("wav", channels, 44_100, bitDepth)]));
  const audio = await SeparatedAudio.open(...files);
  const sum = speech.map((samples, channel) => samples.map((value, index) => value + noise[channel][index]));
  for (const [track, expected] of Object.entries({ speech, noise, original: sum })) {
    const { channels, sampleRateHz } = await audio.read(track, 777, 150_000);
    expect(sampleRateHz).toBe(44_100);
    for (const channel of [0, 1]) {
      expect(computeMaxDifference(channels[channel], expected[channel].subarray(777))).toBeLessThan(1e-4);
    }
  }
});
