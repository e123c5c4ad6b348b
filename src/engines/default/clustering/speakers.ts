/** Groups segments by speaker: Ward's method alternates with reassignment, and short segments are assigned last. */
import { Arena } from "../../../compute/matrix.ts";
import type { EmbeddedSegment } from "../embedding/task.ts";
import { computeDot } from "../vectors.ts";
import { agglomerate, type Linkage } from "./agglomerative.ts";
import { assignSegments } from "./assignment.ts";
import { computeCentroid, type Group, tabulateDistances } from "./distances.ts";
import { Partition } from "./partition.ts";
import { computeDriftCost, computeWardCost, limitWardCost } from "./ward.ts";

const MAX_WARD_COST = 1.35;
/** The items are reassigned after merging by each of these. */
const LINKAGES = [...[0.7, 0.85, 1, 1].map((fraction) => limitWardCost(fraction * MAX_WARD_COST)), computeDriftCost];
/** The embeddings of shorter segments resemble each other more than their speakers'. */
const MIN_CLUSTERED_SECONDS = 1.1;
/** Longer lists are first reduced block by block, which keeps time and memory linear. */
const BLOCK_SIZE = 512;
/** A new segment can change only this many existing clusters, its nearest. */
const AFFECTED_CLUSTER_COUNT = 6;

export interface SpeakerCountBounds {
  minCount: number;
  maxCount: number;
}

type Step = [linkage: Linkage, minCount: number];

function joinGroups<Member>(groups: readonly (readonly Member[])[], clusters: readonly number[][]): Member[][] {
  return clusters.map((cluster) => cluster.flatMap((index) => groups[index]!));
}

function clusterGroups(groups: readonly Group[], steps: readonly Step[]): Group[] {
  using arena = new Arena();
  const partition = new Partition(arena, tabulateDistances(groups));
  for (const [linkage, minCount] of steps) {
    const merged = agglomerate(partition.poolItems(), linkage, minCount);
    if (merged.length < partition.clusters.length) partition.refine(joinGroups(partition.clusters, merged));
  }
  return joinGroups(groups, partition.clusters);
}

function isClusterable({ seconds, isInferred }: EmbeddedSegment): boolean {
  return seconds >= MIN_CLUSTERED_SECONDS && !isInferred;
}

/** Returns the existing clusters that are too far from every new segment to be clustered again. */
export function findSettledClusters(existing: readonly Group[], newSegments: Group): Group[] {
  const clusters = existing.map((cluster) => cluster.filter(isClusterable)).filter(({ length }) => length > 0);
  const centroids = clusters.map(computeCentroid);
  const affected = newSegments.flatMap(({ embedding }) => {
    const cosines = centroids.map((centroid) => computeDot(centroid, embedding));
    return [...cosines.keys()]
      .sort((first, second) => cosines[second]! - cosines[first]!)
      .slice(0, AFFECTED_CLUSTER_COUNT);
  });
  return clusters.filter((_, index) => !affected.includes(index));
}

/**
 * Each segment's cluster index. `segments` are sorted by start; there must be none, or `minCount` at least. The
 * `settled` clusters of some of them are kept, and do not count towards the bounds.
 */
export function clusterSegments(
  segments: readonly EmbeddedSegment[],
  { minCount, maxCount }: SpeakerCountBounds,
  settled: readonly Group[] = [],
): Map<EmbeddedSegment, number> {
  if (segments.length === 0) return new Map();
  const settledSegments = new Set(settled.flat());
  const longSegments = segments.filter((segment) => isClusterable(segment) && !settledSegments.has(segment));
  let groups: Group[] = (longSegments.length >= Math.max(2, minCount) ? longSegments : segments).map((it) => [it]);
  while (groups.length > 2 * Math.max(BLOCK_SIZE, minCount)) {
    const blocks = Map.groupBy(groups, (_, index) => Math.floor(index / BLOCK_SIZE)).values();
    groups = [...blocks].flatMap((block) => clusterGroups(block, [[computeWardCost, BLOCK_SIZE / 2]]));
  }
  const steps = LINKAGES.map((linkage): Step => [linkage, minCount]);
  if (maxCount < groups.length) steps.push([computeWardCost, maxCount]);
  return assignSegments(segments, [...settled, ...clusterGroups(groups, steps)]);
}
