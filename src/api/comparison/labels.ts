/** Pools span embeddings by the labels of a result, which may have been corrected since the analysis. */
import type { Embedding, SpanEmbedding } from "../../engines/default/comparison/embeddings.ts";
import { poolEmbeddings } from "../../engines/default/comparison/pooling.ts";
import {
  compareStarts,
  computeCoveredSeconds,
  computeIou,
  computeOverlapSeconds,
  getDuration,
  type TimeRange,
} from "../../result/ranges.ts";
import type { AnalysisResult } from "../../result/result.ts";
import type { Span } from "../../result/spans.ts";

/** An embedded span counts for a label only if one of that label's spans covers this fraction of it. */
const MIN_COVERED_FRACTION = 0.75;

/** One speaker or noise class of a recording. */
export interface LabelEmbedding {
  label: string;
  name: string | null;
  /** The time that `ranges` cover. */
  seconds: number;
  /** Its turns or backgrounds. */
  ranges: TimeRange[];
  embedding: Embedding;
}

function poolByLabel(spans: readonly Span[], embedded: readonly SpanEmbedding[]): LabelEmbedding[] {
  const sortedSpans = spans.toSorted(compareStarts);
  const embeddingsByLabel = new Map<string, Embedding[]>();
  let activeSpans: Span[] = [];
  let nextIndex = 0;
  for (const item of embedded.toSorted(compareStarts)) {
    while ((sortedSpans[nextIndex]?.startSeconds ?? Number.POSITIVE_INFINITY) < item.endSeconds)
      activeSpans.push(sortedSpans[nextIndex++]!);
    activeSpans = activeSpans.filter((span) => span.endSeconds > item.startSeconds);
    // A short turn may lie within another speaker's long one.
    const [match] = activeSpans
      .filter((span) => computeOverlapSeconds(span, item) >= MIN_COVERED_FRACTION * getDuration(item))
      .sort((first, second) => computeIou(second, item) - computeIou(first, item));
    if (match) embeddingsByLabel.getOrInsert(match.label, []).push(item.embedding);
  }
  return [...Map.groupBy(sortedSpans, ({ label }) => label)]
    .filter(([label]) => embeddingsByLabel.has(label))
    .map(([label, labelSpans]) => ({
      label,
      name: labelSpans[0]!.name,
      seconds: computeCoveredSeconds(labelSpans),
      ranges: labelSpans.map(({ startSeconds, endSeconds }) => ({ startSeconds, endSeconds })),
      embedding: poolEmbeddings(embeddingsByLabel.get(label)!),
    }));
}

/**
 * Returns an embedding for each label of `result`: its speakers, then its noise classes, in order of first appearance.
 * `embeddings` are from `onEmbeddings` for the same audio, and are matched by time; a label that matches none is omitted.
 */
export function poolEmbeddingsByLabel(
  { turns, backgrounds }: Pick<AnalysisResult, "turns" | "backgrounds">,
  embeddings: readonly SpanEmbedding[],
): LabelEmbedding[] {
  const { speaker = [], noise = [] } = Object.groupBy(embeddings, ({ embedding }) => embedding.kind);
  return [...poolByLabel(turns, speaker), ...poolByLabel(backgrounds, noise)];
}
