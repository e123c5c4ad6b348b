/** Lloyd's k-means with Euclidean distances and k-means++ initialisation. Points and centroids are rows. */

import { kernels } from "../compute/kernels.ts";
import { Arena, type Matrix } from "../compute/matrix.ts";
import { Projection } from "../compute/product.ts";
import type { Random } from "../compute/random.ts";
import { computeDistanceOffsets } from "../compute/rows.ts";

/** Number of points per matrix product. */
const BATCH_ROWS = 64;

/**
 * k-means++: samples each centroid with probability proportional to the squared distance from the nearest earlier one.
 */
function seedCentroids(points: Matrix, random: Random, centroids: Matrix): void {
  using scratch = new Arena();
  const distances = scratch.allocateMatrix(1, points.rows);
  const weights = distances.row(0);
  weights.fill(Number.POSITIVE_INFINITY);
  let chosen = random.index(points.rows);
  for (let index = 0; index < centroids.rows; index++) {
    centroids.row(index).set(points.row(chosen));
    const centroid = centroids.rowPointer(index);
    kernels.updateMinSquaredDistances(points.pointer, points.rows, points.stride, centroid, distances.pointer);
    let total = 0;
    for (let point = 0; point < weights.length; point++) total += weights[point]!;
    let remainder = random.uniform(0, total);
    for (chosen = 0; chosen < weights.length - 1 && remainder >= weights[chosen]!; chosen++)
      remainder -= weights[chosen]!;
  }
}

/** Returns the index of each point's nearest centroid; the lowest index on a tie. */
export function findNearestCentroids(points: Matrix, centroids: Matrix): Int32Array {
  using scratch = new Arena();
  const projection = new Projection(scratch, centroids);
  const products = scratch.allocateMatrix(BATCH_ROWS, centroids.rows);
  const offsets = computeDistanceOffsets(scratch, centroids);
  const nearest = new Int32Array(points.rows);
  for (let first = 0; first < points.rows; first += BATCH_ROWS) {
    const rows = Math.min(BATCH_ROWS, points.rows - first);
    projection.apply(points.slice(first, first + rows), products.slice(0, rows));
    for (let row = 0; row < rows; row++) {
      nearest[first + row] = kernels.findMaxSumIndex(products.rowPointer(row), offsets.pointer, offsets.stride);
    }
  }
  return nearest;
}

/** Sets each centroid to the mean of its points. A centroid without points is unchanged. */
function updateCentroids(points: Matrix, assignments: Int32Array, centroids: Matrix): void {
  const sizes = new Int32Array(centroids.rows);
  for (const cluster of assignments) if (sizes[cluster]!++ === 0) centroids.row(cluster).fill(0);
  assignments.forEach((cluster, point) => {
    kernels.addScaledRow(points.rowPointer(point), 1 / sizes[cluster]!, points.stride, centroids.rowPointer(cluster));
  });
}

/** Updates `centroids` in place until the assignments converge, or for `maxIterations`. */
export function runLloydIterations(points: Matrix, centroids: Matrix, maxIterations: number): void {
  let assignments: Int32Array = new Int32Array(points.rows).fill(-1);
  for (let iteration = 0; iteration < maxIterations; iteration++) {
    const nearest = findNearestCentroids(points, centroids);
    if (nearest.every((cluster, point) => cluster === assignments[point])) break;
    assignments = nearest;
    updateCentroids(points, assignments, centroids);
  }
}

/** Returns `count` centroids, or a copy of `points` if it has at most `count` rows. */
export function fitKMeans(arena: Arena, points: Matrix, count: number, random: Random, maxIterations: number): Matrix {
  if (points.rows <= count) return arena.clone(points);
  const centroids = arena.allocateMatrix(count, points.columns);
  seedCentroids(points, random, centroids);
  runLloydIterations(points, centroids, maxIterations);
  return centroids;
}
