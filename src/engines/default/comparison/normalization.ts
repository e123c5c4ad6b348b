/**
 * Centring by channel, partial whitening and length normalisation, as in the back end of a speaker recogniser. A telephone
 * band moves every embedding in one direction, and a few others, such as the speaker's sex, would dominate a cosine.
 */
import { type ComparisonCalibration, computeQualityTerms, type QualityTerms } from "../embedding/calibration.ts";
import type { Conditions, SpeakerEvidence } from "../embedding/embedder.ts";
import { toUnitVector } from "../vectors.ts";

export type Normalization = Pick<ComparisonCalibration, "centres" | "directions">;

/** 0 for wide-band audio, 1 for narrow-band. */
export function getBandIndex({ narrowbandFraction }: Conditions): number {
  return Math.round(narrowbandFraction);
}

export function getBandPairing(first: Conditions, second: Conditions): "sameBand" | "crossBand" {
  return getBandIndex(first) === getBandIndex(second) ? "sameBand" : "crossBand";
}

export function subtractCentre(centres: readonly number[][], evidence: SpeakerEvidence): Float32Array {
  const [vector, centre] = [evidence.embedding.slice(), centres[getBandIndex(evidence)]!];
  for (let index = 0; index < vector.length; index++) vector[index]! -= centre[index]!;
  return vector;
}

/** A unit vector. Without `centres` it is the embedding itself. */
export function normalizeEmbedding(
  { centres, directions = [] }: Normalization,
  evidence: SpeakerEvidence,
): Float32Array {
  if (!centres) return evidence.embedding;
  const vector = subtractCentre(centres, evidence);
  for (const direction of directions) {
    let projection = 0;
    for (let index = 0; index < vector.length; index++) projection += vector[index]! * direction[index]!;
    for (let index = 0; index < vector.length; index++) vector[index]! -= projection * direction[index]!;
  }
  return toUnitVector(vector);
}

/** A telephone band raises a cosine only if both sides have it. */
export function computeComparisonTerms(first: Conditions, second: Conditions): QualityTerms {
  const terms = computeQualityTerms(first, second);
  terms.narrowband = Math.min(first.narrowbandFraction, second.narrowbandFraction);
  return terms;
}
