import { computed } from "@preact/signals";
import { analysisOptions } from "../../src/engines/options.ts";
import { formatTime } from "../../src/report/formatting.ts";
import { activeSettings, changeSettings } from "../actions/analysis.ts";
import { isPlaying, positionSeconds, switchTrack, togglePlayback, track, zoomBy } from "../state/playback.ts";
import { activeAudio } from "../state/recordings.ts";
import { selectAdjacentSpan } from "../state/selection.ts";
import { durationSeconds, zoomToFit } from "../state/view.ts";
import { Choice, IconButton, Slider } from "./controls.tsx";

const TRACKS = [
  ["original", "Original"],
  ["speech", "Speech"],
  ["noise", "Noise"],
] as const;
const { minValue, maxValue } = analysisOptions.shape.strength.unwrap();
const clock = computed(() => formatTime(positionSeconds.value));

export function Transport() {
  return (
    <div class="transport">
      <div class="group">
        <IconButton icon="previous" label="Previous turn" onClick={() => selectAdjacentSpan(-1)} />
        <IconButton
          icon={isPlaying.value ? "pause" : "play"}
          label={isPlaying.value ? "Pause" : "Play"}
          class="primary play"
          disabled={!activeAudio.value}
          onClick={togglePlayback}
        />
        <IconButton icon="next" label="Next turn" onClick={() => selectAdjacentSpan(1)} />
        <span class="clock figure">
          <strong role="timer">{clock}</strong>
          <span class="wide-only"> / {formatTime(durationSeconds.value)}</span>
        </span>
      </div>
      <Choice label="Listen to" options={TRACKS} value={track.value} onChange={switchTrack} />
      <Slider
        label="Strength"
        hint="How hard noise is removed from the speech: 0 not at all, 1 most faithfully"
        range={{ min: minValue!, max: maxValue!, step: 0.1 }}
        value={activeSettings.value.strength}
        format={(strength) => strength.toFixed(1)}
        onChange={(strength) => changeSettings({ strength })}
      />
      <div class="group tools">
        <IconButton icon="zoomOut" label="Zoom out" onClick={() => zoomBy(0.5)} />
        <IconButton icon="zoomIn" label="Zoom in" onClick={() => zoomBy(2)} />
        <IconButton icon="fit" label="Show the whole recording" onClick={zoomToFit} />
      </div>
    </div>
  );
}
