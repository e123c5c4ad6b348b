/** The spans that the list shows, and that stepping and playback follow. */
import { computed, signal } from "@preact/signals";
import type { SourceKind } from "../../src/index.ts";
import { getDuration } from "../../src/result/ranges.ts";
import { getSpanConfidence, isDoubtful } from "../model/doubt.ts";
import { type Review, type ReviewSpan, resolveSource } from "../model/review.ts";
import { committedReview } from "./editing.ts";

export interface SpanFilter {
  kind: SourceKind;
  sourceId: number | null;
  isDoubtfulOnly: boolean;
}

const SORT_VALUES = {
  start: (_, span) => span.startSeconds,
  source: (_, span) => span.sourceId,
  duration: (_, span) => getDuration(span),
  confidence: (review, span) => getSpanConfidence(review, span) ?? -1,
  snr: (_, span) => span.snrDb ?? Number.MIN_SAFE_INTEGER,
} satisfies Record<string, (review: Review, span: ReviewSpan) => number>;

export type SortKey = keyof typeof SORT_VALUES;

export const NO_FILTER: SpanFilter = { kind: "speaker", sourceId: null, isDoubtfulOnly: false };

export const requestedFilter = signal(NO_FILTER);
export const sortOrder = signal<{ key: SortKey; direction: 1 | -1 }>({ key: "start", direction: 1 });

/** It follows a merged source, and drops one whose creation was undone. */
export const filter = computed<SpanFilter>(() => {
  const { kind, sourceId } = requestedFilter.value;
  const sources = committedReview.value?.sources[kind] ?? [];
  const exists = sourceId !== null && sourceId < sources.length;
  return { ...requestedFilter.value, sourceId: exists ? resolveSource(sources, sourceId).id : null };
});

export const isFiltered = computed(() => filter.value.sourceId !== null || filter.value.isDoubtfulOnly);

/** In order of time. */
export const filteredSpans = computed(() => {
  const review = committedReview.value;
  const { kind, sourceId, isDoubtfulOnly } = filter.value;
  return (review?.spans[kind] ?? []).filter(
    (span) => (sourceId ?? span.sourceId) === span.sourceId && (!isDoubtfulOnly || isDoubtful(review!, span)),
  );
});

/** Orders spans as the list does, including those that the filter excludes. */
export function compareListed(first: ReviewSpan, second: ReviewSpan): number {
  const { key, direction } = sortOrder.value;
  const getValue = (span: ReviewSpan) => SORT_VALUES[key](committedReview.value!, span);
  return (
    direction * (getValue(first) - getValue(second)) || first.startSeconds - second.startSeconds || first.id - second.id
  );
}

export const listedSpans = computed(() => filteredSpans.value.toSorted(compareListed));

export function changeFilter(changes: Partial<SpanFilter>): void {
  requestedFilter.value = { ...filter.value, ...changes };
}

/** Sorts by `key`, or reverses the order if the list is already sorted by it. */
export function toggleSort(key: SortKey): void {
  const isAscending = sortOrder.value.key === key && sortOrder.value.direction === 1;
  sortOrder.value = { key, direction: isAscending ? -1 : 1 };
}
