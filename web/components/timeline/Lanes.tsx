import { computed } from "@preact/signals";
import { DAMAGE_COLOUR, MUSIC_COLOUR } from "../../../src/report/drawing.ts";
import { formatTime } from "../../../src/report/formatting.ts";
import { computeCoveredSeconds, type TimeRange } from "../../../src/result/ranges.ts";
import { moveEdge, previewEdge } from "../../actions/editing.ts";
import { type Edge, findNeighbours } from "../../model/edits.ts";
import { getLabel, getSource, listCorrectedFields, type ReviewSource, type ReviewSpan } from "../../model/review.ts";
import { previewEdit, review } from "../../state/editing.ts";
import { filteredSpans, isFiltered } from "../../state/filter.ts";
import { selectedSource, selectedSpan, selection, selectSpan } from "../../state/selection.ts";
import { durationSeconds, toViewFraction } from "../../state/view.ts";
import { SPAN_NOUNS } from "../../wording.ts";
import { getColour, getFillClass, Swatch } from "../swatches.tsx";
import { clientXToSeconds, getVisibleFraction, toCssLeft, toCssPosition, trackDrag } from "./geometry.ts";
import { NarrowSpans } from "./NarrowSpans.tsx";

const NUDGE_SECONDS: Record<string, number> = { ArrowLeft: -0.05, ArrowRight: 0.05, PageDown: -0.5, PageUp: 0.5 };
const MIN_BLOCK_PIXELS = 6;
/** The width that a block needs for the correction mark, and for each character of its label, up to a maximum. */
const MARK_PIXELS = 20;
const CHARACTER_PIXELS = 8;
const MAX_LABEL_PIXELS = 120;

/** `null` without a filter. */
const followedIds = computed(() => (isFiltered.value ? new Set(filteredSpans.value.map(({ id }) => id)) : null));

function Handle({ span, edge }: { span: ReviewSpan; edge: Edge }) {
  const seconds = span[`${edge}Seconds`];
  if (span.kind === "noise" && !findNeighbours(review.value!, span)[edge === "start" ? "previous" : "next"])
    return null;
  const startDrag = (down: PointerEvent) => {
    const track = (down.currentTarget as Element).parentElement!;
    const grabOffset = seconds - clientXToSeconds(down.clientX, track);
    const toSeconds = (clientX: number) => clientXToSeconds(clientX, track) + grabOffset;
    trackDrag(down, {
      onMove: (clientX) => previewEdge(span, edge, toSeconds(clientX)),
      onEnd(outcome, clientX) {
        previewEdit.value = null;
        if (outcome === "dropped") moveEdge(span, edge, toSeconds(clientX));
      },
    });
  };
  const nudgeEdge = (event: KeyboardEvent) => {
    if (!(event.key in NUDGE_SECONDS)) return;
    event.preventDefault();
    moveEdge(span, edge, seconds + NUDGE_SECONDS[event.key]!, true);
  };
  // Outside the view it stays mounted, so that it keeps the focus.
  const isInView = toViewFraction(seconds) >= 0 && toViewFraction(seconds) <= 1;
  return (
    <div
      class={isInView ? `handle ${edge}` : "visually-hidden"}
      role="slider"
      tabIndex={0}
      aria-label={`${edge === "start" ? "Start" : "End"} of the ${SPAN_NOUNS[span.kind]}`}
      aria-valuemin={0}
      aria-valuemax={durationSeconds.value}
      aria-valuenow={seconds}
      aria-valuetext={formatTime(seconds, 2)}
      style={{ left: isInView ? toCssLeft(seconds) : 0 }}
      onPointerDown={startDrag}
      onKeyDown={nudgeEdge}
    />
  );
}

interface BlockProps {
  span: ReviewSpan;
  source: ReviewSource;
  trackWidth: number;
  isSelected: boolean;
  isDimmed: boolean;
}

/** It reads signals, so it renders again only when they or its props change. */
function Block({ span, source, trackWidth, isSelected, isDimmed }: BlockProps) {
  const pixels = isDimmed ? 0 : getVisibleFraction(span) * trackWidth;
  const label = getLabel(source);
  const hasMark = listCorrectedFields(source, span).length > 0 && pixels >= MARK_PIXELS;
  const labelPixels = Math.min(MAX_LABEL_PIXELS, CHARACTER_PIXELS * (label.length + 1)) + (hasMark ? MARK_PIXELS : 0);
  const description = `${label}, from ${formatTime(span.startSeconds)}`;
  return (
    <button
      type="button"
      tabIndex={-1}
      class={`block ${getFillClass(source)}${isDimmed ? " dimmed" : ""}`}
      aria-label={description}
      title={description}
      aria-current={isSelected}
      style={{ ...toCssPosition(span), "--colour": getColour(span.kind, source) }}
      onClick={() => selectSpan(span)}
    >
      {hasMark && <span class="mark">✎</span>}
      {pixels >= labelPixels && <span class="truncated">{label}</span>}
    </button>
  );
}

/** Blocks are not tab stops, since there may be thousands; `SpanList` provides keyboard access. */
function Track({ spans, width }: { spans: readonly ReviewSpan[]; width: number }) {
  const selected = spans.find((span) => span === selectedSpan.value);
  const isDimmed = (span: ReviewSpan) => span.kind === "speaker" && followedIds.value?.has(span.id) === false;
  const { wide = [], narrow } = Object.groupBy(
    spans.filter((span) => getVisibleFraction(span) > 0),
    (span) => (span === selected || getVisibleFraction(span) * width >= MIN_BLOCK_PIXELS ? "wide" : "narrow"),
  );
  const colour = narrow && getColour(narrow[0]!.kind, getSource(review.value!, narrow[0]!));
  return (
    <div class="track lane">
      {colour && <NarrowSpans spans={narrow} trackWidth={width} colour={colour} isDimmed={isDimmed} />}
      {wide.map((span) => (
        <Block
          key={span.id}
          span={span}
          source={getSource(review.value!, span)}
          trackWidth={width}
          isSelected={span === selected}
          isDimmed={isDimmed(span)}
        />
      ))}
      {selected && <Handle key="start" span={selected} edge="start" />}
      {selected && <Handle key="end" span={selected} edge="end" />}
    </div>
  );
}

/** Read-only, and absent if `ranges` is empty. */
function RangeLane({
  title,
  ranges = [],
  colour,
}: {
  title: string;
  ranges: readonly TimeRange[] | undefined;
  colour: string;
}) {
  if (ranges.length === 0) return null;
  return (
    <div class="strip">
      <div class="heading hint">{title}</div>
      <div class="track ranges">
        {ranges
          .filter((range) => getVisibleFraction(range) > 0)
          .map((range) => (
            <span
              key={range.startSeconds}
              role="img"
              title={`${title}, ${formatTime(range.startSeconds)} to ${formatTime(range.endSeconds)}`}
              style={{ ...toCssPosition(range), background: colour }}
            />
          ))}
      </div>
    </div>
  );
}

function SpeakerLane({ source, turns, width }: { source: ReviewSource; turns: readonly ReviewSpan[]; width: number }) {
  const isSelected = selectedSource.value?.kind === "speaker" && selectedSource.value.sourceId === source.id;
  return (
    <div class="strip">
      <button
        type="button"
        class="heading"
        title={`${getLabel(source)}: select the whole voice`}
        aria-current={isSelected}
        onClick={() => (selection.value = { source: { kind: "speaker", sourceId: source.id } })}
      >
        <Swatch kind="speaker" source={source} />
        <span class="name">{getLabel(source)}</span>
        <span class="figure wide-only">{formatTime(computeCoveredSeconds(turns), 0)}</span>
      </button>
      <Track spans={turns} width={width} />
    </div>
  );
}

export function Lanes({ width }: { width: number }) {
  if (!review.value) return null;
  const { sources, spans, analysis } = review.value;
  const lanes = Map.groupBy(spans.speaker, ({ sourceId }) => sourceId);
  return (
    <>
      {sources.speaker
        .filter(({ id }) => lanes.has(id))
        .map((source) => (
          <SpeakerLane key={source.id} source={source} turns={lanes.get(source.id)!} width={width} />
        ))}
      <RangeLane title="Music" ranges={analysis.music} colour={MUSIC_COLOUR} />
      <RangeLane title="Damage" ranges={analysis.input.damaged} colour={DAMAGE_COLOUR} />
      <div class="strip">
        <div class="heading hint">Background</div>
        <Track spans={spans.noise} width={width} />
      </div>
    </>
  );
}
