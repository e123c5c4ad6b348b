/** Distances between groups of segments, from their embeddings. */
import { concatenate } from "../../../compute/concatenate.ts";
import { sumBy } from "../../../compute/lists.ts";
import { Arena } from "../../../compute/matrix.ts";
import { Projection } from "../../../compute/product.ts";
import type { Conditions } from "../embedding/embedder.ts";
import type { EmbeddedSegment } from "../embedding/task.ts";
import { sumEmbeddings, toUnitVector } from "../vectors.ts";
import type { Dissimilarities } from "./agglomerative.ts";

/** An embedding's variance has a part that no duration removes, and one that grows with the noise. */
const BASE_VARIANCE = 0.1;
const NOISE_VARIANCE = 0.25;
/** More noise than this also brings different speakers nearer, so it must not make merging easier. */
const MAX_NOISE_FRACTION = 0.15;
/** No two segments are nearer than this fraction of one speaker's expected distance: repeated words add no evidence. */
const MIN_DISTANCE_RATIO = 0.77;

export type Group = readonly EmbeddedSegment[];

/** The inverse of the expected squared distance of a unit embedding from its speaker's mean. */
function getPrecision({ seconds, noiseFraction }: Conditions): number {
  return (
    1 / (BASE_VARIANCE + 1 / (seconds + 1) + NOISE_VARIANCE * Math.sqrt(Math.min(noiseFraction, MAX_NOISE_FRACTION)))
  );
}

/** The unit vector of the mean. */
export function computeCentroid(group: Group): Float32Array {
  return toUnitVector(computeMeanEmbedding(group));
}

/** Not normalised, so that the dot product of two is the mean cosine of their segments. */
function computeMeanEmbedding(group: Group): Float32Array {
  if (group.length === 1) return group[0]!.embedding;
  const totalPrecision = sumBy(group, getPrecision);
  return sumEmbeddings(group, (segment) => getPrecision(segment) / totalPrecision);
}

/** `[row][column]`: the dot product of each pair. Neither list may be empty. */
export function tabulateDots(rows: readonly Float32Array[], columns: readonly Float32Array[]): Float32Array {
  using arena = new Arena();
  const toMatrix = (vectors: readonly Float32Array[]) => arena.matrixFrom(concatenate(vectors), vectors[0]!.length);
  const dots = arena.reserveMatrix(rows.length, columns.length);
  new Projection(arena, toMatrix(columns)).apply(toMatrix(rows), dots);
  return dots.toArray();
}

/** Mean squared distances between unit embeddings. */
export function tabulateDistances(groups: readonly Group[]): Dissimilarities {
  const embeddings = groups.map(computeMeanEmbedding);
  const [means, weights] = [tabulateDots(embeddings, embeddings), groups.map((group) => sumBy(group, getPrecision))];
  const floors = weights.map((weight, index) => (MIN_DISTANCE_RATIO * groups[index]!.length) / weight);
  for (let row = 0, index = 0; row < groups.length; row++)
    for (let column = 0; column < groups.length; column++, index++) {
      // Within a group, the pairs of a segment with itself have no floor.
      const pairFraction = row === column ? 1 - 1 / groups[row]!.length : 1;
      means[index] = Math.max(2 - 2 * means[index]!, pairFraction * (floors[row]! + floors[column]!));
    }
  return { means, weights, segmentCounts: groups.map((group) => group.length) };
}
