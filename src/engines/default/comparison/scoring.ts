/** Natural log likelihood ratios of one source against two, without a cap. */
import { scoreEmbeddings } from "../backgrounds/embedding.ts";
import { calibrateCosine, computeLogLikelihoodRatio } from "../embedding/calibration.ts";
import type { SpeakerEvidence } from "../embedding/embedder.ts";
import { matchBandwidth } from "../identification/enrolment.ts";
import { computeDot } from "../vectors.ts";
import {
  type BackgroundEmbedding,
  checkComparable,
  type Embedding,
  type SpeakerEmbedding,
  toEvidence,
} from "./embeddings.ts";
import { computeComparisonTerms, getBandPairing, normalizeEmbedding } from "./normalization.ts";

const normalizedVectors = new WeakMap<SpeakerEmbedding, Float32Array>();

export function getNormalizedVector(speaker: SpeakerEmbedding): Float32Array {
  return normalizedVectors.getOrInsertComputed(speaker, () =>
    normalizeEmbedding(speaker.model.calibration.betweenRecordings ?? {}, toEvidence(speaker)),
  );
}

/** Restores a stored result of `getNormalizedVector`, which would otherwise be most of the time of a search. */
export function setNormalizedVector(speaker: SpeakerEmbedding, vector: Float32Array): void {
  normalizedVectors.set(speaker, vector);
}

/** An enrolled speaker is compared in the bandwidth of `other`, as in identification. */
function toMatchedEvidence(speaker: SpeakerEmbedding, other: SpeakerEmbedding): SpeakerEvidence {
  const { values: wideband, narrowbandValues: narrowband, seconds, narrowbandFraction } = speaker;
  if (!narrowband) return toEvidence(speaker);
  const enrolment = { wideband, narrowband, seconds, isNarrowband: narrowbandFraction === 1 };
  return matchBandwidth(enrolment, other.narrowbandFraction);
}

/** Symmetric. @throws `INVALID_INPUT` unless both have the same kind and model. */
export function scorePair(first: Embedding, second: Embedding, isSameRecording = false): number {
  checkComparable(first, second);
  if (first.kind === "noise") return scoreEmbeddings(first, second as BackgroundEmbedding);
  const other = second as SpeakerEmbedding;
  const { acrossRecordings, withinRecording, betweenRecordings } = first.model.calibration;
  const pair = [toMatchedEvidence(first, other), toMatchedEvidence(other, first)] as const;
  if (isSameRecording) return computeLogLikelihoodRatio(withinRecording, ...pair);
  const hasEnrolment = first.narrowbandValues ?? other.narrowbandValues;
  if (hasEnrolment || !betweenRecordings) return computeLogLikelihoodRatio(acrossRecordings, ...pair);
  const cosine = computeDot(getNormalizedVector(first), getNormalizedVector(other));
  return calibrateCosine(betweenRecordings[getBandPairing(...pair)], cosine, computeComparisonTerms(...pair));
}
