/**
 * Clusters embeddings across recordings: constrained average linkage on a k-nearest-neighbour graph. Two clusters merge
 * if their mean likelihood ratio outweighs the prior odds, which are estimated from the scores themselves.
 */
import { sumBy } from "../../../compute/lists.ts";
import { addScaled, toUnitVector } from "../vectors.ts";
import type { Embedding } from "./embeddings.ts";
import { findNeighbourPairs } from "./neighbours.ts";
import { scorePair } from "./scoring.ts";
import { toSearchVector } from "./search-vector.ts";

const NEIGHBOUR_COUNT = 16;
/** A cluster is scored by at most this many members, which bounds the cost of one comparison. */
const MAX_REPRESENTATIVE_COUNT = 8;
/** The prior estimate includes one same-source pair among this many pseudo-pairs. */
const PSEUDO_PAIR_COUNT = 30;
/** The limit of that estimate, so that no link rests on weak evidence. */
const MAX_PRIOR = 0.05;
const PRIOR_ITERATION_COUNT = 20;
/** The posterior probability that a link requires. The noise scores are less reliable between similar places. */
const MIN_POSTERIORS = { speaker: 0.9, noise: 0.95 };
/** The expected fraction of wrong pairs among those that may be linked. */
const MAX_FALSE_DISCOVERY_RATE = 0.05;

export interface LinkItem {
  embedding: Embedding;
  /** Two speakers of one recording are never linked. */
  recordingIndex: number;
  /** Items with one name are always linked, and those with different names never. */
  name: string | null;
  /** The group of an earlier run. Its items stay together unless their names prevent it, and two groups stay apart. */
  previousLabel: string | undefined;
}

export interface LinkCluster {
  /** Indices of items. */
  members: number[];
  name: string | null;
  previousLabel: string | undefined;
}

/** `[first item, second item, natural log likelihood ratio]` */
type Edge = [number, number, number];

interface Cluster extends LinkCluster {
  recordingIndices: Set<number>;
  /** Changes whenever the first `MAX_REPRESENTATIVE_COUNT` members do. */
  version: number;
}

/** The mean natural log likelihood ratio between the representatives of two non-empty lists. */
export function computeLinkage(first: readonly Embedding[], second: readonly Embedding[]): number {
  const [rows, columns] = [first.slice(0, MAX_REPRESENTATIVE_COUNT), second.slice(0, MAX_REPRESENTATIVE_COUNT)];
  return sumBy(rows, (row) => sumBy(columns, (column) => scorePair(row, column))) / (rows.length * columns.length);
}

/**
 * The probability that a random pair has one source, by expectation maximisation (Saerens, Latinne and Decaestecker, 2002).
 * Pairs outside `edges` count as two sources, so the estimate errs towards fewer links.
 */
function estimatePrior(edges: readonly Edge[], itemCount: number): number {
  const pairCount = (itemCount * (itemCount - 1)) / 2;
  const inverseRatios = edges.map(([, , logRatio]) => Math.exp(-logRatio));
  let prior = MAX_PRIOR;
  for (let iteration = 0; iteration < PRIOR_ITERATION_COUNT; iteration++) {
    const expectedCount = sumBy(inverseRatios, (inverseRatio) => prior / (prior + (1 - prior) * inverseRatio));
    prior = Math.min(MAX_PRIOR, (expectedCount + 1) / (pairCount + PSEUDO_PAIR_COUNT));
  }
  return prior;
}

function toLogOdds(probability: number): number {
  return Math.log(probability / (1 - probability));
}

/**
 * The lowest log likelihood ratio that has `minPosterior`, and keeps the Bayesian false discovery rate (Newton and others,
 * 2004) within its limit. The rate matters where most pairs are near the threshold, as with poor audio.
 */
function chooseThreshold(edges: readonly Edge[], itemCount: number, minPosterior: number): number {
  const priorLogOdds = toLogOdds(estimatePrior(edges, itemCount));
  const minLogRatio = toLogOdds(minPosterior) - priorLogOdds;
  const logRatios = Float64Array.from(edges, ([, , logRatio]) => logRatio)
    .sort()
    .reverse();
  let expectedErrorCount = 0;
  for (const [index, logRatio] of logRatios.entries()) {
    if (logRatio < minLogRatio) break;
    expectedErrorCount += 1 / (1 + Math.exp(logRatio + priorLogOdds));
    if (expectedErrorCount > MAX_FALSE_DISCOVERY_RATE * (index + 1))
      return logRatios[index - 1] ?? Number.POSITIVE_INFINITY;
  }
  return minLogRatio;
}

class Partition {
  /** The clusters that have merged since the caller last cleared this set. */
  readonly changed = new Set<Cluster>();
  readonly #items: readonly LinkItem[];
  /** `[item]` */
  readonly #clusters: Cluster[];
  readonly #linkages = new Map<string, number>();
  #versionCount = 0;

  constructor(items: readonly LinkItem[]) {
    this.#items = items;
    this.#clusters = items.map(({ name, previousLabel, recordingIndex }, index) => ({
      members: [index],
      name,
      previousLabel,
      recordingIndices: new Set([recordingIndex]),
      version: this.#versionCount++,
    }));
    for (const key of ["name", "previousLabel"] as const) {
      for (const [value, [first, ...others]] of Map.groupBy(items.keys(), (index) => items[index]![key])) {
        if (!value) continue;
        for (const other of others) if (key === "name" || this.#canMerge(first!, other)) this.#merge(first!, other);
      }
    }
  }

  listClusters(): Cluster[] {
    return [...new Set(this.#clusters)];
  }

  /** −∞ if the clusters of the two items must not merge. */
  scoreClusters(firstItem: number, secondItem: number): number {
    if (!this.#canMerge(firstItem, secondItem)) return Number.NEGATIVE_INFINITY;
    const [first, second] = [this.#clusters[firstItem]!, this.#clusters[secondItem]!];
    const getEmbeddings = ({ members }: Cluster) =>
      members.slice(0, MAX_REPRESENTATIVE_COUNT).map((index) => this.#items[index]!.embedding);
    return this.#linkages.getOrInsertComputed([first.version, second.version].sort().join(), () =>
      computeLinkage(getEmbeddings(first), getEmbeddings(second)),
    );
  }

  /** Visits the edges from the best, and scores the clusters that their items have by then. */
  mergeAlongEdges(edges: readonly Edge[], minLogRatio: number): void {
    const candidates = edges.filter(([, , logRatio]) => logRatio >= minLogRatio).sort((a, b) => b[2] - a[2]);
    for (const [first, second] of candidates)
      if (this.scoreClusters(first, second) >= minLogRatio) this.#merge(first, second);
  }

  #canMerge(firstItem: number, secondItem: number): boolean {
    const [first, second] = [this.#clusters[firstItem]!, this.#clusters[secondItem]!];
    const isConflict = (key: "name" | "previousLabel") => first[key] && second[key] && first[key] !== second[key];
    if (first === second || isConflict("name") || isConflict("previousLabel")) return false;
    return (
      this.#items[firstItem]!.embedding.kind === "noise" ||
      first.recordingIndices.isDisjointFrom(second.recordingIndices)
    );
  }

  #merge(firstItem: number, secondItem: number): void {
    const [first, second] = [this.#clusters[firstItem]!, this.#clusters[secondItem]!];
    const [target, source] = first.members.length >= second.members.length ? [first, second] : [second, first];
    if (target.members.length < MAX_REPRESENTATIVE_COUNT) target.version = this.#versionCount++;
    target.name ??= source.name;
    target.previousLabel ??= source.previousLabel;
    for (const index of source.members) {
      target.members.push(index);
      target.recordingIndices.add(this.#items[index]!.recordingIndex);
      this.#clusters[index] = target;
    }
    this.changed.delete(source);
    this.changed.add(target);
  }
}

/**
 * Partitions `items`, which have one kind and model. Clusters are in order of their first item.
 * `onBlock` is awaited regularly, with the progress from 0 to 1. The kernels must be loaded.
 */
export async function clusterAcrossRecordings(
  items: readonly LinkItem[],
  onBlock: (progress: number) => Promise<void>,
): Promise<LinkCluster[]> {
  if (items.length === 0) return [];
  const vectors = items.map(({ embedding }) => toSearchVector(embedding));
  const pairs = await findNeighbourPairs(
    vectors,
    { queryCount: items.length, neighbourCount: NEIGHBOUR_COUNT },
    onBlock,
  );
  const edges = pairs
    .filter(([first, second]) => items[first]!.recordingIndex !== items[second]!.recordingIndex)
    .map(([first, second]): Edge => [first, second, scorePair(items[first]!.embedding, items[second]!.embedding)]);
  const minLogRatio = chooseThreshold(edges, items.length, MIN_POSTERIORS[items[0]!.embedding.kind]);
  const partition = new Partition(items);
  partition.mergeAlongEdges(edges, minLogRatio);

  // The neighbours of an item in a large cluster are all in that cluster, so the search is repeated with centroids.
  function computeCentroid({ members }: Cluster): Float32Array {
    if (members.length === 1) return vectors[members[0]!]!;
    const total = new Float32Array(vectors[0]!.length);
    for (const index of members) addScaled(total, vectors[index]!, 1);
    return toUnitVector(total);
  }
  while (partition.changed.size > 0) {
    const clusters = [...partition.changed.union(new Set(partition.listClusters()))];
    const search = { queryCount: partition.changed.size, neighbourCount: NEIGHBOUR_COUNT };
    partition.changed.clear();
    const clusterEdges = (await findNeighbourPairs(clusters.map(computeCentroid), search, () => onBlock(1))).map(
      (pair): Edge => {
        const [first, second] = pair.map((index) => clusters[index]!.members[0]!);
        return [first!, second!, partition.scoreClusters(first!, second!)];
      },
    );
    partition.mergeAlongEdges(clusterEdges, minLogRatio);
  }
  return partition.listClusters();
}
