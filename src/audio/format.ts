/** Types and limits of audio at its native sample rate. */
import { VoxsceneError } from "../errors.ts";

/** `[channel][sample]`, all of one length, full scale being −1 to 1. */
export type Block = Float32Array[];

/** Decoded audio: an array for each channel, all of one length, with full scale at 1. */
export interface Pcm {
  channels: Float32Array[];
  sampleRateHz: number;
}

export interface AudioFormat {
  readonly sampleRateHz: number;
  readonly channelCount: number;
  /** The bit depth that preserves the recording's precision: 16- or 24-bit integers, or 32-bit floats. */
  readonly bitDepth: 16 | 24 | 32;
}

/** Returns the spacing of sample values at the format's bit depth; 0 for floats. */
export function getQuantizationStep({ bitDepth }: AudioFormat): number {
  return bitDepth === 32 ? 0 : 2 ** (1 - bitDepth);
}

/** A cue point, or a region if it ends after its start. */
export interface Marker {
  startSeconds: number;
  endSeconds: number;
  label: string;
  note?: string;
}

/** A text tag, under its Vorbis comment name, such as `TITLE`. A name may repeat. */
export type TagField = [name: string, value: string];

/** The descriptive metadata of a recording. */
export interface AudioTags {
  fields?: TagField[] | undefined;
  markers?: Marker[] | undefined;
  /** The start of a `bext` chunk: description, originator, date and time. */
  broadcastHeader?: Uint8Array | undefined;
}

/** Properties of a recording that its separated files keep. */
export interface AudioMetadata extends AudioTags {
  /** The channels' loudspeaker positions, as in WAVE_FORMAT_EXTENSIBLE. */
  channelMask?: number | undefined;
  /** Broadcast WAV's time reference: the position of the first sample, in samples since midnight. */
  timeReference?: number | undefined;
}

/** FLAC's implied channel masks for 1 to 8 channels (RFC 9639). The Ogg decoders output the same order. */
const DEFAULT_CHANNEL_MASKS = [0x4, 0x3, 0x7, 0x33, 0x607, 0x60f, 0x70f, 0x63f];

/** Returns 0, which assigns no positions, for more than 8 channels. */
export function getDefaultChannelMask(channelCount: number): number {
  return DEFAULT_CHANNEL_MASKS[channelCount - 1] ?? 0;
}

export const MIN_RATE_HZ = 4_000;
export const MAX_RATE_HZ = 768_000;
export const MAX_CHANNELS = 64;

export function checkLayout(name: string, sampleRateHz: number, channelCount: number): void {
  if (!(Number.isInteger(sampleRateHz) && sampleRateHz >= MIN_RATE_HZ && sampleRateHz <= MAX_RATE_HZ)) {
    throw new VoxsceneError(
      "INVALID_INPUT",
      `${name} has a sample rate of ${sampleRateHz} Hz; it must be an integer from ${MIN_RATE_HZ} to ${MAX_RATE_HZ}. Check the rate, or resample it.`,
    );
  }
  if (!(Number.isInteger(channelCount) && channelCount >= 1 && channelCount <= MAX_CHANNELS)) {
    throw new VoxsceneError(
      "INVALID_INPUT",
      `${name} has ${channelCount} channels; it must have 1 to ${MAX_CHANNELS}. Export only the required channels.`,
    );
  }
}
