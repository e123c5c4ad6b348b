/**
 * Ward's (1963) criterion, on squared distances between embeddings. An item's weight is the inverse of its mean's
 * variance, so a short segment counts for less, and may lie further from its speaker.
 */
import { type Dissimilarities, getMean, type Linkage } from "./agglomerative.ts";

/** The variance that a speaker's mean keeps however much speech it has. */
export const MIN_VARIANCE = 0.03;
/** The best split of more segments is further apart by chance, so the limit on the cost grows with their log count. */
const COUNT_PENALTY = 0.3;
/** In a long recording one speaker has significant sub-clusters, whose means are at most this squared distance apart. */
const MAX_DRIFT = 0.25;
/** With this many segments, half of that drift is allowed. */
const HALF_DRIFT_COUNT = 45;
/** A cluster whose variance is below this fraction of what its weights assume repeats the same utterances. */
const MIN_SPREAD_RATIO = 0.92;
/** Such a cluster may drift further, by this multiple of the missing variance. */
const REPEAT_DRIFT_RATIO = 5;

function computeSquaredDistance(table: Dissimilarities, first: number, second: number): number {
  return getMean(table, first, second) - (getMean(table, first, first) + getMean(table, second, second)) / 2;
}

/** The squared distance between two clusters' means, over what is expected for one speaker. */
export const computeWardCost: Linkage = (table, first, second) =>
  computeSquaredDistance(table, first, second) /
  (1 / table.weights[first]! + 1 / table.weights[second]! + MIN_VARIANCE);

/** Keeps two clusters apart if their cost is above `maxCost`, which applies to two single segments. */
export function limitWardCost(maxCost: number): Linkage {
  return (table, first, second) => {
    const cost = computeWardCost(table, first, second);
    if (cost <= maxCost) return cost;
    const meanCount = (table.segmentCounts[first]! + table.segmentCounts[second]!) / 2;
    const minLogCount = (cost / maxCost - 1) / COUNT_PENALTY;
    // Most pairs fail on the bound log(x) ≤ x − 1, which is quicker.
    return minLogCount <= meanCount - 1 && minLogCount <= Math.log(meanCount) ? cost : Number.POSITIVE_INFINITY;
  };
}

/** A cluster of repeats is tighter than a speaker, and its mean lies further from the speaker's. */
function getMissingSpread(table: Dissimilarities, cluster: number): number {
  const expectedSpread = (MIN_SPREAD_RATIO * table.segmentCounts[cluster]!) / table.weights[cluster]!;
  return Math.max(0, expectedSpread - getMean(table, cluster, cluster) / 2);
}

/** Centroid linkage, less the distance that the means' own variance explains, for clusters within the drift. */
export const computeDriftCost: Linkage = (table, first, second) => {
  const { weights, segmentCounts } = table;
  const count = segmentCounts[first]! + segmentCounts[second]!;
  const drift = computeSquaredDistance(table, first, second) - 1 / weights[first]! - 1 / weights[second]!;
  // That of the smaller cluster, or the greater of two of one size.
  const missingSpread = Math.max(
    segmentCounts[first]! <= segmentCounts[second]! ? getMissingSpread(table, first) : 0,
    segmentCounts[second]! <= segmentCounts[first]! ? getMissingSpread(table, second) : 0,
  );
  const maxDrift = MAX_DRIFT + REPEAT_DRIFT_RATIO * missingSpread;
  return drift <= (maxDrift * count) / (count + HALF_DRIFT_COUNT) ? drift : Number.POSITIVE_INFINITY;
};
