/** Selects an encoder by output container. */
import { joinBytes } from "./bytes.ts";
import type { AudioEncoder } from "./encoders/encoder.ts";
import { createFlacEncoder } from "./encoders/flac.ts";
import { createWavEncoder } from "./encoders/wav.ts";
import type { AudioFormat, AudioMetadata, Block } from "./format.ts";

export type { AudioEncoder };
export type AudioContainer = "wav" | "flac";

/** @param sampleCount The total number of samples per channel. Pushed blocks must not be mutated afterwards. */
export function createEncoder(
  container: AudioContainer,
  format: AudioFormat,
  sampleCount: number,
  metadata: AudioMetadata = {},
): AudioEncoder {
  return (container === "flac" ? createFlacEncoder : createWavEncoder)(format, sampleCount, metadata);
}

/** Encodes `channels` to a complete file in memory. */
export function encodeAudio(
  container: AudioContainer,
  channels: Block,
  sampleRateHz: number,
  bitDepth: AudioFormat["bitDepth"] = 16,
): Uint8Array<ArrayBuffer> {
  const encoder = createEncoder(
    container,
    { sampleRateHz, channelCount: channels.length, bitDepth },
    channels[0]!.length,
  );
  return joinBytes([encoder.header, encoder.push(channels), encoder.end()]);
}
