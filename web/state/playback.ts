/** Playback state: the selected track and the playhead. */
import { computed, effect, signal, untracked } from "@preact/signals";
import { getDuration, intersectRanges, type TimeRange, uniteRanges } from "../../src/result/ranges.ts";
import { Playback } from "../audio/player.ts";
import type { Track } from "../audio/separated.ts";
import { filteredSpans, isFiltered } from "./filter.ts";
import { reportError } from "./jobs.ts";
import { activeAudio } from "./recordings.ts";
import { clamp, durationSeconds, scrollIntoView, toViewFraction, view, zoomAround } from "./view.ts";

const MIN_PLAYED_SECONDS = 0.05;

export const track = signal<Track>("original");
export const positionSeconds = signal(0);
const playback = signal<Playback | null>(null);
/** What is played after `playback`. */
let queuedRanges: readonly TimeRange[] = [];
export const isPlaying = computed(() => playback.value !== null);

const isInView = (seconds: number) => toViewFraction(seconds) >= 0 && toViewFraction(seconds) <= 1;

/** Scrolls when the playhead leaves the view, unless the user has already scrolled away from it. */
function followPlayhead(current: Playback): void {
  if (playback.value !== current) return;
  const wasInView = isInView(positionSeconds.value);
  positionSeconds.value = current.positionSeconds;
  if (wasInView) revealPlayhead();
  requestAnimationFrame(() => followPlayhead(current));
}

export function pause(): void {
  if (!playback.value) return;
  positionSeconds.value = playback.value.positionSeconds;
  playback.value.stop();
  playback.value = null;
}

/** Plays `ranges` in turn. Until the audio is ready, it only moves the playhead. */
export function play([range, ...laterRanges]: readonly TimeRange[]): void {
  pause();
  if (!range) return;
  positionSeconds.value = range.startSeconds;
  if (!activeAudio.value) return;
  const current = new Playback(activeAudio.value, track.value, range);
  playback.value = current;
  queuedRanges = laterRanges;
  followPlayhead(current);
  current.ended.then(
    () => {
      if (playback.value !== current) return;
      if (laterRanges[0] && isInView(range.endSeconds)) scrollIntoView(laterRanges[0]);
      play(laterRanges);
    },
    (error) => {
      reportError(error);
      if (playback.value === current) pause();
    },
  );
}

/** Returns what remains from `startSeconds` on: of the filtered spans, or without a filter of the recording. */
function listRemainingRanges(startSeconds: number): TimeRange[] {
  const remainder = [{ startSeconds, endSeconds: durationSeconds.value }];
  const ranges = isFiltered.value ? intersectRanges(uniteRanges(filteredSpans.value), remainder) : remainder;
  return ranges.filter((range) => getDuration(range) > MIN_PLAYED_SECONDS);
}

export function togglePlayback(): void {
  const ranges = listRemainingRanges(positionSeconds.value);
  if (playback.value) pause();
  else play(ranges.length > 0 ? ranges : listRemainingRanges(0));
  revealPlayhead();
}

function revealPlayhead(): void {
  scrollIntoView({ startSeconds: positionSeconds.value, endSeconds: positionSeconds.value });
}

export function seek(seconds: number): void {
  const ranges = playback.value && listRemainingRanges(clamp(seconds, 0, durationSeconds.value));
  if (ranges) play(ranges);
  if (!playback.value) positionSeconds.value = clamp(seconds, 0, durationSeconds.value);
  revealPlayhead();
}

/** Restarts playback at the current position, with the current track and audio. */
function resumePlayback(): void {
  if (playback.value)
    play([{ ...playback.value.range, startSeconds: playback.value.positionSeconds }, ...queuedRanges]);
}

export function switchTrack(next: Track): void {
  track.value = next;
  resumePlayback();
}

/** Zooms around the playhead if it is visible, otherwise around the centre. */
export function zoomBy(factor: number): void {
  zoomAround(
    isInView(positionSeconds.value) ? positionSeconds.value : view.value.startSeconds + getDuration(view.value) / 2,
    factor,
  );
}

effect(() => untracked(activeAudio.value ? resumePlayback : pause));
