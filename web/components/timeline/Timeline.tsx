import { useRef } from "preact/hooks";
import { computeTimeTicks } from "../../../src/report/drawing.ts";
import { formatTime } from "../../../src/report/formatting.ts";
import { getDuration } from "../../../src/result/ranges.ts";
import { positionSeconds, seek } from "../../state/playback.ts";
import { selectedRange, selectedSpan, selection, selectRange } from "../../state/selection.ts";
import { durationSeconds, setViewStart, view, zoomAround } from "../../state/view.ts";
import { clientXToSeconds, getVisibleFraction, toCssLeft, toCssPosition, trackDrag, useWidth } from "./geometry.ts";
import { Lanes } from "./Lanes.tsx";
import { SignalPlots } from "./SignalPlots.tsx";

const TICK_PIXELS = 70;
/** The wheel delta that doubles the zoom. */
const DOUBLING_PIXELS = 150;

function Ticks({ width }: { width: number }) {
  const { startSeconds, endSeconds } = view.value;
  const maxTicks = Math.max(1, width / TICK_PIXELS);
  const labelMarginSeconds = getDuration(view.value) / maxTicks / 2;
  return computeTimeTicks(startSeconds, endSeconds - labelMarginSeconds, maxTicks).map(({ seconds, text }) => (
    <span key={seconds} style={{ left: toCssLeft(seconds) }}>
      {text}
    </span>
  ));
}

function Playhead() {
  return <div class="playhead" style={{ left: toCssLeft(positionSeconds.value) }} />;
}

function Highlight() {
  const range = selectedRange.value ?? selectedSpan.value;
  return range && getVisibleFraction(range) > 0 && <div class="highlight" style={toCssPosition(range)} />;
}

function Scrollbar() {
  const seconds = getDuration(view.value);
  return (
    <input
      type="range"
      class="scrollbar"
      aria-label="Scroll the timeline"
      aria-valuetext={formatTime(view.value.startSeconds)}
      disabled={seconds >= durationSeconds.value}
      max={durationSeconds.value - seconds}
      step="any"
      value={view.value.startSeconds}
      style={{ "--fraction": seconds / durationSeconds.value }}
      onInput={(event) => setViewStart(event.currentTarget.valueAsNumber)}
    />
  );
}

function seekOrSelect(down: PointerEvent): void {
  const track = down.currentTarget as Element;
  const anchorSeconds = clientXToSeconds(down.clientX, track);
  trackDrag(down, {
    onMove: (clientX) => selectRange(anchorSeconds, clientXToSeconds(clientX, track)),
    onEnd(outcome) {
      if (outcome !== "clicked") return;
      if (selectedRange.value) selection.value = null;
      seek(anchorSeconds);
    },
  });
}

export function Timeline() {
  const axis = useRef<HTMLDivElement>(null);
  const width = useWidth(axis);
  const onWheel = (event: WheelEvent) => {
    const { deltaX, deltaY } = event;
    const sideways = Math.abs(deltaX) > Math.abs(deltaY) ? deltaX : event.shiftKey ? deltaY : 0;
    if (event.ctrlKey || event.metaKey) {
      zoomAround(clientXToSeconds(event.clientX, axis.current!), 2 ** (-deltaY / DOUBLING_PIXELS));
    } else if (sideways) setViewStart(view.value.startSeconds + (sideways / width) * getDuration(view.value));
    else return;
    event.preventDefault();
  };
  return (
    <div class="timeline" onWheel={onWheel}>
      <div class="strip">
        <div ref={axis} class="track axis" aria-hidden="true" onPointerDown={seekOrSelect}>
          <Ticks width={width} />
        </div>
      </div>
      <div class="strip">
        <div class="heading frequencies" aria-hidden="true">
          <span>8 kHz</span>
          <span>4 kHz</span>
          <span>0</span>
        </div>
        <div class="track plots" onPointerDown={seekOrSelect}>
          <SignalPlots width={width} />
          <Highlight />
        </div>
      </div>
      <Lanes width={width} />
      <div class="overlay">
        <Playhead />
      </div>
      <div class="strip">
        <Scrollbar />
      </div>
    </div>
  );
}
