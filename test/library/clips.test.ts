import { hash } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { countSamples, MAX_SOURCE_SAMPLES, mergeClips, toClips } from "../../src/library/clips.ts";
import { createWhiteNoise } from "../support/signals.ts";

/** The first sample of each clip is its index in the recording. */
function createRecording(name, ...clipSeconds) {
  const recording = hash("sha256", `${name}`);
  return clipSeconds.map((seconds, index) => ({
    recording,
    samples: new Int16Array(seconds * 16_000).fill(index, 0, 1),
  }));
}

const getSeconds = (clips, [{ recording }]) =>
  countSamples(clips.filter((clip) => clip.recording === recording)) / 16_000;

test("clips are normalised to one level", () => {
  expect(toClips([createWhiteNoise(99, 1, 2 ** -12)], 8000)).toEqual(toClips([createWhiteNoise(99, 1, 1)], 8000));
  expect(toClips([new Float32Array(99)], 8000)).toEqual([]);
});

test("merged clips stay within the limit, are complete below it, and include every recording", async () => {
  const anyRecording = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.property(fc.array(anyRecording, { minLength: 1, maxLength: 30 }), (lengths) => {
      const recordings = lengths.map((clipSeconds, index) => createRecording(index, ...clipSeconds));
      const merged = recordings.reduce(mergeClips, []);
      expect(countSamples(merged)).toBeLessThanOrEqual(MAX_SOURCE_SAMPLES);
      expect(countSamples(merged)).toBeGreaterThanOrEqual(
        Math.min(countSamples(recordings.flat()), 0.99 * MAX_SOURCE_SAMPLES),
      );
      for (const recording of recordings) expect(getSeconds(merged, recording)).toBeGreaterThanOrEqual(1);
    }),
  );
});

test("many short clips evict no earlier recording, and are sampled over their whole span", () => {
  const clean = createRecording("clean", 30);
  const meeting = createRecording("meeting", ...Array(100).fill(2));
  const merged = mergeClips(clean, meeting);
  expect([getSeconds(merged, clean), getSeconds(merged, meeting)]).toEqual([30, 90]);
  expect(merged.at(-1).samples[0]).toBeGreaterThan(95);
  const shortFiles = Array.from({ length: 100 }, (_, index) => createRecording(index, 2)).flat();
  expect(getSeconds(mergeClips(clean, shortFiles), clean)).toBe(30);
});

test("a full source still accepts a new recording", () => {
  const full = Array.from({ length: 120 }, (_, index) => createRecording(index, 1)).flat();
  const added = createRecording("new", 30);
  expect(getSeconds(mergeClips(full, added), added)).toBe(2);
});
