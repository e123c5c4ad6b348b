import { argmax } from "../../../src/compute/lists.ts";
import { getDuration } from "../../../src/result/ranges.ts";
import type { ReviewSpan } from "../../model/review.ts";
import { selectSpan } from "../../state/selection.ts";
import { toViewFraction } from "../../state/view.ts";
import { getVisibleFraction } from "./geometry.ts";

/** A click selects the nearest span within this distance. */
const MAX_CLICK_PIXELS = 6;

interface NarrowSpansProps {
  spans: readonly ReviewSpan[];
  trackWidth: number;
  colour: string;
  isDimmed(span: ReviewSpan): boolean;
}

/** Draws the spans that are too narrow for a block as two paths, since a thousand elements take too long to lay out. */
export function NarrowSpans({ spans, trackWidth, colour, isDimmed }: NarrowSpansProps) {
  const toX = (seconds: number) => Math.max(0, toViewFraction(seconds)) * trackWidth;
  const toRectangle = (span: ReviewSpan) => {
    const width = Math.max(1, getVisibleFraction(span) * trackWidth).toFixed(1);
    return `M${toX(span.startSeconds).toFixed(1)} 0h${width}v1h-${width}z`;
  };
  const selectNearest = ({ clientX, currentTarget }: MouseEvent) => {
    const x = clientX - (currentTarget as Element).getBoundingClientRect().left;
    const distances = spans.map((span) => Math.abs(toX(span.startSeconds + getDuration(span) / 2) - x));
    const index = argmax(distances.map((distance) => -distance));
    if (distances[index]! <= MAX_CLICK_PIXELS) selectSpan(spans[index]!);
  };
  const { dimmed = [], normal = [] } = Object.groupBy(spans, (span) => (isDimmed(span) ? "dimmed" : "normal"));
  return (
    <svg
      class="narrow-spans"
      aria-hidden="true"
      viewBox={`0 0 ${trackWidth} 1`}
      preserveAspectRatio="none"
      fill={colour}
      onClick={selectNearest}
    >
      <path d={normal.map(toRectangle).join("")} />
      <path d={dimmed.map(toRectangle).join("")} opacity={0.25} />
    </svg>
  );
}
