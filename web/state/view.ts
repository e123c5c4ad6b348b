/** The time range that the timeline displays. */
import { computed, signal } from "@preact/signals";
import { getDuration, type TimeRange } from "../../src/result/ranges.ts";
import { committedReview } from "./editing.ts";

const MIN_VIEW_SECONDS = 1;

export const durationSeconds = computed(() => committedReview.value?.analysis.input.durationSeconds ?? 0);
const zoomed = signal<TimeRange | null>(null);
export const view = computed(() => zoomed.value ?? { startSeconds: 0, endSeconds: durationSeconds.value });

export function clamp(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value));
}

/** Returns the position of `seconds` in the view: 0 at the left edge, 1 at the right. */
export function toViewFraction(seconds: number): number {
  return (seconds - view.value.startSeconds) / getDuration(view.value);
}

export function setViewStart(requestedStart: number, seconds = getDuration(view.value)): void {
  const startSeconds = clamp(requestedStart, 0, durationSeconds.value - seconds);
  zoomed.value = seconds < durationSeconds.value ? { startSeconds, endSeconds: startSeconds + seconds } : null;
}

export function zoomToFit(): void {
  zoomed.value = null;
}

/** Zooms by `factor`, with `anchorSeconds` at a fixed screen position. */
export function zoomAround(anchorSeconds: number, factor: number): void {
  const seconds = Math.max(MIN_VIEW_SECONDS, getDuration(view.value) / factor);
  setViewStart(anchorSeconds - toViewFraction(anchorSeconds) * seconds, seconds);
}

/** If the range is not fully visible, scrolls so that it starts near the left edge. */
export function scrollIntoView({ startSeconds, endSeconds }: TimeRange): void {
  if (toViewFraction(startSeconds) < 0 || toViewFraction(endSeconds) > 1)
    setViewStart(startSeconds - getDuration(view.value) / 20);
}
