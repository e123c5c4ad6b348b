/**
 * A user's edits, as pure functions of a review. Each keeps the review valid, marks the fields that it sets, and
 * changes no turn of a speaker that it does not name.
 */
import type { SourceKind } from "../../src/library/source.ts";
import { formatTime } from "../../src/report/formatting.ts";
import { getDuration, type TimeRange, uniteRanges } from "../../src/result/ranges.ts";
import {
  CORRECTED_FIELDS,
  createSource,
  createTag,
  findNamedSource,
  listSourceSpans,
  type Review,
  type ReviewSpan,
  withCorrected,
  withSources,
  withSpans,
} from "./review.ts";
import { cutSpan, isOverlapping, mergeSelfOverlaps, uniteSpans } from "./spans.ts";

export type Edge = "start" | "end";

/** An existing source, or the source that has a name. The name `null` means a new unknown source. */
export type Identity = { sourceId: number } | { name: string | null };

export const MIN_SPAN_SECONDS = 0.05;

/** An edit that does not apply to the review. Its message is for the user. */
export class EditError extends Error {}

function roundToMilliseconds(seconds: number): number {
  return Number(seconds.toFixed(3));
}

/** The part of the recording that was analysed. */
function getExtent({ analysis: { input } }: Review): TimeRange {
  return input.range ?? { startSeconds: 0, endSeconds: input.durationSeconds };
}

/** Replaces `removed` with `added`. For turns, it records their ranges and unites overlaps within a speaker. */
function replaceSpans(review: Review, kind: SourceKind, removed: readonly ReviewSpan[], added: readonly ReviewSpan[]) {
  const removedIds = new Set(removed.map(({ id }) => id));
  const spans = [...review.spans[kind].filter(({ id }) => !removedIds.has(id)), ...added];
  const next = { ...review, nextSpanId: Math.max(review.nextSpanId, ...added.map(({ id }) => id + 1)) };
  if (kind === "noise") return withSpans(next, kind, spans);
  const turns = mergeSelfOverlaps(spans);
  const previous = new Set(review.spans[kind]);
  const editedRanges = uniteRanges([
    ...review.editedRanges,
    ...removed,
    ...turns.filter((turn) => !previous.has(turn)),
  ]);
  return withSpans({ ...next, editedRanges }, kind, turns);
}

/** Returns the ID of the source of `identity`, and a review that has that source. */
function ensureSource(review: Review, kind: SourceKind, identity: Identity): [Review, sourceId: number] {
  if ("sourceId" in identity) return [review, identity.sourceId];
  const sources = review.sources[kind];
  const existing = identity.name === null ? undefined : findNamedSource(sources, identity.name);
  if (existing) return [review, existing.id];
  return [withSources(review, kind, [...sources, createSource(kind, sources, identity.name)]), sources.length];
}

/** Returns the spans before and after `span` in its lane: among its speaker's turns, or among all backgrounds. */
export function findNeighbours(review: Review, span: ReviewSpan): Record<"previous" | "next", ReviewSpan | undefined> {
  const lane = span.kind === "speaker" ? listSourceSpans(review, span.kind, span.sourceId) : review.spans.noise;
  const index = lane.findIndex(({ id }) => id === span.id);
  return { previous: lane[index - 1], next: lane[index + 1] };
}

function withEdge(span: ReviewSpan, edge: Edge, seconds: number): ReviewSpan {
  return withCorrected({ ...span, [`${edge}Seconds`]: seconds }, edge);
}

/**
 * Moves an edge as near to `seconds` as is valid. A turn's edge passes other speakers' turns, and stops at its own
 * speaker's. Adjacent backgrounds have a common edge, and the ends of the recording are fixed.
 */
export function moveEdge(review: Review, span: ReviewSpan, edge: Edge, seconds: number): Review {
  const { previous, next } = findNeighbours(review, span);
  const [before, after] = edge === "start" ? [previous, span] : [span, next];
  const isShared = span.kind === "noise";
  if (isShared && !(before && after)) return review;
  const movesBefore = isShared || edge === "end";
  const movesAfter = isShared || edge === "start";
  const minSeconds = movesBefore
    ? before!.startSeconds + MIN_SPAN_SECONDS
    : (before?.endSeconds ?? getExtent(review).startSeconds);
  const maxSeconds = movesAfter
    ? after!.endSeconds - MIN_SPAN_SECONDS
    : (after?.startSeconds ?? getExtent(review).endSeconds);
  const time = Math.min(maxSeconds, roundToMilliseconds(Math.min(maxSeconds, Math.max(minSeconds, seconds))));
  if (minSeconds > maxSeconds || time === span[`${edge}Seconds`]) return review;
  const moved = [
    ...(movesBefore ? [withEdge(before!, "end", time)] : []),
    ...(movesAfter ? [withEdge(after!, "start", time)] : []),
  ];
  return replaceSpans(review, span.kind, isShared ? [before!, after!] : [span], moved);
}

/** Gives one span another source. A turn is united with the turns of that speaker that it overlaps. */
export function assignSpan(review: Review, span: ReviewSpan, identity: Identity): Review {
  const [next, sourceId] = ensureSource(review, span.kind, identity);
  if (sourceId === span.sourceId) return review;
  return replaceSpans(next, span.kind, [span], [withCorrected({ ...span, sourceId }, "name")]);
}

/** Adds a turn, which may overlap other speakers' turns, or a background, which replaces those in `range`. */
export function addSpan(review: Review, kind: SourceKind, range: TimeRange, identity: Identity): Review {
  const extent = getExtent(review);
  const startSeconds = Math.max(extent.startSeconds, roundToMilliseconds(range.startSeconds));
  const endSeconds = Math.min(extent.endSeconds, roundToMilliseconds(range.endSeconds));
  if (endSeconds - startSeconds < MIN_SPAN_SECONDS) {
    throw new EditError(`The selection has less than ${MIN_SPAN_SECONDS} s of analysed audio. Select a longer range.`);
  }
  const [next, sourceId] = ensureSource(review, kind, identity);
  let nextId = review.nextSpanId;
  const span: ReviewSpan = {
    ...{ id: nextId++, kind, sourceId, startSeconds, endSeconds },
    ...{ candidates: [], corrected: CORRECTED_FIELDS, origin: null },
  };
  const covered = kind === "noise" ? review.spans.noise.filter((other) => isOverlapping(other, span)) : [];
  const remainders = covered
    .flatMap((other) => cutSpan(other, [span], () => nextId++))
    .map((part) => withCorrected(part, part.endSeconds === startSeconds ? "end" : "start"));
  return replaceSpans(next, kind, covered, [span, ...remainders]);
}

/** Deletes a turn. A background's time goes to the previous background or, for the first, to the next. */
export function deleteSpan(review: Review, span: ReviewSpan): Review {
  if (span.kind === "speaker") return replaceSpans(review, span.kind, [span], []);
  const { previous, next } = findNeighbours(review, span);
  const extended = previous
    ? withEdge(previous, "end", span.endSeconds)
    : next && withEdge(next, "start", span.startSeconds);
  if (!extended) throw new EditError("A recording has at least one background. Give this one another name instead.");
  return replaceSpans(review, span.kind, [span, extended], [extended]);
}

/** The first part keeps the span's ID. Both keep its scores. */
export function splitSpan(review: Review, span: ReviewSpan, seconds: number): Review {
  const time = roundToMilliseconds(seconds);
  const parts = [withEdge(span, "end", time), withEdge({ ...span, id: review.nextSpanId }, "start", time)];
  if (parts.some((part) => getDuration(part) < MIN_SPAN_SECONDS)) {
    const range = `${formatTime(span.startSeconds, 2)} and ${formatTime(span.endSeconds, 2)}`;
    throw new EditError(`The playhead is at ${formatTime(time, 2)}; to split here, move it between ${range}.`);
  }
  return replaceSpans(review, span.kind, [span], parts);
}

/** Extends `span` over the next span of its lane, and over the pause between them. */
export function joinWithNext(review: Review, span: ReviewSpan): Review {
  const { next } = findNeighbours(review, span);
  if (!next) throw new EditError("This is the last span of its lane, so there is none to join it with.");
  const scored = next.sourceId === span.sourceId ? uniteSpans([span, next]) : span;
  return replaceSpans(review, span.kind, [span, next], [withEdge({ ...scored, id: span.id }, "end", next.endSeconds)]);
}

/** Moves every span of `sourceId` to `targetId`, now and in later analyses. */
export function mergeSource(review: Review, kind: SourceKind, sourceId: number, targetId: number): Review {
  if (sourceId === targetId) return review;
  const sources = review.sources[kind];
  const spans = listSourceSpans(review, kind, sourceId);
  return replaceSpans(
    withSources(review, kind, sources.with(sourceId, { ...sources[sourceId]!, mergedInto: targetId })),
    kind,
    spans,
    spans.map((span) => withCorrected({ ...span, sourceId: targetId }, "name")),
  );
}

/**
 * Renames a whole source, which keeps its lane and tag; the name `null` makes it unknown. If `identity` is another
 * source that has spans, it is merged into that one.
 */
export function assignSource(review: Review, kind: SourceKind, sourceId: number, identity: Identity): Review {
  if ("sourceId" in identity) return mergeSource(review, kind, sourceId, identity.sourceId);
  const { name } = identity;
  const sources = review.sources[kind];
  const source = sources[sourceId]!;
  if (name === source.name) return review;
  const tag = source.tag ?? (name === null ? createTag(kind, sources) : null);
  const renamed = withSources(review, kind, sources.with(sourceId, { ...source, name, tag, isNamedByUser: true }));
  const namesake = name === null ? undefined : findNamedSource(sources, name);
  if (!namesake || namesake === source) return renamed;
  const isNamesakeVisible = listSourceSpans(review, kind, namesake.id).length > 0;
  return isNamesakeVisible
    ? mergeSource(review, kind, sourceId, namesake.id)
    : mergeSource(renamed, kind, namesake.id, sourceId);
}
