/** The frame headers of ADTS, the format of bare AAC files (ISO/IEC 13818-7). */
import type { FrameHeader, FrameSyntax } from "./frames.ts";

const RATES_HZ = [96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025, 8_000, 7_350];
const HEADER_BYTES = 7;
const BLOCK_SAMPLES = 1024;

export interface AdtsHeader extends FrameHeader {
  /** With spectral band replication, the decoded rate is twice this. */
  sampleRateHz: number;
  /** The channel count up to 6; 7 means 8 channels, and 0 that the frames declare their layout. */
  channelConfiguration: number;
}

function parseHeader(bytes: Uint8Array, offset: number): AdtsHeader | undefined {
  if (bytes[offset] !== 0xff || (bytes[offset + 1]! & 0xf6) !== 0xf0 || offset + HEADER_BYTES > bytes.length)
    return undefined;
  const sampleRateHz = RATES_HZ[(bytes[offset + 2]! >> 2) & 15];
  const channelConfiguration = ((bytes[offset + 2]! & 1) << 2) | (bytes[offset + 3]! >> 6);
  const byteCount = ((bytes[offset + 3]! & 3) << 11) | (bytes[offset + 4]! << 3) | (bytes[offset + 5]! >> 5);
  if (!sampleRateHz || byteCount <= HEADER_BYTES) return undefined;
  const seconds = (((bytes[offset + 6]! & 3) + 1) * BLOCK_SAMPLES) / sampleRateHz;
  return { byteCount, seconds, formatKey: sampleRateHz * 8 + channelConfiguration, sampleRateHz, channelConfiguration };
}

export const ADTS_SYNTAX: FrameSyntax<AdtsHeader> = { parseHeader, syncFrames: 4 };
