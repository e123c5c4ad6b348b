import { describe, expect, test } from "vitest";
import { learnDictionary } from "../../src/dictionary/learn.ts";
import { LEARNER_NAMES } from "../../src/dictionary/learner-names.ts";
import { countRows, getRow } from "../../src/dictionary/spectra.ts";
import { computeTrainingFrames } from "../../src/engines/paper/frames.ts";
import { synthesizeSpeech } from "../paper/support.ts";
import { createWhiteNoise } from "../support/signals.ts";

const createSparseSpectra = (rows, seed) => ({
  bins: 12,
  values: createWhiteNoise(rows * 12, seed).map((value) => value ** 4),
});
const getRows = (spectra) => Array.from({ length: countRows(spectra) }, (_, row) => getRow(spectra, row));
const dot = (first, second) => first.reduce((sum, value, index) => sum + value * second[index], 0);
const createUnitVectors = (...degrees) => ({
  bins: 2,
  values: Float32Array.from(
    degrees.flatMap((angle) => [Math.cos, Math.sin].map((part) => part((angle * Math.PI) / 180))),
  ),
});
const getAngles = (atoms) => getRows(atoms).map(([x, y]) => Math.round((Math.atan2(y, x) * 180) / Math.PI));

describe.each(LEARNER_NAMES)("%s", (learner) => {
  const learn = (frames, seed = 0) => learnDictionary(frames, { learner, atoms: 40, seed }, []);

  test("returns the requested number of distinct, non-negative atoms of unit norm", () => {
    const atoms = getRows(learn(createSparseSpectra(300, 1)));
    expect(new Set(atoms.map(String)).size).toBe(40);
    for (const atom of atoms) {
      expect(dot(atom, atom)).toBeCloseTo(1, 5);
      expect(Math.min(...atom)).toBeGreaterThanOrEqual(0);
    }
  });

  test("is deterministic for a seed", () => {
    expect(learn(createSparseSpectra(300, 1), 5)).toEqual(learn(createSparseSpectra(300, 1), 5));
    if (learner !== "k-medoid")
      expect(learn(createSparseSpectra(300, 1), 6)).not.toEqual(learn(createSparseSpectra(300, 1), 5));
  });

  test("keeps every frame of a short source, and accepts identical frames", () => {
    expect(countRows(learn(createSparseSpectra(7, 1)))).toBe(7);
    expect(new Set(getAngles(learn(createUnitVectors(...Array(60).fill(30)))))).toEqual(new Set([30]));
  });
});

test("TDCS satisfies both thresholds when enough frames qualify", () => {
  const settings = { learner: "tdcs-0.9", atoms: 15, seed: 0, withinThreshold: 0.7 };
  const earlier = learnDictionary(createSparseSpectra(500, 1), settings, []);
  const atoms = getRows(learnDictionary(createSparseSpectra(500, 2), settings, [earlier]));
  atoms.forEach((atom, index) => {
    for (const other of atoms.slice(0, index)) expect(dot(atom, other)).toBeLessThan(0.70001);
    for (const other of getRows(earlier)) expect(dot(atom, other)).toBeLessThan(0.90001);
  });
});

test("TDCS appends the frames least similar to its own atoms, regardless of other sources", () => {
  const settings = { learner: "tdcs-0.8", atoms: 3, seed: 0 };
  expect(getAngles(learnDictionary(createUnitVectors(70, 90, 0, 60, 80), settings, [createUnitVectors(75)]))).toEqual([
    0, 90, 80,
  ]);
});

test("k-medoid converges to the central frame of each cluster", () => {
  const atoms = learnDictionary(createUnitVectors(0, 5, 9, 70, 80, 85), { learner: "k-medoid", atoms: 2, seed: 0 }, []);
  expect(getAngles(atoms).sort()).toEqual([5, 80]);
});

test("nearly silent frames are excluded from training", () => {
  const speech = synthesizeSpeech(120, 1);
  expect(computeTrainingFrames([speech, speech.map((sample) => sample / 1000)])).toEqual(
    computeTrainingFrames([speech]),
  );
  expect(countRows(computeTrainingFrames([new Float32Array(5000)]))).toBe(0);
});
