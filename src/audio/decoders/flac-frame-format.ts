/** The sample rate, channel count and bit depth in the header of a FLAC frame (RFC 9639, section 9.1). */

export interface FrameFormat {
  sampleRateHz: number;
  channelCount: number;
  bits: number;
}

/** A frame header codes these rates by their 1-based index; code 0 refers to STREAMINFO. */
export const CODED_RATES_HZ = [88_200, 176_400, 192_000, 8_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000];
/** Indexed by code. Code 0 refers to STREAMINFO, and code 3 is reserved. */
const CODED_BITS = [0, 8, 12, 0, 16, 20, 24, 32];

/** Reads the rate of codes 12 to 14, which follows the frame number and any explicit frame length. */
function readExplicitRate(bytes: Uint8Array, offset: number, rateCode: number): number {
  const sizeCode = bytes[offset + 2]! >> 4;
  const numberBytes = Math.max(1, Math.clz32(~(bytes[offset + 4]! << 24)));
  const start = offset + 4 + numberBytes + (sizeCode === 6 || sizeCode === 7 ? sizeCode - 5 : 0);
  if (rateCode === 12) return 1000 * bytes[start]!;
  return (256 * bytes[start]! + bytes[start + 1]!) * (rateCode === 13 ? 1 : 10);
}

/** Returns `undefined` unless a sync code is at `offset`. The frame may still be invalid. */
export function parseFrameFormat(bytes: Uint8Array, offset: number, stream: FrameFormat): FrameFormat | undefined {
  if (bytes[offset] !== 0xff || bytes[offset + 1]! >> 1 !== 0x7c) return undefined;
  const rateCode = bytes[offset + 2]! & 15;
  const channelCode = bytes[offset + 3]! >> 4;
  return {
    sampleRateHz:
      rateCode >= 12
        ? readExplicitRate(bytes, offset, rateCode)
        : (CODED_RATES_HZ[rateCode - 1] ?? stream.sampleRateHz),
    channelCount: channelCode < 8 ? channelCode + 1 : 2,
    bits: CODED_BITS[(bytes[offset + 3]! >> 1) & 7] || stream.bits,
  };
}
