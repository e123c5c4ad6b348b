/** Fits `betweenRecordings`: the calibration for two speakers' pooled embeddings from different recordings. */
import { sampleEvenly } from "../../../compute/lists.ts";
import {
  computeComparisonTerms,
  getBandIndex,
  getBandPairing,
  type Normalization,
  normalizeEmbedding,
  subtractCentre,
} from "../comparison/normalization.ts";
import type { ComparisonCalibration } from "../embedding/calibration.ts";
import type { SpeakerEvidence } from "../embedding/embedder.ts";
import { addScaled, computeDot, toUnitVector } from "../vectors.ts";
import type { Trial } from "./logistic-regression.ts";
import { createTrial, fitWeights } from "./weights.ts";

/** Each sample is in at most this many trials of each class and pairing, so that their number is linear. */
const MAX_TRIALS_PER_SAMPLE = 64;
/** The variance of this many principal components is lowered to that of the next. More add nothing with 40 speakers. */
const WHITENED_COUNT = 4;
const POWER_ITERATION_COUNT = 50;

export interface ComparisonSample {
  speaker: string;
  /** Two samples of one recording form no trial. */
  recording: string | number;
  evidence: SpeakerEvidence;
}

function toRoundedArray(vector: Float32Array, factor = 1): number[] {
  return Array.from(vector, (value) => Number((factor * value).toFixed(4)));
}

/** `[band][dimension]`. A band without samples takes the mean of all. */
function computeCentres(samples: readonly ComparisonSample[]): number[][] {
  return [0, 1].map((band) => {
    const inBand = samples.filter(({ evidence }) => getBandIndex(evidence) === band);
    const members = inBand.length > 0 ? inBand : samples;
    const centre = new Float32Array(members[0]!.evidence.embedding.length);
    for (const { evidence } of members) addScaled(centre, evidence.embedding, 1 / members.length);
    return toRoundedArray(centre);
  });
}

/** Finds the first principal component by power iteration, and removes it from `residuals` in place. */
function extractComponent(residuals: readonly Float32Array[]): { axis: Float32Array; singularValue: number } {
  let axis = residuals[0]!;
  for (let iteration = 0; iteration < POWER_ITERATION_COUNT; iteration++) {
    const product = new Float32Array(axis.length);
    for (const residual of residuals) addScaled(product, residual, computeDot(residual, axis));
    axis = toUnitVector(product);
  }
  const projections = residuals.map((residual) => computeDot(residual, axis));
  for (const [index, residual] of residuals.entries()) addScaled(residual, axis, -projections[index]!);
  return { axis, singularValue: Math.hypot(...projections) };
}

function fitNormalization(samples: readonly ComparisonSample[]): Normalization {
  const centres = computeCentres(samples);
  const residuals = samples.map(({ evidence }) => subtractCentre(centres, evidence));
  const components = Array.from({ length: WHITENED_COUNT + 1 }, () => extractComponent(residuals));
  const targetValue = components.pop()!.singularValue;
  const directions = components.map(({ axis, singularValue }) =>
    toRoundedArray(axis, singularValue > targetValue ? Math.sqrt(1 - targetValue / singularValue) : 0),
  );
  return { centres, directions };
}

function formTrials(
  samples: readonly ComparisonSample[],
  normalization: Normalization,
  pairing: ReturnType<typeof getBandPairing>,
): Trial[] {
  const items = samples.map((sample) => ({ ...sample, vector: normalizeEmbedding(normalization, sample.evidence) }));
  return items.flatMap(({ speaker, recording, evidence, vector }) => {
    const others = items.filter(
      (other) => other.recording !== recording && getBandPairing(evidence, other.evidence) === pairing,
    );
    return [true, false].flatMap((isTarget) => {
      const candidates = others.filter((other) => (other.speaker === speaker) === isTarget);
      return sampleEvenly(candidates, MAX_TRIALS_PER_SAMPLE).map((other) =>
        createTrial(computeComparisonTerms(evidence, other.evidence), computeDot(vector, other.vector), isTarget),
      );
    });
  });
}

/**
 * There must be four speakers, one of them in two recordings. Each half of the speakers is scored with the other
 * half's normalisation, since one that was fitted to a trial's speakers would bias its cosine.
 * @param hasNormalization If false, the calibration has scalar weights alone, and contains no embedding.
 */
export function fitComparisonCalibration(
  samples: readonly ComparisonSample[],
  hasNormalization = true,
): ComparisonCalibration {
  const speakers = [...Map.groupBy(samples, ({ speaker }) => speaker).values()];
  const halves = [0, 1].map((parity) => speakers.filter((_, index) => index % 2 === parity).flat());
  const folds = hasNormalization
    ? halves.map((half, index) => [half, fitNormalization(halves[1 - index]!)] as const)
    : [[samples, {}] as const];
  const [sameTrials, crossTrials] = (["sameBand", "crossBand"] as const).map((pairing) =>
    folds.flatMap(([members, normalization]) => formTrials(members, normalization, pairing)),
  );
  const sameBand = fitWeights(sameTrials!);
  // Recordings that are all narrow-band form no cross-band trial.
  const crossBand = crossTrials!.some(({ isTarget }) => isTarget) ? fitWeights(crossTrials!) : sameBand;
  return { speakerCount: speakers.length, sameBand, crossBand, ...(hasNormalization && fitNormalization(samples)) };
}
