/** Selects one of a file's audio tracks, by the same rule on every platform. */
import { VoxsceneError } from "../../errors.ts";
import type { TrackSelection } from "../decoding.ts";
import { createNoAudioTrackError } from "./errors.ts";

/**
 * Returns the 0-based index of the `requested` track, or else of the first that is flagged as default, or else 0.
 * `tracks` is `undefined` for a file with one track.
 * @param defaultFlags One per audio track, in file order.
 * @param requested 1-based.
 */
export function selectTrack(
  name: string,
  defaultFlags: readonly boolean[],
  requested: number | undefined,
): { index: number; tracks: TrackSelection | undefined } {
  const trackCount = defaultFlags.length;
  if (trackCount === 0) throw createNoAudioTrackError(name);
  const defaultTrack = Math.max(0, defaultFlags.indexOf(true)) + 1;
  const track = requested ?? defaultTrack;
  if (track > trackCount) {
    const rule = trackCount === 1 ? "has one audio track" : `has audio tracks 1 to ${trackCount}`;
    throw new VoxsceneError("INVALID_OPTION", `track is ${track}; ${name} ${rule}. Omit it to read the default track.`);
  }
  return { index: track - 1, tracks: trackCount > 1 ? { track, trackCount, defaultTrack } : undefined };
}

/** @throws `INVALID_OPTION` unless `requested` is valid for audio with one track. */
export function checkSingleTrack(name: string, requested: number | undefined): void {
  selectTrack(name, [true], requested);
}
