/** The inspector's selection: a span, a whole source, or a time range that the user has marked. */
import { computed, signal } from "@preact/signals";
import { argmax } from "../../src/compute/lists.ts";
import type { SourceKind, TimeRange } from "../../src/index.ts";
import { computeIou, getDuration } from "../../src/result/ranges.ts";
import type { Edge } from "../model/edits.ts";
import { type ReviewSpan, resolveSource } from "../model/review.ts";
import { review } from "./editing.ts";
import { compareListed, filter, listedSpans } from "./filter.ts";
import { play, positionSeconds } from "./playback.ts";
import { durationSeconds, scrollIntoView, setViewStart, view } from "./view.ts";

/** A span narrower than this fraction of the view cannot fit its handles, so selecting it zooms in. */
const MIN_VIEW_FRACTION = 0.02;
/** The context then shown on each side, in multiples of the span's duration. */
const CONTEXT_LENGTHS = 5;

export interface SourceReference {
  kind: SourceKind;
  sourceId: number;
}

export const selection = signal<{ span?: ReviewSpan; source?: SourceReference; range?: TimeRange } | null>(null);

export const selectedRange = computed(() => selection.value?.range ?? null);

/** If a merge or a new analysis has replaced the selected span, this is the one that overlaps it most. */
export const selectedSpan = computed(() => {
  const span = selection.value?.span;
  if (!span || !review.value) return null;
  const spans = review.value.spans[span.kind];
  const match = spans.find(({ id }) => id === span.id) ?? spans[argmax(spans.map((other) => computeIou(other, span)))];
  return match && (match.id === span.id || computeIou(match, span) > 0) ? match : null;
});

export const selectedSource = computed<SourceReference | null>(() => {
  const source = selection.value?.source;
  const sources = source && review.value?.sources[source.kind];
  return sources?.[source!.sourceId] ? { ...source!, sourceId: resolveSource(sources, source!.sourceId).id } : null;
});

/** Zooms and scrolls so that `range` can be edited. */
export function revealRange(range: TimeRange): void {
  const seconds = getDuration(range);
  if (seconds < MIN_VIEW_FRACTION * getDuration(view.value)) {
    setViewStart(range.startSeconds - CONTEXT_LENGTHS * seconds, (1 + 2 * CONTEXT_LENGTHS) * seconds);
  }
  scrollIntoView(range);
}

export function selectSpan(span: ReviewSpan): void {
  selection.value = { span };
  revealRange(span);
  play([span]);
}

export function selectRange(fromSeconds: number, toSeconds: number): void {
  const range = { startSeconds: Math.min(fromSeconds, toSeconds), endSeconds: Math.max(fromSeconds, toSeconds) };
  selection.value = { range };
}

/** Sets one edge of the selected range to the playhead. */
export function markEdge(edge: Edge): void {
  const { startSeconds = 0, endSeconds = 0 } = selectedRange.value ?? {};
  const playheadSeconds = positionSeconds.value;
  if (edge === "start") selectRange(playheadSeconds, endSeconds > playheadSeconds ? endSeconds : durationSeconds.value);
  else selectRange(startSeconds < playheadSeconds ? startSeconds : 0, playheadSeconds);
}

/** Selects the listed span before or after the selected one or, with none selected, the playhead. */
export function selectAdjacentSpan(direction: -1 | 1): void {
  const selected = selectedSpan.value?.kind === filter.value.kind ? selectedSpan.value : null;
  const spans = direction > 0 ? listedSpans.value : listedSpans.value.toReversed();
  const next = spans.find((span) =>
    selected
      ? direction * compareListed(span, selected) > 0
      : span.startSeconds >= positionSeconds.value === direction > 0,
  );
  if (next) selectSpan(next);
}
