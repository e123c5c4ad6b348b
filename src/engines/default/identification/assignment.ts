/** Assigns library names to a recording's speaker clusters, and to their turns. */
import { argmax } from "../../../compute/lists.ts";
import { CANDIDATE_COUNT, type Candidate } from "../../../result/spans.ts";
import type { SpeakerTurn } from "../clustering/turns.ts";
import { computeLogLikelihoodRatio } from "../embedding/calibration.ts";
import { poolEvidence, type SpeakerEvidence } from "../embedding/embedder.ts";
import { addScaled, sumEmbeddings, toUnitVector } from "../vectors.ts";
import { type SpeakerGallery, toPosteriors } from "./gallery.ts";

/** The prior odds that a turn has the speaker of the rest of its cluster. */
const MEMBERSHIP_ODDS = 3;
/** How strongly a turn leaves its cluster when it resembles another enrolled speaker more. */
const AGREEMENT_EXPONENT = 0.25;
/** The prior odds that two clusters which match one enrolment are the same speaker. */
const SHARED_NAME_ODDS = 20;

export interface IdentificationOptions {
  /** The minimum posterior for a name. */
  confidence: number;
  /** Every speaker is enrolled. */
  isClosedSet: boolean;
  /** The clusters are the speakers, as the user counted them: none shares a name or loses a turn. */
  areClustersFixed: boolean;
}

export interface Identification {
  name: string | null;
  candidates: Candidate[];
}

function toProbability(odds: number): number {
  return 1 / (1 + 1 / odds);
}

/** `[cluster][speaker]` posteriors. In descending order of odds, each cluster's claims discount the later ones'. */
function assignClusters(clusters: readonly SpeakerEvidence[], gallery: SpeakerGallery, options: IdentificationOptions) {
  const odds = clusters.map((cluster) => gallery.computeOdds(cluster));
  const maxOdds = odds.map((row) => Math.max(0, ...row));
  const order = [...clusters.keys()].sort((first, second) => maxOdds[second]! - maxOdds[first]!);
  const posteriors: number[][] = [];
  const likeliestSpeakers: number[] = [];
  for (const [rank, cluster] of order.entries()) {
    const row = odds[cluster]!;
    for (const earlier of order.slice(0, rank)) {
      const speaker = likeliestSpeakers[earlier]!;
      const claim = posteriors[earlier]![speaker]!;
      if (options.areClustersFixed) row[speaker]! *= claim >= options.confidence ? 0 : 1 - claim;
      else {
        const logRatio = computeLogLikelihoodRatio(
          gallery.calibration.withinRecording,
          clusters[earlier]!,
          clusters[cluster]!,
        );
        row[speaker]! *= 1 - claim * (1 - toProbability(SHARED_NAME_ODDS * Math.exp(logRatio)));
      }
    }
    posteriors[cluster] = toPosteriors(row, options.isClosedSet);
    likeliestSpeakers[cluster] = argmax(posteriors[cluster]);
  }
  return posteriors;
}

function decideName(posteriors: readonly number[], gallery: SpeakerGallery, confidence: number): Identification {
  const candidates = gallery.speakers.map(({ name }, speaker) => ({ name, score: posteriors[speaker]! }));
  candidates.sort((first, second) => second.score - first.score).splice(CANDIDATE_COUNT);
  return { name: candidates[0]!.score >= confidence ? candidates[0]!.name : null, candidates };
}

/**
 * Returns the function that identifies any of `turns`. A turn's posteriors are its cluster's, as far as it belongs
 * there, and otherwise those of its own evidence.
 */
export function createTurnIdentifier(
  turns: readonly SpeakerTurn[],
  gallery: SpeakerGallery,
  options: IdentificationOptions,
): (turn: SpeakerTurn) => Identification {
  if (gallery.speakers.length === 0) return () => ({ name: null, candidates: [] });
  const groups = [...Map.groupBy(turns, ({ clusterIndex }) => clusterIndex).values()];
  const groupIndices = new Map(groups.map((group, index) => [group[0]!.clusterIndex, index]));
  const clusters = groups.map((group) => poolEvidence(group.flatMap(({ segments }) => segments)));
  const clusterPosteriors = assignClusters(clusters, gallery, options);
  const pooledTurns = new Map<SpeakerTurn, SpeakerEvidence>();
  const poolTurn = (turn: SpeakerTurn) =>
    pooledTurns.getOrInsertComputed(turn, ({ segments }) => poolEvidence(segments));
  const totals: Float32Array[] = [];
  return (turn) => {
    const index = groupIndices.get(turn.clusterIndex)!;
    const [group, cluster, posteriors] = [groups[index]!, clusters[index]!, clusterPosteriors[index]!];
    if (group.length === 1 || options.areClustersFixed) return decideName(posteriors, gallery, options.confidence);
    const evidence = poolTurn(turn);
    totals[index] ??= sumEmbeddings(group.map(poolTurn), ({ seconds }) => seconds);
    const embedding = toUnitVector(addScaled(totals[index].slice(), evidence.embedding, -evidence.seconds));
    const others = { ...cluster, embedding, seconds: cluster.seconds - evidence.seconds };
    const logRatio = computeLogLikelihoodRatio(gallery.calibration.withinRecording, others, evidence);
    const turnPosteriors = toPosteriors(gallery.computeOdds(evidence), options.isClosedSet);
    // Clustering joins similar speakers at times, so the library's view of the turn counts too.
    const agreement = turnPosteriors[argmax(posteriors)]! / (Math.max(...turnPosteriors) || 1);
    const membership = toProbability(MEMBERSHIP_ODDS * Math.exp(logRatio)) * agreement ** AGREEMENT_EXPONENT;
    const mixed = posteriors.map(
      (posterior, speaker) => membership * posterior + (1 - membership) * turnPosteriors[speaker]!,
    );
    return decideName(mixed, gallery, options.confidence);
  };
}
