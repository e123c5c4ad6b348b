/** The confidence of a span's name, and the rule that selects spans for a second look. */
import { getConfidence } from "../../src/report/entries.ts";
import { getDuration } from "../../src/result/ranges.ts";
import { toResultSpan } from "./conversion.ts";
import { getSource, isPinned, type Review, type ReviewSpan } from "./review.ts";

const MIN_CERTAIN_SCORE = 0.9;
const MIN_PLAUSIBLE_SCORE = 0.2;
const MIN_RELIABLE_SECONDS = 1;

export const DOUBT_RULE =
  "A name under 90%, an unknown with a candidate of 20% or more, or under 1 s; not yet corrected";

/** `null` if the span has no name, or a user set it. */
export function getSpanConfidence(review: Review, span: ReviewSpan): number | null {
  return getConfidence(toResultSpan(review, span));
}

export function isDoubtful(review: Review, span: ReviewSpan): boolean {
  if (isPinned(span)) return false;
  if (getDuration(span) < MIN_RELIABLE_SECONDS) return true;
  if (getSource(review, span).name === null) return (span.candidates[0]?.score ?? 0) >= MIN_PLAUSIBLE_SCORE;
  return (getSpanConfidence(review, span) ?? 1) < MIN_CERTAIN_SCORE;
}
