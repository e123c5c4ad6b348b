/** Adapts a recording's metadata to a part or a conversion of it. */
import type { AudioFormat, AudioMetadata } from "./format.ts";

/** Returns the metadata of the range from `startSeconds` to `endSeconds`, with times from its start. */
export function sliceMetadata(
  metadata: AudioMetadata,
  { sampleRateHz }: AudioFormat,
  startSeconds: number,
  endSeconds: number,
): AudioMetadata {
  const { timeReference, markers = [] } = metadata;
  const isInside = (marker: (typeof markers)[number]) =>
    marker.startSeconds <= endSeconds && (marker.startSeconds >= startSeconds || marker.endSeconds > startSeconds);
  return {
    ...metadata,
    timeReference: timeReference === undefined ? undefined : timeReference + Math.round(startSeconds * sampleRateHz),
    markers: markers.filter(isInside).map((marker) => ({
      ...marker,
      startSeconds: Math.max(0, marker.startSeconds - startSeconds),
      endSeconds: Math.min(endSeconds, marker.endSeconds) - startSeconds,
    })),
  };
}

/** Returns the metadata of audio that is converted from the format `from` to `to`. */
export function adaptMetadata(metadata: AudioMetadata, from: AudioFormat, to: AudioFormat): AudioMetadata {
  const { timeReference } = metadata;
  return {
    ...metadata,
    timeReference: timeReference && Math.round((timeReference * to.sampleRateHz) / from.sampleRateHz),
  };
}
