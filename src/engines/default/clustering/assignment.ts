/** Assigns the segments that were too short to cluster, under soft pairwise constraints (Basu and others, 2004). */
import { argmax } from "../../../compute/lists.ts";
import type { EmbeddedSegment } from "../embedding/task.ts";
import { MAX_RUN_FRAMES } from "../segmentation/runs.ts";
import { computeCentroid, type Group, tabulateDots } from "./distances.ts";

/** Above this mean posterior of overlap, a segment cannot have the speaker of one that it overlaps. */
const CANNOT_LINK_POSTERIOR = 0.55;
/** The range of a cosine, so that a forbidden cluster is chosen only if all are. */
const CANNOT_LINK_PENALTY = 2;
/** Added to the cosine for the cluster of a segment that ends where this one starts, or the reverse. */
const MUST_LINK_BONUS = 0.15;

/** The other segments that overlap or abut the one at `index`. */
function* findNeighbours(segments: readonly EmbeddedSegment[], index: number): Generator<EmbeddedSegment> {
  const { start, end } = segments[index]!;
  for (let other = index - 1; other >= 0 && segments[other]!.start >= start - MAX_RUN_FRAMES; other--)
    if (segments[other]!.end >= start) yield segments[other]!;
  for (let other = index + 1; other < segments.length && segments[other]!.start <= end; other++) yield segments[other]!;
}

/** What `segment` gains by having the cluster of its neighbour. */
function computeConstraint(segment: EmbeddedSegment, neighbour: EmbeddedSegment): number {
  const isAbutting = segment.start === neighbour.end || segment.end === neighbour.start;
  if (segment.overlapPosterior > CANNOT_LINK_POSTERIOR) return isAbutting ? 0 : -CANNOT_LINK_PENALTY;
  return isAbutting ? MUST_LINK_BONUS : 0;
}

/** Each segment's cluster index; one that is in no cluster takes the nearest mean. `segments` are sorted by start. */
export function assignSegments(
  segments: readonly EmbeddedSegment[],
  clusters: readonly Group[],
): Map<EmbeddedSegment, number> {
  const labels = new Map(clusters.flatMap((cluster, label) => cluster.map((segment) => [segment, label] as const)));
  const centroids = clusters.map(computeCentroid);
  const indices = [...segments.keys()].filter((index) => !labels.has(segments[index]!));
  if (indices.length === 0) return labels;
  const cosines = tabulateDots(
    indices.map((index) => segments[index]!.embedding),
    centroids,
  );
  for (const [row, index] of indices.entries()) {
    const [segment, scores] = [segments[index]!, cosines.subarray(row * clusters.length, (row + 1) * clusters.length)];
    for (const neighbour of findNeighbours(segments, index)) {
      const label = labels.get(neighbour);
      if (label !== undefined) scores[label]! += computeConstraint(segment, neighbour);
    }
    labels.set(segment, argmax(scores));
  }
  return labels;
}
