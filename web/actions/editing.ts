/** The editing commands: each applies a function of the model to the displayed review, and describes it for the history. */
import type { SourceKind, TimeRange } from "../../src/index.ts";
import { formatTime } from "../../src/report/formatting.ts";
import * as edits from "../model/edits.ts";
import { parseIdentity } from "../model/identity.ts";
import { getLabel, getSource, type Review, type ReviewSpan, resolveSource } from "../model/review.ts";
import { commitReview, committedReview, type EditDetails, previewEdit } from "../state/editing.ts";
import { listEnrolledNames } from "../state/library.ts";
import { positionSeconds } from "../state/playback.ts";
import { activeRecording } from "../state/recordings.ts";
import { type SourceReference, selection } from "../state/selection.ts";
import { scrollIntoView } from "../state/view.ts";
import { describeSpan, SOURCE_NOUNS, SPAN_NOUNS } from "../wording.ts";

function getReview(): Review {
  return committedReview.value!;
}

function commit(next: Review, details: EditDetails): void {
  commitReview(activeRecording.value!, next, details);
}

function readIdentity(kind: SourceKind, text: string): edits.Identity {
  return parseIdentity(text, kind, getReview().sources[kind], listEnrolledNames(kind));
}

function describeIdentity(kind: SourceKind, identity: edits.Identity): string {
  if ("sourceId" in identity) return getLabel(getSource(getReview(), { kind, ...identity }));
  return identity.name ?? `a new unknown ${SOURCE_NOUNS[kind]}`;
}

/** Looks the span up again, since `span` may be from a preview, or from before an analysis that replaced it. */
function moveCurrentEdge(review: Review, span: ReviewSpan, edge: edits.Edge, seconds: number): Review {
  const current = review.spans[span.kind].find(({ id }) => id === span.id);
  return current ? edits.moveEdge(review, current, edge, seconds) : review;
}

export function previewEdge(span: ReviewSpan, edge: edits.Edge, seconds: number): void {
  previewEdit.value = (review) => moveCurrentEdge(review, span, edge, seconds);
}

/** @param isNudge True for a key press. Consecutive ones are undone together. */
export function moveEdge(span: ReviewSpan, edge: edits.Edge, seconds: number, isNudge = false): void {
  const description = `Moved the ${edge} of ${describeSpan(getReview(), span)}`;
  const groupKey = isNudge ? `${activeRecording.value!.key} ${span.id} ${edge}` : undefined;
  commit(moveCurrentEdge(getReview(), span, edge, seconds), { description, span, groupKey });
  const moved = getReview().spans[span.kind].find(({ id }) => id === span.id)?.[`${edge}Seconds`];
  if (moved !== undefined) scrollIntoView({ startSeconds: moved, endSeconds: moved });
}

/** @param text A name, a tag, or "unknown". */
export function correctSpan(span: ReviewSpan, text: string): void {
  const identity = readIdentity(span.kind, text);
  const description = `Gave ${describeSpan(getReview(), span)} to ${describeIdentity(span.kind, identity)}`;
  commit(edits.assignSpan(getReview(), span, identity), { description, span });
}

export function correctSource(source: SourceReference, text: string): void {
  const { kind, sourceId } = source;
  const identity = readIdentity(kind, text);
  const next = edits.assignSource(getReview(), kind, sourceId, identity);
  const target = resolveSource(next.sources[kind], sourceId);
  const label = getLabel(getSource(getReview(), source));
  const description =
    target.id === sourceId ? `Renamed ${label} to ${getLabel(target)}` : `Merged ${label} into ${getLabel(target)}`;
  commit(next, { description });
}

export function addSpan(kind: SourceKind, range: TimeRange, text: string): void {
  const identity = readIdentity(kind, text);
  const span = { ...range, kind, id: getReview().nextSpanId } as ReviewSpan;
  const description = `Added a ${SPAN_NOUNS[kind]} of ${describeIdentity(kind, identity)} at ${formatTime(range.startSeconds)}`;
  commit(edits.addSpan(getReview(), kind, range, identity), { description, span });
  selection.value = { span };
}

export function deleteSpan(span: ReviewSpan): void {
  commit(edits.deleteSpan(getReview(), span), { description: `Deleted ${describeSpan(getReview(), span)}`, span });
  selection.value = null;
}

/** Splits at the playhead, and selects the second part. */
export function splitSpan(span: ReviewSpan): void {
  const secondPart = { ...span, id: getReview().nextSpanId };
  const next = edits.splitSpan(getReview(), span, positionSeconds.value);
  commit(next, { description: `Split ${describeSpan(getReview(), span)}`, span });
  selection.value = { span: secondPart };
}

export function joinWithNext(span: ReviewSpan): void {
  const description = `Joined ${describeSpan(getReview(), span)} with the next`;
  commit(edits.joinWithNext(getReview(), span), { description, span });
}
