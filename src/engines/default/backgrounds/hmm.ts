/**
 * Viterbi decoding of a hidden semi-Markov model over the segments between proposed boundaries, with a beam (Fearnhead
 * and Liu, "On-line inference for multiple changepoint problems", JRSS B 69, 2007). A state is the boundary at which the
 * current background began. Its class, enrolled or unknown, is marginalized. A path's score is the sum of the log odds
 * of each continuation over a change, and of each background's evidence under the gallery.
 */
import type { Boundary } from "./boundaries.ts";
import { applyWeights, NOISE_CALIBRATION } from "./calibration.ts";
import { computePairFeatures, type NoiseEmbedding, PAIR_FEATURE_NAMES } from "./embedding.ts";
import type { EvidenceCache } from "./evidence.ts";
import { createStatistics } from "./statistics.ts";

const BEAM_SIZE = 3;
const MIN_SEGMENT_FRAMES = 32;

export const TRANSITION_FEATURE_NAMES = [...PAIR_FEATURE_NAMES, "boundaryLogOdds", "bias"];

export function computeTransitionFeatures(background: NoiseEmbedding, segment: NoiseEmbedding, boundary: Boundary) {
  return [...computePairFeatures(background, segment), boundary.logOdds, 1];
}

/** A path's changes, latest first. Paths share their history. */
export interface Path {
  start: Boundary;
  previous: Path | undefined;
}

interface Hypothesis {
  path: Path;
  /** Without the evidence of the path's last background, which `totalScore` includes. */
  score: number;
  totalScore: number;
  /** Of the last background. */
  embedding: NoiseEmbedding;
}

/** The decoder's state after the segment that ends at `end`. Immutable; `hypotheses` are best first. */
export interface Beam {
  end: Boundary;
  hypotheses: readonly Hypothesis[];
}

export function createBeam(): Beam {
  return { end: { frame: 0, statistics: createStatistics(), logOdds: 0 }, hypotheses: [] };
}

/** Decodes the segment from `beam.end` to `end`. A segment that is too short is left to the next call. */
export function advanceBeam(beam: Beam, end: Boundary, cache: EvidenceCache, bandwidthHz: number): Beam {
  const [best] = beam.hypotheses;
  if (best && end.frame - beam.end.frame < MIN_SEGMENT_FRAMES) return beam;
  const createHypothesis = (path: Path, score: number): Hypothesis => {
    const { embedding, logEvidence } = cache.getEvidence(path.start.statistics, end.statistics, bandwidthHz);
    return { path, score, totalScore: score + logEvidence, embedding };
  };
  const change = createHypothesis({ start: beam.end, previous: best?.path }, best?.totalScore ?? 0);
  const continuations = beam.hypotheses.map(({ path, score, embedding }) => {
    const features = computeTransitionFeatures(embedding, change.embedding, beam.end);
    return createHypothesis(
      path,
      score - applyWeights(NOISE_CALIBRATION.transition, TRANSITION_FEATURE_NAMES, features),
    );
  });
  const hypotheses = [...continuations, change].sort((first, second) => second.totalScore - first.totalScore);
  return { end, hypotheses: hypotheses.slice(0, BEAM_SIZE) };
}

/** The log odds of the best path's last change, against the best path whose last background began earlier. */
export function computeLastChangeLogOdds({ hypotheses }: Beam): number {
  const best = hypotheses[0]!;
  const competitor = hypotheses.find(({ path }) => path.start.frame < best.path.start.frame);
  return competitor ? best.totalScore - competitor.totalScore : Number.POSITIVE_INFINITY;
}

/** The starts of the best path's backgrounds, in order, from the last one at or before `fromFrame`. */
export function backtrack(beam: Beam, fromFrame = 0): Boundary[] {
  const starts: Boundary[] = [];
  for (let path = beam.hypotheses[0]?.path; path; path = path.previous) {
    starts.push(path.start);
    if (path.start.frame <= fromFrame) break;
  }
  return starts.reverse();
}
