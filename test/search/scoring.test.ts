import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../src/compute/random.ts";
import { computeEmbedding } from "../../src/engines/default/backgrounds/embedding.ts";
import { createStatistics, FEATURE_COUNT } from "../../src/engines/default/backgrounds/statistics.ts";
import { fitComparisonCalibration } from "../../src/engines/default/calibration/comparison.ts";
import { toEvidence } from "../../src/engines/default/comparison/embeddings.ts";
import { toUnitVector } from "../../src/engines/default/vectors.ts";
import { compareEmbeddings, poolEmbeddings, poolEmbeddingsByLabel, rankEmbeddings } from "../../src/index.ts";
import { createNoiseEmbedding, createSpeakerEmbedding, MODEL } from "./support.ts";

test.each([
  ["speaker", createSpeakerEmbedding],
  ["place", createNoiseEmbedding],
])("a comparison of a %s is symmetric, capped, and positive only for one source", async (noun, createEmbedding) => {
  await fc.assert(
    fc.property(fc.nat(3), fc.nat(3), fc.nat(99), (source, otherSource, session) => {
      const [first, second] = [createEmbedding(source, session), createEmbedding(otherSource, session + 1)];
      const comparison = compareEmbeddings(first, second);
      expect(compareEmbeddings(second, first)).toEqual(comparison);
      if (source === otherSource)
        expect(comparison).toEqual({ log10LikelihoodRatio: 3, conclusion: `strong support for the same ${noun}` });
      else expect(comparison.conclusion).toMatch(`support for a different ${noun}`);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("embeddings of two kinds or two models are rejected", () => {
  const speaker = createSpeakerEmbedding(0, 0);
  expect(() => compareEmbeddings(speaker, createNoiseEmbedding(0, 0))).toThrow('kinds "speaker" and "noise"');
  const other = createSpeakerEmbedding(0, 0, { ...MODEL, id: "other" });
  expect(() => compareEmbeddings(speaker, other)).toThrow('models "test" and "other"');
  expect(() => poolEmbeddings([speaker, other])).toThrow('models "test" and "other"');
  expect(() => poolEmbeddings([])).toThrow("embeddings is empty");
});

test("ranking orders capped ratios too, skips the other kind, and bounds the chance matches", () => {
  const query = createSpeakerEmbedding(0, 0);
  const embeddings = [createSpeakerEmbedding(1, 1), createSpeakerEmbedding(0, 1), createNoiseEmbedding(0, 0), query];
  const ranked = rankEmbeddings(
    query,
    embeddings.map((embedding, index) => ({ index, embedding })),
  );
  expect(ranked.map((it) => [it.candidate.index, it.log10LikelihoodRatio, it.expectedFalseMatchCount])).toEqual([
    [3, 3, 0.003],
    [1, 3, 0.003],
    [0, -2, 3],
  ]);
});

test("a fitted calibration removes a channel's offset, and its size caps the ratio", () => {
  function createEmbedding(source, session, narrowbandFraction, model = MODEL) {
    const embedding = createSpeakerEmbedding(source, session, model);
    const values = toUnitVector(embedding.values.map((value) => value + 0.3 * narrowbandFraction));
    return { ...embedding, values, narrowbandFraction };
  }
  const samples = Array.from({ length: 80 }, (_, index) => ({
    speaker: String(index >> 2),
    recording: index,
    evidence: toEvidence(createEmbedding(index >> 2, index, index % 2)),
  }));
  const fitted = {
    ...MODEL,
    calibration: { ...MODEL.calibration, betweenRecordings: fitComparisonCalibration(samples) },
  };
  const computeRatio = (model, ...pair) =>
    compareEmbeddings(...pair.map((it) => createEmbedding(...it, model))).log10LikelihoodRatio;
  const twoCallers = [
    [50, 0, 1],
    [51, 1, 1],
  ];
  const twoChannels = [
    [50, 0, 0],
    [50, 1, 1],
  ];
  expect([computeRatio(MODEL, ...twoCallers), computeRatio(MODEL, ...twoChannels) < 0]).toEqual([3, true]);
  // 20 speakers make 190 pairs.
  expect([computeRatio(fitted, ...twoCallers), computeRatio(fitted, ...twoChannels)]).toEqual([-1, 2]);
});

test("pooled noise embeddings equal the embedding of all their audio", () => {
  const random = new Random(0);
  const cumulative = [createStatistics()];
  for (let cell = 0; cell < 12; cell++) {
    const statistics = cumulative.at(-1).slice();
    for (let feature = 0; feature < FEATURE_COUNT; feature++) {
      const [weight, value] = [random.uniform(), random.normal()];
      for (const power of [0, 1, 2]) statistics[power * FEATURE_COUNT + feature] += weight * value ** power;
    }
    cumulative.push(statistics);
  }
  const createEmbedding = (start, end) => ({
    ...{ kind: "noise", model: MODEL, seconds: end - start },
    ...computeEmbedding(cumulative[start], cumulative[end], 8000),
  });
  const [pooled, expected] = [poolEmbeddings([createEmbedding(0, 3), createEmbedding(3, 12)]), createEmbedding(0, 12)];
  expect(pooled.seconds).toBe(12);
  expect(Math.max(...pooled.values.map((value, index) => Math.abs(value - expected.values[index])))).toBeLessThan(1e-4);
});

test("embeddings follow a corrected result's labels, also where turns overlap", () => {
  const ranges = [
    [0, 10],
    [4, 5],
    [11, 15],
    [16, 20],
  ].map(([startSeconds, endSeconds]) => ({ startSeconds, endSeconds }));
  const spans = ranges.map((range, index) => ({ ...range, embedding: createSpeakerEmbedding(index, 0) }));
  const turns = [
    { ...ranges[0], label: "ada", name: "ada" },
    { ...ranges[1], label: "voice-2", name: null },
    { startSeconds: 11.5, endSeconds: 15.5, label: "ada", name: "ada" },
    // A turn that was split has an embedding of two speakers.
    { startSeconds: 16, endSeconds: 18, label: "voice-3", name: null },
    { startSeconds: 18, endSeconds: 20, label: "voice-4", name: null },
  ];
  expect(poolEmbeddingsByLabel({ turns, backgrounds: [] }, spans)).toMatchObject([
    { label: "ada", name: "ada", seconds: 14, embedding: poolEmbeddings([spans[0].embedding, spans[2].embedding]) },
    { label: "voice-2", ranges: [ranges[1]], embedding: spans[1].embedding },
  ]);
});
