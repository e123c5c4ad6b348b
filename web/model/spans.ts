/** Operations that keep a list of spans valid: disjoint turns for each speaker, and backgrounds without gaps. */
import { argmax } from "../../src/compute/lists.ts";
import { groupSelfOverlaps } from "../../src/result/overlap.ts";
import { getDuration, subtractRanges, type TimeRange } from "../../src/result/ranges.ts";
import { type ReviewSpan, toRange, withCorrected } from "./review.ts";

/** Returns one span that covers `members`, with the source and scores of the longest, and every correction mark. */
export function uniteSpans(members: readonly ReviewSpan[]): ReviewSpan {
  const longest = members[argmax(members.map(getDuration))]!;
  return {
    ...withCorrected(longest, ...members.flatMap(({ corrected }) => corrected)),
    startSeconds: Math.min(...members.map(({ startSeconds }) => startSeconds)),
    endSeconds: Math.max(...members.map(({ endSeconds }) => endSeconds)),
  };
}

/** Unites the turns of each speaker that overlap. Other turns keep their object identity. */
export function mergeSelfOverlaps(turns: readonly ReviewSpan[]): ReviewSpan[] {
  const labelled = turns.map((turn) => ({ ...toRange(turn), label: String(turn.sourceId), turn }));
  return groupSelfOverlaps(labelled).map(({ members, longest }) =>
    members.length === 1 ? longest.turn : uniteSpans(members.map(({ turn }) => turn)),
  );
}

export function isOverlapping(first: TimeRange, second: TimeRange): boolean {
  return first.startSeconds < second.endSeconds && second.startSeconds < first.endSeconds;
}

/** Returns the parts of `span` outside `excluded`. The first keeps its ID, and `createId` supplies the others. */
export function cutSpan(span: ReviewSpan, excluded: readonly TimeRange[], createId: () => number): ReviewSpan[] {
  const overlapping = excluded.filter((range) => isOverlapping(range, span));
  if (overlapping.length === 0) return [span];
  return subtractRanges([span], overlapping).map((range, index) => ({
    ...span,
    ...range,
    id: index === 0 ? span.id : createId(),
  }));
}
