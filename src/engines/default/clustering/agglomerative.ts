/** Agglomerative clustering on weighted mean dissimilarities, with the update of Lance and Williams (1967). */

/** Items, or clusters of them. */
export interface Dissimilarities {
  /** `[item][item]`, symmetric: the weighted mean over all pairs of the two items' segments. */
  means: Float32Array;
  weights: number[];
  segmentCounts: number[];
}

/** The cost of merging two clusters, in either order; infinite if they must stay apart. */
export type Linkage = (table: Dissimilarities, first: number, second: number) => number;

export function getMean({ means, weights }: Dissimilarities, first: number, second: number): number {
  return means[first * weights.length + second]!;
}

function mergeRows({ means, weights, segmentCounts }: Dissimilarities, target: number, source: number): void {
  const size = weights.length;
  const fraction = weights[source]! / (weights[source]! + weights[target]!);
  for (let into = target * size, from = source * size; into < (target + 1) * size; into++, from++)
    means[into]! += fraction * (means[from]! - means[into]!);
  means[target * size + target]! += fraction * (means[target * size + source]! - means[target * size + target]!);
  for (let other = 0; other < size; other++) means[other * size + target] = means[target * size + other]!;
  weights[target]! += weights[source]!;
  segmentCounts[target]! += segmentCounts[source]!;
}

/** Merges down to `minCount` clusters at most, and returns the items of each. Overwrites `table`. */
export function agglomerate(table: Dissimilarities, linkage: Linkage, minCount: number): number[][] {
  const size = table.weights.length;
  const members = table.weights.map((_, item) => [item]);
  const active = [...members.keys()];
  /** `[cluster][cluster]`, and for each cluster its row's minimum and the column of that. */
  const costs = new Float32Array(size * size).fill(Number.POSITIVE_INFINITY);
  const [minCosts, neighbours] = [new Float32Array(size), new Int32Array(size)];

  function updateCosts(cluster: number, otherCount: number): void {
    for (let index = 0; index < otherCount; index++) {
      const other = active[index]!;
      if (other !== cluster)
        costs[cluster * size + other] = costs[other * size + cluster] = linkage(table, cluster, other);
    }
  }

  function updateNearest(cluster: number): void {
    let neighbour = -1;
    let minCost = Number.POSITIVE_INFINITY;
    for (let index = 0; index < active.length; index++) {
      const cost = costs[cluster * size + active[index]!]!;
      if (cost >= minCost) continue;
      neighbour = active[index]!;
      minCost = cost;
    }
    neighbours[cluster] = neighbour;
    minCosts[cluster] = minCost;
  }

  for (const cluster of active) updateCosts(cluster, cluster);
  for (const cluster of active) updateNearest(cluster);
  while (active.length > Math.max(1, minCount)) {
    let target = active[0]!;
    for (const other of active) if (minCosts[other]! < minCosts[target]!) target = other;
    const source = neighbours[target]!;
    if (source < 0) break;
    active.splice(active.indexOf(source), 1);
    mergeRows(table, target, source);
    members[target]!.push(...members[source]!);
    // A merge changes only the costs of its own cluster, whose nearest neighbour is found again.
    updateCosts(target, active.length);
    for (const other of active) if (neighbours[other] === source || neighbours[other] === target) updateNearest(other);
  }
  return active.map((cluster) => members[cluster]!);
}
