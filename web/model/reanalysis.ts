/**
 * Applies a new analysis to a review. What a user edited stays as it is, and the rest is replaced. Applying the same
 * analysis again changes nothing.
 */
import { argmax } from "../../src/compute/lists.ts";
import type { SourceKind } from "../../src/library/source.ts";
import { computeIou, getDuration, subtractRanges, uniteRanges } from "../../src/result/ranges.ts";
import type { AnalysisResult } from "../../src/result/result.ts";
import { matchSources } from "./matching.ts";
import {
  isPinned,
  type Review,
  type ReviewSpan,
  resolveSource,
  SOURCE_KINDS,
  toRange,
  withCorrected,
  withSources,
  withSpans,
} from "./review.ts";
import { cutSpan, mergeSelfOverlaps } from "./spans.ts";

/** Two spans match if their intersection over union exceeds this value. */
const MIN_MATCH_IOU = 0.5;
/** A shorter remainder of a new turn, beside an edited range, is a difference in timing and not more speech. */
const MIN_REMAINDER_SECONDS = 0.3;

function listResultSpans(result: AnalysisResult, kind: SourceKind): AnalysisResult["turns"] {
  return kind === "speaker" ? result.turns : result.backgrounds;
}

/** Gives `span` the scores of the new span that matches its origin, and its source too unless a user set that. */
function refreshSpan(span: ReviewSpan, analysed: readonly ReviewSpan[]): ReviewSpan {
  const { origin } = span;
  if (!origin) return span;
  const matches = analysed.filter((other) => computeIou(other, origin) > MIN_MATCH_IOU);
  const match =
    matches.find(({ sourceId }) => sourceId === span.sourceId) ??
    matches[argmax(matches.map((other) => computeIou(other, origin)))];
  if (!match) return span;
  const scored = { ...span, candidates: match.candidates, snrDb: match.snrDb };
  if (span.corrected.includes("name") || span.sourceId === match.sourceId) return scored;
  return withCorrected({ ...scored, sourceId: match.sourceId }, ...match.corrected);
}

/** Returns the parts of the new turns that are outside the edited ranges, or where their speaker had an unedited turn. */
function cutNewTurns(
  review: Review,
  turns: readonly ReviewSpan[],
  pinnedSpans: readonly ReviewSpan[],
  createId: () => number,
) {
  return [...Map.groupBy(turns, ({ sourceId }) => sourceId)].flatMap(([sourceId, lane]) => {
    const unedited = review.spans.speaker.filter((turn) => turn.sourceId === sourceId && !isPinned(turn));
    const excluded = [
      ...subtractRanges(review.editedRanges, unedited),
      ...pinnedSpans.filter((turn) => turn.sourceId === sourceId),
    ];
    return lane.flatMap((turn) =>
      cutSpan(turn, isPinned(turn) ? review.editedRanges : excluded, createId).filter(
        (part) => part === turn || getDuration(part) >= MIN_REMAINDER_SECONDS,
      ),
    );
  });
}

function applySpans(review: Review, kind: SourceKind, result: AnalysisResult): Review {
  const resultSpans = listResultSpans(result, kind);
  const { sources, idsByLabel } = matchSources(review, kind, resultSpans);
  const resolveSpanSource = (span: ReviewSpan): ReviewSpan => {
    const { id, name } = resolveSource(sources, span.sourceId);
    if (id === span.sourceId) return span;
    const isSameName = name !== null && name === sources[span.sourceId]!.name;
    return isSameName ? { ...span, sourceId: id } : withCorrected({ ...span, sourceId: id }, "name");
  };
  let nextSpanId = review.nextSpanId;
  const createId = () => nextSpanId++;
  const analysed = resultSpans.map(({ label, candidates, snrDb, corrected = [], ...span }) =>
    resolveSpanSource({
      ...{ id: createId(), kind, sourceId: idsByLabel.get(label)!, ...toRange(span) },
      ...{ candidates, snrDb, corrected, origin: toRange(span) },
    }),
  );
  // If the analysis has no match for a source that a user named, that source's spans become corrections.
  const foundIds = new Set(analysed.map(({ sourceId }) => sourceId));
  const isOrphan = ({ sourceId }: ReviewSpan) => sources[sourceId]!.isNamedByUser && !foundIds.has(sourceId);
  const previous = review.spans[kind]
    .map(resolveSpanSource)
    .map((span) => (isOrphan(span) ? withCorrected(span, "name") : span));
  const pinnedSpans = previous.filter(isPinned).map((span) => refreshSpan(span, analysed));
  const next = withSources(review, kind, sources);
  if (kind === "noise") {
    const parts = analysed.flatMap((span) => cutSpan(span, pinnedSpans, createId));
    return withSpans({ ...next, nextSpanId }, kind, [...pinnedSpans, ...parts]);
  }
  const editedReview = withSpans(
    { ...next, editedRanges: uniteRanges([...review.editedRanges, ...pinnedSpans]) },
    kind,
    previous,
  );
  const parts = cutNewTurns(editedReview, analysed, pinnedSpans, createId);
  return withSpans({ ...editedReview, nextSpanId }, kind, mergeSelfOverlaps([...pinnedSpans, ...parts]));
}

/** Returns the fields of `result` that a review stores as they are. `files` describes the CLI's output directory. */
export function toReviewAnalysis({
  turns,
  backgrounds,
  speakers,
  files,
  ...analysis
}: AnalysisResult): Review["analysis"] {
  return analysis;
}

/** `result` must be of the same recording and channel as `review`, whose transcript is kept. */
export function applyAnalysis(review: Review, result: AnalysisResult): Review {
  const { transcript } = review.analysis;
  const analysis = { ...toReviewAnalysis(result), ...(transcript && { transcript }) };
  return SOURCE_KINDS.reduce((next, kind) => applySpans(next, kind, result), { ...review, analysis });
}
