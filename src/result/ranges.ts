/** Set operations on sorted, disjoint time ranges. */
import { sumBy } from "../compute/lists.ts";

/** A time range, in seconds from the recording's first sample. */
export interface TimeRange {
  startSeconds: number;
  endSeconds: number;
}

/** Returns the union of `ranges`, in any order, after padding each by `marginSeconds` at both ends. */
export function uniteRanges(ranges: readonly TimeRange[], marginSeconds = 0): TimeRange[] {
  const merged: TimeRange[] = [];
  for (const range of ranges.toSorted(compareStarts)) {
    const startSeconds = Math.max(0, range.startSeconds - marginSeconds);
    const endSeconds = range.endSeconds + marginSeconds;
    const last = merged.at(-1);
    if (last && startSeconds <= last.endSeconds) last.endSeconds = Math.max(last.endSeconds, endSeconds);
    else merged.push({ startSeconds, endSeconds });
  }
  return merged;
}

/** Both lists must be sorted and disjoint. The time is linear in their lengths. */
export function intersectRanges(first: readonly TimeRange[], second: readonly TimeRange[]): TimeRange[] {
  const intersection: TimeRange[] = [];
  for (let firstIndex = 0, secondIndex = 0; firstIndex < first.length && secondIndex < second.length;) {
    const [item, other] = [first[firstIndex]!, second[secondIndex]!];
    const startSeconds = Math.max(item.startSeconds, other.startSeconds);
    const endSeconds = Math.min(item.endSeconds, other.endSeconds);
    if (endSeconds > startSeconds) intersection.push({ startSeconds, endSeconds });
    if (item.endSeconds < other.endSeconds) firstIndex++;
    else secondIndex++;
  }
  return intersection;
}

/** Returns the parts of `ranges` that are outside `excluded`. Both may be in any order. */
export function subtractRanges(ranges: readonly TimeRange[], excluded: readonly TimeRange[]): TimeRange[] {
  return intersectRanges(uniteRanges(ranges), complementRanges(uniteRanges(excluded)));
}

/** Returns the complement of `ranges` within [0, ∞). */
export function complementRanges(ranges: readonly TimeRange[]): TimeRange[] {
  return [0, ...ranges.map(({ endSeconds }) => endSeconds)]
    .map((startSeconds, index) => ({
      startSeconds,
      endSeconds: ranges[index]?.startSeconds ?? Number.POSITIVE_INFINITY,
    }))
    .filter((range) => getDuration(range) > 0);
}

/** Returns the duration of the union of `ranges`, in any order, rounded to milliseconds. */
export function computeCoveredSeconds(ranges: readonly TimeRange[]): number {
  return Number(sumBy(uniteRanges(ranges), getDuration).toFixed(3));
}

/** Returns the duration of the intersection of `first` and `second`, in any order, rounded to milliseconds. */
export function computeSharedSeconds(first: readonly TimeRange[], second: readonly TimeRange[]): number {
  return computeCoveredSeconds(intersectRanges(uniteRanges(first), uniteRanges(second)));
}

/** Orders ranges by `startSeconds`. */
export function compareStarts(first: TimeRange, second: TimeRange): number {
  return first.startSeconds - second.startSeconds;
}

export function getDuration({ startSeconds, endSeconds }: TimeRange): number {
  return endSeconds - startSeconds;
}

/** Returns the duration of the intersection or, negated, of the gap. */
export function computeOverlapSeconds(first: TimeRange, second: TimeRange): number {
  return Math.min(first.endSeconds, second.endSeconds) - Math.max(first.startSeconds, second.startSeconds);
}

/** Intersection over union; negative for disjoint ranges. */
export function computeIou(first: TimeRange, second: TimeRange): number {
  const overlapSeconds = computeOverlapSeconds(first, second);
  return overlapSeconds / (getDuration(first) + getDuration(second) - overlapSeconds);
}
