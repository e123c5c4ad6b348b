import { expect, test } from "vitest";
import { selectLoudFrames, selectSpeechFrames } from "../../src/engines/paper/speakers.ts";
import { expandPeaksToTurns, findSpeechPeaks } from "../../src/engines/paper/speech.ts";
import { selectCleanSpeechFrames, selectPauseFrames } from "../../src/engines/paper/update.ts";

/** Two speakers with activation 1 each, and the given noise activations. */
const createWeights = (noises) => noises.map((noise) => Float32Array.of(1, 1, noise));

test("the highest-energy frames are returned in time order, excluding silence", () => {
  expect(selectLoudFrames(Float32Array.of(5, 0, 0, 1, 9, 2), 0.5)).toEqual([0, 4]);
});

test("step 7 compares the noise with the speakers' mean weight, or their sum", () => {
  const weights = createWeights([3, 7, 9].flatMap((noise) => Array(50).fill(noise)));
  expect(["mean", "sum", "none"].map((rule) => selectSpeechFrames(weights, rule).length)).toEqual([50, 100, 150]);
});

test("fac increases in integer steps until 700 ms of frames remain", () => {
  const weights = createWeights(Array.from({ length: 100 }, (_, index) => 10 + index / 10));
  expect(selectSpeechFrames(weights, "mean")).toHaveLength(50);
});

test("more clusters keep fewer peaks", () => {
  const energies = Float32Array.of(0, 1, 0, 7, 0, 10, 0, 2, 0, 9.5, 0);
  expect(findSpeechPeaks(energies, 2)).toEqual([3, 5, 9]);
  expect(findSpeechPeaks(energies, 4)).toEqual([5, 9]);
  expect(findSpeechPeaks(new Float32Array(9), 2)).toEqual([]);
});

test("a turn includes its short pauses, and a range without a peak is not a turn", () => {
  const energies = new Float32Array(600).fill(1).fill(100, 100, 150).fill(50, 170, 220).fill(50, 400, 450);
  expect(expandPeaksToTurns(energies, [120])).toEqual([{ start: 96, end: 224 }]);
});

test("an update uses low-energy frames outside turns as noise, and only much higher-energy frames as speech", () => {
  const energies = Float32Array.of(0, 1, 1, 2, 100, 5, 1, 1, 20, 1, 1);
  const pauses = selectPauseFrames(energies, [{ start: 3, end: 6 }]);
  expect(pauses).toEqual([1, 2, 6, 7, 9, 10]);
  expect(selectCleanSpeechFrames(energies, pauses)).toEqual([4]);
  expect(selectCleanSpeechFrames(energies, [])).toEqual([]);
});
