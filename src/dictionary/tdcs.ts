/** Threshold-dependent cosine similarity (the paper's Algorithm 1). All rows have unit norm. */

import { kernels } from "../compute/kernels.ts";
import type { Arena, Matrix } from "../compute/matrix.ts";
import type { Random } from "../compute/random.ts";
import { gatherRows } from "../compute/rows.ts";
import { findNearestCentroids } from "./k-means.ts";

export interface TdcsThresholds {
  /** Maximum cosine similarity between a new atom and the atoms of the same dictionary. */
  within: number;
  /** Maximum cosine similarity between a new atom and the atoms of previously learnt sources. */
  between: number;
}

function computeMaxSimilarities(frames: Matrix, atoms: Matrix): Float32Array {
  if (atoms.rows === 0) return new Float32Array(frames.rows);
  return Float32Array.from(findNearestCentroids(frames, atoms), (atom, frame) =>
    kernels.computeDotProduct(frames.rowPointer(frame), atoms.rowPointer(atom), frames.stride),
  );
}

/**
 * Selects frames in random order that satisfy both thresholds. If fewer than `count` qualify, appends the frames least
 * similar to the selected ones; if none qualifies, the first frame drawn is the reference.
 */
export function selectTdcsAtoms(
  arena: Arena,
  frames: Matrix,
  count: number,
  thresholds: TdcsThresholds,
  earlierAtoms: Matrix,
  random: Random,
): Matrix {
  const between = computeMaxSimilarities(frames, earlierAtoms);
  const nearest = arena.allocateMatrix(1, frames.rows);
  const squaredDistances = nearest.row(0);
  squaredDistances.fill(2);
  const getWithinSimilarity = (frame: number) => 1 - squaredDistances[frame]! / 2;
  const selected = new Set<number>();
  const select = (frame: number) => {
    selected.add(frame);
    kernels.updateMinSquaredDistances(
      frames.pointer,
      frames.rows,
      frames.stride,
      frames.rowPointer(frame),
      nearest.pointer,
    );
  };
  const order = random.permutation(frames.rows);
  for (const frame of order) {
    if (
      selected.size < count &&
      getWithinSimilarity(frame) <= thresholds.within &&
      between[frame]! <= thresholds.between
    )
      select(frame);
  }
  if (selected.size === 0) select(order[0]!);
  const unselected = order
    .filter((frame) => !selected.has(frame))
    .sort((first, second) => getWithinSimilarity(first) - getWithinSimilarity(second));
  return gatherRows(arena, frames, [...selected, ...unselected].slice(0, count));
}
