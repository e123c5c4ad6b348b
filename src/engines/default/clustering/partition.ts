/** A partition of items into clusters, which Hartigan's (1975) reassignment refines. */
import { kernels } from "../../../compute/kernels.ts";
import { sumBy } from "../../../compute/lists.ts";
import type { Arena, Matrix } from "../../../compute/matrix.ts";
import { type Dissimilarities, getMean } from "./agglomerative.ts";
import { MIN_VARIANCE } from "./ward.ts";

const MAX_PASS_COUNT = 3;

interface ClusterTotals {
  size: number;
  weight: number;
  /** The weighted sum of the distances over all pairs of its items. */
  pairSum: number;
}

export class Partition {
  /** Each cluster's items. At first every item is a cluster. */
  clusters: number[][];
  readonly #items: Dissimilarities;
  /** `#items.means`, for the kernels. */
  readonly #distances: Matrix;
  /** `[cluster][item]`: the weighted sum of the item's distances to the cluster's items. */
  readonly #distanceSums: Matrix;

  constructor(arena: Arena, items: Dissimilarities) {
    const itemCount = items.weights.length;
    this.clusters = items.weights.map((_, item) => [item]);
    this.#items = items;
    this.#distances = arena.matrixFrom(items.means, itemCount);
    this.#distanceSums = arena.reserveMatrix(itemCount, itemCount);
  }

  /** A new table of the clusters. */
  poolItems(): Dissimilarities {
    const [items, { clusters }] = [this.#items, this];
    const sumOver = (values: number[]) => clusters.map((cluster) => sumBy(cluster, (item) => values[item]!));
    const [weights, segmentCounts] = [sumOver(items.weights), sumOver(items.segmentCounts)];
    if (clusters.length === items.weights.length) return { means: items.means.slice(), weights, segmentCounts };
    const means = new Float32Array(clusters.length ** 2);
    for (let row = 0; row < clusters.length; row++) {
      const distanceSums = this.#distanceSums.row(row);
      for (let column = 0; column <= row; column++) {
        const mean = this.#sumPairs(distanceSums, clusters[column]!) / (weights[row]! * weights[column]!);
        means[row * clusters.length + column] = means[column * clusters.length + row] = mean;
      }
    }
    return { means, weights, segmentCounts };
  }

  /** Starts from `clusters`, and moves each item to the one whose other items make it likeliest. None becomes empty. */
  refine(clusters: readonly number[][]): void {
    const labels = new Int32Array(this.#items.weights.length);
    for (const [label, cluster] of clusters.entries()) for (const item of cluster) labels[item] = label;
    this.#sumDistances(clusters);
    const totals = clusters.map((cluster, label) => ({
      size: cluster.length,
      weight: sumBy(cluster, (item) => this.#items.weights[item]!),
      pairSum: this.#sumPairs(this.#distanceSums.row(label), cluster),
    }));
    for (let pass = 0; pass < MAX_PASS_COUNT; pass++) if (this.#reassignItems(labels, totals) === 0) break;
    this.clusters = [...Map.groupBy(labels.keys(), (item) => labels[item]).values()];
    this.#sumDistances(this.clusters);
  }

  #addDistances(label: number, item: number, weight: number): void {
    const { stride } = this.#distances;
    kernels.addScaledRow(this.#distances.rowPointer(item), weight, stride, this.#distanceSums.rowPointer(label));
  }

  #sumDistances(clusters: readonly number[][]): void {
    this.#distanceSums.slice(0, clusters.length).data.fill(0);
    for (const [label, cluster] of clusters.entries())
      for (const item of cluster) this.#addDistances(label, item, this.#items.weights[item]!);
  }

  /** The weighted sum over all pairs of an item of `cluster` and one of the cluster that has `distanceSums`. */
  #sumPairs(distanceSums: Float32Array, cluster: readonly number[]): number {
    let total = 0;
    for (const item of cluster) total += this.#items.weights[item]! * distanceSums[item]!;
    return total;
  }

  /** One pass over the items. Returns the number that moved. */
  #reassignItems(labels: Int32Array, totals: readonly ClusterTotals[]): number {
    const { data: distanceSums, stride } = this.#distanceSums;
    let moveCount = 0;
    for (let item = 0; item < labels.length; item++) {
      const label = labels[item]!;
      if (totals[label]!.size === 1) continue;
      const weight = this.#items.weights[item]!;
      const selfDistance = getMean(this.#items, item, item);
      const updateCluster = (cluster: number, sign: 1 | -1) => {
        const [total, change] = [totals[cluster]!, sign * weight];
        total.pairSum += change * (2 * distanceSums[cluster * stride + item]! + change * selfDistance);
        total.weight += change;
        total.size += sign;
        this.#addDistances(cluster, item, change);
      };
      const minVariance = 1 / weight + MIN_VARIANCE;
      const minLogVariance = Math.log(minVariance);
      /** The negative log likelihood of an isotropic Gaussian, per dimension; or a lower bound, if above `maxCost`. */
      const computeCost = (cluster: number, maxCost: number) => {
        const inverseWeight = 1 / totals[cluster]!.weight;
        const spread = (totals[cluster]!.pairSum * inverseWeight * inverseWeight + selfDistance) / 2;
        const variance = minVariance + inverseWeight;
        const distance = (distanceSums[cluster * stride + item]! * inverseWeight - spread) / variance;
        return distance + (distance + minLogVariance > maxCost ? minLogVariance : Math.log(variance));
      };
      updateCluster(label, -1);
      let minCost = computeCost(label, Number.POSITIVE_INFINITY);
      for (let other = 0; other < totals.length; other++) {
        const cost = computeCost(other, minCost);
        if (cost >= minCost) continue;
        labels[item] = other;
        minCost = cost;
      }
      updateCluster(labels[item]!, 1);
      if (labels[item] !== label) moveCount++;
    }
    return moveCount;
  }
}
