/** Matches the labels of a new analysis to a review's sources, so that each keeps its tag, lane and colour. */
import type { SourceKind } from "../../src/library/source.ts";
import { computeCoveredSeconds, computeSharedSeconds, type TimeRange, uniteRanges } from "../../src/result/ranges.ts";
import { createSource, createTag, findNamedSource, type Review, type ReviewSource } from "./review.ts";

type AnalysedSpan = TimeRange & { label: string; name: string | null };

interface Cluster {
  label: string;
  name: string | null;
  footprint: TimeRange[];
}

/**
 * Returns the priority of the pair, or 0 if they cannot be the same source. An equal name outranks any overlap.
 * @param isNameLocked True if a user assigned spans to the source under its name.
 */
function scorePair(cluster: Cluster, source: ReviewSource, isNameLocked: boolean): number {
  const clusterSeconds = computeCoveredSeconds(cluster.footprint);
  const sourceSeconds = computeCoveredSeconds(source.footprint);
  const sharedSeconds = computeSharedSeconds(cluster.footprint, source.footprint);
  const iou = sharedSeconds / (clusterSeconds + sourceSeconds - sharedSeconds) || 0;
  const isUserIdentity = source.isNamedByUser || source.mergedInto !== undefined;
  // A user's name or merge extends to a cluster only if most of that cluster is the source's.
  const isOverlapping = 2 * sharedSeconds > (isUserIdentity ? clusterSeconds : Math.min(clusterSeconds, sourceSeconds));
  if (cluster.name !== null && cluster.name === source.analysedName && isOverlapping) return 4 + iou;
  if (cluster.name !== null && cluster.name === source.name && source.mergedInto === undefined) return 2 + iou;
  return isOverlapping && (isUserIdentity || !isNameLocked) ? iou : 0;
}

/** Greedy one-to-one assignment, in descending order of `scorePair`. */
function assignClusters(review: Review, kind: SourceKind, clusters: readonly Cluster[]): Map<Cluster, ReviewSource> {
  const assignedIds = new Set(
    review.spans[kind].flatMap((span) => (span.corrected.includes("name") ? span.sourceId : [])),
  );
  const pairs = review.sources[kind].flatMap((source) => {
    const isNameLocked = source.name !== null && assignedIds.has(source.id);
    return clusters.map((cluster) => ({ cluster, source, score: scorePair(cluster, source, isNameLocked) }));
  });
  const matches = new Map<Cluster, ReviewSource>();
  const matchedSources = new Set<ReviewSource>();
  for (const { cluster, source, score } of pairs.sort((first, second) => second.score - first.score)) {
    if (score === 0 || matches.has(cluster) || matchedSources.has(source)) continue;
    matches.set(cluster, source);
    matchedSources.add(source);
  }
  return matches;
}

/** Returns the updated sources, and the ID of each label's source. A label without a match gets a new source. */
export function matchSources(review: Review, kind: SourceKind, spans: readonly AnalysedSpan[]) {
  const clusters = [...Map.groupBy(spans, ({ label }) => label)].map(
    ([label, members]): Cluster => ({ label, name: members[0]!.name, footprint: uniteRanges(members) }),
  );
  const matches = assignClusters(review, kind, clusters);
  const sources = [...review.sources[kind]];
  const isFirstAnalysis = sources.length === 0;
  const idsByLabel = new Map<string, number>();
  for (const cluster of clusters) {
    const source = matches.get(cluster) ?? { ...createSource(kind, sources, cluster.name), isNamedByUser: false };
    const name = source.isNamedByUser ? source.name : cluster.name;
    const tag =
      name === null && isFirstAnalysis ? cluster.label : (source.tag ?? (name ? null : createTag(kind, sources)));
    sources[source.id] = { ...source, name, tag, analysedName: cluster.name, footprint: cluster.footprint };
    idsByLabel.set(cluster.label, source.id);
  }
  return { sources: mergeNamesakes(sources), idsByLabel };
}

/** Merges each source into the first that has the same name, since a name denotes one person or place. */
export function mergeNamesakes(sources: readonly ReviewSource[]): ReviewSource[] {
  return sources.map((source) => {
    const first = source.mergedInto === undefined && source.name !== null && findNamedSource(sources, source.name);
    return first && first !== source ? { ...source, mergedInto: first.id } : source;
  });
}
