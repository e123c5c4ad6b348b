/** K-medoids after Park and Jun (2009), with Euclidean distances between rows of unit norm. */
import { sampleEvenly } from "../compute/lists.ts";
import { Arena, type Matrix } from "../compute/matrix.ts";
import { Projection } from "../compute/product.ts";
import { gatherRows } from "../compute/rows.ts";
import { findNearestCentroids } from "./k-means.ts";

/** Above this many points (1 minute of frames), distances are summed over an even subsample, for linear time. */
const MAX_REFERENCES = 4096;
const BATCH_ROWS = 64;

/**
 * Returns each point's sum of distances to the others. If `isNormalized`, each distance is divided by the other point's
 * sum.
 */
function computeDistanceSums(points: Matrix, isNormalized: boolean): Float64Array {
  using arena = new Arena();
  const references = gatherRows(arena, points, sampleEvenly([...Array(points.rows).keys()], MAX_REFERENCES));
  const count = references.rows;
  const projection = new Projection(arena, points);
  const cosines = arena.allocateMatrix(BATCH_ROWS, points.rows);
  const sums = new Float64Array(points.rows);
  for (let first = 0; first < count; first += BATCH_ROWS) {
    const rows = Math.min(BATCH_ROWS, count - first);
    projection.apply(references.slice(first, first + rows), cosines.slice(0, rows));
    for (let row = 0; row < rows; row++) {
      const distances = cosines.row(row);
      let total = 0;
      for (let index = 0; index < sums.length; index++) {
        distances[index] = Math.sqrt(Math.max(0, 2 - 2 * distances[index]!));
        total += distances[index]!;
      }
      const weight = isNormalized && total > 0 ? 1 / total : 1;
      for (let index = 0; index < sums.length; index++) sums[index]! += weight * distances[index]!;
    }
  }
  return sums;
}

function findMostCentral(sums: Float64Array, count: number): number[] {
  return [...sums.keys()].sort((first, second) => sums[first]! - sums[second]!).slice(0, count);
}

/** Returns, for each medoid's cluster, the point with the minimum sum of distances to the other members. */
function updateMedoids(points: Matrix, medoids: readonly number[]): number[] {
  // Each medoid is the first member of its cluster, so that a tie leaves it unchanged.
  const clusters = medoids.map((medoid) => [medoid]);
  const medoidSet = new Set(medoids);
  using arena = new Arena();
  findNearestCentroids(points, gatherRows(arena, points, medoids)).forEach((cluster, point) => {
    if (!medoidSet.has(point)) clusters[cluster]!.push(point);
  });
  return clusters.map((members) => {
    if (members.length <= 2) return members[0]!;
    using scratch = new Arena();
    const sums = computeDistanceSums(gatherRows(scratch, points, members), false);
    return members[findMostCentral(sums, 1)[0]!]!;
  });
}

/** Returns `count` medoids, or all points if there are at most `count`. Deterministic. */
export function fitKMedoids(arena: Arena, points: Matrix, count: number, maxIterations: number): Matrix {
  let medoids = findMostCentral(computeDistanceSums(points, true), count);
  for (let iteration = 0; iteration < maxIterations; iteration++) {
    const updated = updateMedoids(points, medoids);
    if (updated.every((medoid, index) => medoid === medoids[index])) break;
    medoids = updated;
  }
  return gatherRows(arena, points, medoids);
}
