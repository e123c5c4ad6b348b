import { VoxsceneError } from "../../errors.ts";

/**
 * A track may be this much shorter than its declared duration without counting as truncated, due to rounding and codec
 * padding.
 */
export const LENGTH_TOLERANCE_SECONDS = 0.5;

export function createHeaderError(name: string, kind: string): VoxsceneError {
  return new VoxsceneError(
    "UNDECODABLE_AUDIO",
    `${name} has the ${kind} signature, but its header is truncated or corrupt. Copy or export it again.`,
  );
}

/** `decodeFile` catches this error and falls back to the platform's decoder: ffmpeg, or WebCodecs. */
export function createUnsupportedFormatError(name: string): VoxsceneError {
  return new VoxsceneError(
    "FFMPEG_NEEDED",
    `${name} is not uncompressed WAV or AIFF, FLAC, MP3, Ogg, Opus or AMR; other formats require ffmpeg. Install ffmpeg, or convert it to WAV.`,
  );
}

export function createCorruptionError(name: string, position: number, cause?: unknown): VoxsceneError {
  const message = `${name} is corrupt near byte ${position}, and cannot be decoded. Copy or export it again.`;
  return new VoxsceneError("UNDECODABLE_AUDIO", message, { cause });
}

export function createNoAudioTrackError(name: string): VoxsceneError {
  return new VoxsceneError("NO_AUDIO", `${name} has no audio track. Use a file that has one.`);
}
