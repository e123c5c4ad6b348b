/** Conversion between times and timeline coordinates. */
import { useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { getDuration, type TimeRange } from "../../../src/result/ranges.ts";
import { clamp, toViewFraction, view } from "../../state/view.ts";

/** Maximum pointer movement that still counts as a click. */
const CLICK_PIXELS = 3;

export function toCssLeft(seconds: number): string {
  return `${100 * toViewFraction(seconds)}%`;
}

/** Returns the fraction of the view that a range covers, 0 to 1. */
export function getVisibleFraction({ startSeconds, endSeconds }: TimeRange): number {
  return clamp(toViewFraction(endSeconds), 0, 1) - clamp(toViewFraction(startSeconds), 0, 1);
}

/** Returns the CSS position of `range` on a track, clipped to the view. */
export function toCssPosition(range: TimeRange): { left: string; width: string } {
  const left = toCssLeft(Math.max(range.startSeconds, view.value.startSeconds));
  return { left, width: `${100 * getVisibleFraction(range)}%` };
}

export function clientXToSeconds(clientX: number, track: Element): number {
  const { left, width } = track.getBoundingClientRect();
  return view.value.startSeconds + clamp((clientX - left) / width, 0, 1) * getDuration(view.value);
}

interface DragHandlers {
  onMove(clientX: number): void;
  onEnd?(outcome: "clicked" | "dropped" | "cancelled", clientX: number): void;
}

/** Tracks the pointer of the `down` event across the whole window, until it is released or cancelled. */
export function trackDrag(down: PointerEvent, { onMove, onEnd }: DragHandlers): void {
  if (down.button !== 0) return;
  const controller = new AbortController();
  const options = { signal: controller.signal };
  let hasMoved = false;
  const handleMove = ({ clientX }: PointerEvent) => {
    hasMoved ||= Math.abs(clientX - down.clientX) > CLICK_PIXELS;
    if (hasMoved) onMove(clientX);
  };
  const handleEnd = ({ type, clientX }: PointerEvent) => {
    controller.abort();
    onEnd?.(type === "pointercancel" ? "cancelled" : hasMoved ? "dropped" : "clicked", clientX);
  };
  addEventListener("pointermove", handleMove, options);
  addEventListener("pointerup", handleEnd, options);
  addEventListener("pointercancel", handleEnd, options);
}

/** An element's width in CSS pixels. */
export function useWidth(element: RefObject<HTMLElement | null>): number {
  const width = useSignal(1);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => (width.value = Math.max(1, Math.round(entry!.contentRect.width))));
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
  return width.value;
}
