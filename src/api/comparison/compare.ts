/** Likelihood ratios of embeddings as they are reported: in base 10, capped, and in words. */
import type { Embedding } from "../../engines/default/comparison/embeddings.ts";
import { scorePair } from "../../engines/default/comparison/scoring.ts";
import type { SourceKind } from "../../library/source.ts";

/**
 * A calibration supports no likelihood ratio beyond its number of independent trials. The 40 speakers of the shipped
 * calibrations make 780 different-speaker pairs, and 40 same-speaker ones.
 */
export const MAX_LOG10_RATIO = 3;
export const MIN_LOG10_RATIO = -2;
/** The lower bound of each grade of the ENFSI Guideline for Evaluative Reporting (2015). */
const VERBAL_SCALE = [
  [3, "strong"],
  [2, "moderately strong"],
  [1, "moderate"],
  [0.3, "weak"],
] as const;
const SOURCE_NOUNS: Record<SourceKind, string> = { speaker: "speaker", noise: "place" };

/** The evidence that two embeddings have one source. */
export interface Comparison {
  /** Log10 of how much likelier the audio is with one source than with two, from −2 to 3. */
  log10LikelihoodRatio: number;
  /** The ratio in words, such as "moderate support for the same speaker". */
  conclusion: string;
}

export interface ComparisonOptions {
  /** True if both are from one recording, where two speakers share the room and the microphone. */
  sameRecording?: boolean | undefined;
}

/** Options of `rankEmbeddings`. */
export interface RankingOptions extends ComparisonOptions {
  /** The maximum number of candidates to return; by default all. */
  top?: number | undefined;
}

/** One candidate of a search. */
export interface RankedCandidate<Candidate> extends Comparison {
  candidate: Candidate;
  /** An upper bound on the expected number of other sources among the candidates that reach this ratio by chance. */
  expectedFalseMatchCount: number;
}

/** Converts a natural log likelihood ratio of the embedding's kind and model. A smaller calibration has lower caps. */
export function toReportedRatio(logRatio: number, { kind, model }: Embedding): number {
  const speakerCount =
    (kind === "speaker" && model.calibration.betweenRecordings?.speakerCount) || Number.POSITIVE_INFINITY;
  const max = Math.min(MAX_LOG10_RATIO, Math.round(Math.log10((speakerCount * (speakerCount - 1)) / 2)));
  const min = Math.max(MIN_LOG10_RATIO, -Math.round(Math.log10(speakerCount)));
  return Math.round(100 * Math.min(max, Math.max(min, logRatio / Math.LN10))) / 100 + 0;
}

function describeRatio(log10Ratio: number, kind: SourceKind): string {
  const grade = VERBAL_SCALE.find(([minLog10Ratio]) => Math.abs(log10Ratio) >= minLog10Ratio)?.[1];
  if (!grade) return "inconclusive";
  return `${grade} support for ${log10Ratio > 0 ? "the same" : "a different"} ${SOURCE_NOUNS[kind]}`;
}

function toComparison(logRatio: number, embedding: Embedding): Comparison {
  const log10LikelihoodRatio = toReportedRatio(logRatio, embedding);
  return { log10LikelihoodRatio, conclusion: describeRatio(log10LikelihoodRatio, embedding.kind) };
}

/**
 * Scores two speakers, or two noises. The order of the arguments has no effect.
 * @throws `INVALID_INPUT` unless both have the same kind and model.
 */
export function compareEmbeddings(first: Embedding, second: Embedding, options: ComparisonOptions = {}): Comparison {
  return toComparison(scorePair(first, second, options.sameRecording), first);
}

/**
 * Ranks the candidates of the kind of `query`, best first. Those at the cap are ordered by their uncapped ratios.
 * @throws `INVALID_INPUT` if one has another model.
 */
export function rankEmbeddings<Candidate extends { embedding: Embedding }>(
  query: Embedding,
  candidates: readonly Candidate[],
  options: RankingOptions = {},
): RankedCandidate<Candidate>[] {
  const scored = candidates
    .filter(({ embedding }) => embedding.kind === query.kind)
    .map((candidate) => ({ candidate, logRatio: scorePair(query, candidate.embedding, options.sameRecording) }))
    .sort((first, second) => second.logRatio - first.logRatio);
  return scored.slice(0, options.top).map(({ candidate, logRatio }) => {
    const { log10LikelihoodRatio, conclusion } = toComparison(logRatio, query);
    // Markov's inequality: another source reaches a calibrated ratio r with a probability of at most 1 / r.
    const expectedFalseMatchCount = Math.round(1000 * scored.length * Math.min(1, 10 ** -log10LikelihoodRatio)) / 1000;
    return { candidate, log10LikelihoodRatio, conclusion, expectedFalseMatchCount };
  });
}
