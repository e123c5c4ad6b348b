/** Conversion between results and reviews. A result that is converted to a review and back is unchanged. */
import type { SourceKind } from "../../src/library/source.ts";
import { uniteRanges } from "../../src/result/ranges.ts";
import { type AnalysisResult, completeResult } from "../../src/result/result.ts";
import { applyAnalysis, toReviewAnalysis } from "./reanalysis.ts";
import {
  getLabel,
  getSource,
  isPinned,
  listCorrectedFields,
  type Review,
  type ReviewSource,
  type ReviewSpan,
  toRange,
  withTranscript,
} from "./review.ts";

/**
 * @param isEnrolled Whether later analyses can find a name. If they cannot, as for a result that another library made,
 * the name is kept as if a user had given it.
 */
export function createReview(result: AnalysisResult, isEnrolled = (_kind: SourceKind, _name: string) => true): Review {
  const empty: Review = {
    analysis: toReviewAnalysis(result),
    sources: { speaker: [], noise: [] },
    spans: { speaker: [], noise: [] },
    editedRanges: [],
    nextSpanId: 0,
  };
  const review = applyAnalysis(empty, result);
  const markNames = (kind: SourceKind) =>
    review.sources[kind].map(
      (source): ReviewSource => ({ ...source, isNamedByUser: source.name !== null && !isEnrolled(kind, source.name) }),
    );
  return {
    ...review,
    sources: { speaker: markNames("speaker"), noise: markNames("noise") },
    editedRanges: uniteRanges(review.spans.speaker.filter(isPinned)),
  };
}

export function toResultSpan(review: Review, span: ReviewSpan): AnalysisResult["turns"][number] {
  const source = getSource(review, span);
  const corrected = [...listCorrectedFields(source, span)];
  return {
    ...toRange(span),
    name: source.name,
    label: getLabel(source),
    ...(span.snrDb !== undefined && { snrDb: span.snrDb }),
    candidates: span.candidates,
    ...(corrected.length > 0 && { corrected }),
  };
}

export function toResult(review: Review): AnalysisResult {
  const convertSpans = (kind: SourceKind) => review.spans[kind].map((span) => toResultSpan(review, span));
  return completeResult({ ...review.analysis, backgrounds: convertSpans("noise"), turns: convertSpans("speaker") });
}

/** Faster than `toResult`, for callers that do not read the turns' text. */
export function toResultWithoutTranscript(review: Review): AnalysisResult {
  return toResult(withTranscript(review, undefined));
}
