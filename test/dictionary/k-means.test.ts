import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Arena } from "../../src/compute/matrix.ts";
import { Random } from "../../src/compute/random.ts";
import { findNearestCentroids, fitKMeans } from "../../src/dictionary/k-means.ts";
import { computeMaxDifference, createWhiteNoise } from "../support/signals.ts";

const computeSquaredDistance = (first, second) =>
  first.reduce((sum, value, index) => sum + (value - second[index]) ** 2, 0);

test("each point is assigned to its nearest centroid, and each centroid is the mean of its points", async () => {
  const size = (max) => fc.integer({ min: 1, max });
  await fc.assert(
    fc.property(size(150), size(20), size(12), (rows, columns, count) => {
      using arena = new Arena();
      const points = arena.matrixFrom(createWhiteNoise(rows * columns, rows), columns);
      const centroids = fitKMeans(arena, points, count, new Random(1), 200);
      expect(centroids.rows).toBe(Math.min(rows, count));
      const assignments = findNearestCentroids(points, centroids);
      for (let index = 0; index < centroids.rows; index++) {
        const members = [...assignments.keys()]
          .filter((point) => assignments[point] === index)
          .map((index) => points.row(index));
        const mean = centroids.row(index).map((_, index) => members.reduce((sum, row) => sum + row[index], 0));
        const total = centroids.row(index).map((value) => value * members.length);
        expect(computeMaxDifference(total, mean)).toBeLessThan(1e-3);
        assignments.forEach((cluster, point) => {
          const assignedDistance = computeSquaredDistance(points.row(point), centroids.row(cluster));
          expect(assignedDistance).toBeLessThan(computeSquaredDistance(points.row(point), centroids.row(index)) + 1e-5);
        });
      }
    }),
  );
});

test("identical points give that point as every centroid", () => {
  using arena = new Arena();
  const centroids = fitKMeans(arena, arena.matrixFrom(new Float32Array(24).fill(2), 3), 4, new Random(1), 10);
  expect([...centroids.toArray()]).toEqual(Array(12).fill(2));
});
