import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { formatDecibels, formatScore, formatTime } from "../../../src/report/formatting.ts";
import { SCORE_DESCRIPTIONS } from "../../../src/report/summary.ts";
import { getDuration } from "../../../src/result/ranges.ts";
import { getSpanConfidence } from "../../model/doubt.ts";
import { getLabel, getSource, listCorrectedFields, type ReviewSpan } from "../../model/review.ts";
import { committedReview } from "../../state/editing.ts";
import { filter, isFiltered, listedSpans, type SortKey, sortOrder, toggleSort } from "../../state/filter.ts";
import { selectedSpan, selectSpan } from "../../state/selection.ts";
import { clamp } from "../../state/view.ts";
import { Swatch } from "../swatches.tsx";

/** Rows have a fixed height, so that the list can be virtualised. */
const ROW_PIXELS = 32;
const RENDERED_ROWS = 48;
const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -1e9, End: 1e9 };

function Row({ span, index, isSelected }: { span: ReviewSpan; index: number; isSelected: boolean }) {
  const review = committedReview.value!;
  const source = getSource(review, span);
  const confidence = getSpanConfidence(review, span);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list takes the focus and keys
    <div
      id={`row-${index}`}
      class="list-row"
      role="option"
      aria-selected={isSelected}
      aria-posinset={index + 1}
      aria-setsize={listedSpans.value.length}
      style={{ top: `${index * ROW_PIXELS}px` }}
      onClick={() => selectSpan(span)}
    >
      <span class="figure">{formatTime(span.startSeconds)}</span>
      <span class="row">
        <Swatch kind={span.kind} source={source} />
        <span class="truncated" title={getLabel(source)}>
          {getLabel(source)}
        </span>
        {listCorrectedFields(source, span).length > 0 && (
          <span class="mark" role="img" aria-label="corrected" title="Corrected">
            ✎
          </span>
        )}
      </span>
      <span class="figure wide-only">{getDuration(span).toFixed(1)} s</span>
      <span class="figure">
        {source.name === null ? "unknown" : confidence === null ? "–" : formatScore(confidence)}
      </span>
      <span class="figure">{span.snrDb !== undefined && formatDecibels(span.snrDb)}</span>
    </div>
  );
}

function Rows({ rows, label }: { rows: readonly ReviewSpan[]; label: string }) {
  const listElement = useRef<HTMLDivElement>(null);
  const firstVisibleIndex = useSignal(0);
  const selectedId = selectedSpan.value?.id;
  const activeIndex = rows.findIndex(({ id }) => id === selectedId);
  useEffect(() => {
    const { scrollTop, clientHeight } = listElement.current!;
    if (activeIndex < 0) return;
    listElement.current!.scrollTop = clamp(
      scrollTop,
      (activeIndex + 1) * ROW_PIXELS - clientHeight,
      activeIndex * ROW_PIXELS,
    );
  }, [activeIndex]);
  const moveSelection = (event: KeyboardEvent) => {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    selectSpan(rows[clamp(activeIndex + STEPS[event.key]!, 0, rows.length - 1)]!);
  };
  const firstIndex = Math.max(0, firstVisibleIndex.value - RENDERED_ROWS / 4);
  const isRendered = (index: number) =>
    index === activeIndex || (index >= firstIndex && index < firstIndex + RENDERED_ROWS);
  return (
    <div
      ref={listElement}
      class="list-rows"
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={activeIndex < 0 ? undefined : `row-${activeIndex}`}
      style={{ "--row": `${ROW_PIXELS}px`, "--rows": rows.length }}
      onScroll={(event) => (firstVisibleIndex.value = Math.floor(event.currentTarget.scrollTop / ROW_PIXELS))}
      onKeyDown={moveSelection}
    >
      {rows.flatMap((span, index) =>
        isRendered(index) ? <Row key={span.id} span={span} index={index} isSelected={index === activeIndex} /> : [],
      )}
    </div>
  );
}

function SortButton({ sortKey, title }: { sortKey: SortKey; title: string }) {
  const { key, direction } = sortOrder.value;
  const isActive = key === sortKey;
  return (
    <button
      type="button"
      class={sortKey === "duration" ? "wide-only" : undefined}
      aria-label={`Sort by ${title}${isActive ? `, now ${direction > 0 ? "ascending" : "descending"}` : ""}`}
      onClick={() => toggleSort(sortKey)}
    >
      {title}
      {isActive && (direction > 0 ? " ↑" : " ↓")}
    </button>
  );
}

export function SpanList() {
  const areTurns = filter.value.kind === "speaker";
  const rows = listedSpans.value;
  return (
    <>
      <div class="list-row list-head">
        <SortButton sortKey="start" title="Start" />
        <SortButton sortKey="source" title={areTurns ? "Voice" : "Place"} />
        <SortButton sortKey="duration" title="Length" />
        <SortButton sortKey="confidence" title={SCORE_DESCRIPTIONS[committedReview.value!.analysis.engine].title} />
        {areTurns && <SortButton sortKey="snr" title="SNR" />}
      </div>
      {rows.length > 0 ? (
        <Rows rows={rows} label={areTurns ? "Turns" : "Backgrounds"} />
      ) : (
        <p class="hint empty">{isFiltered.value ? "Nothing matches the filter." : "No speech was found."}</p>
      )}
    </>
  );
}
