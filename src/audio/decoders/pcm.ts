/** Uncompressed, interleaved samples: the body of WAV and AIFF files, and of raw streams. */
import { getKernelBytes, kernels } from "../../compute/kernels.ts";
import { Arena } from "../../compute/matrix.ts";
import { type ByteReader, READ_BYTES } from "../bytes.ts";
import type { DecodedBlock, Decoding } from "../decoding.ts";
import { type AudioFormat, type Block, checkLayout } from "../format.ts";
import type { PcmLayout } from "./pcm-layout.ts";

/** Maps each one-byte code to its 16-bit value. µ-law and A-law follow ITU-T G.711. */
const BYTE_CODES = {
  unsigned: (code: number) => (code - 128) * 256,
  "mu-law": (code: number) => {
    const size = ((((~code & 15) << 3) + 132) << ((~code >> 4) & 7)) - 132;
    return code & 128 ? size : -size;
  },
  "a-law": (code: number) => {
    const segment = ((code ^ 0x55) >> 4) & 7;
    const step = (((code ^ 0x55) & 15) << 4) + 8;
    const size = segment === 0 ? step : (step + 256) << (segment - 1);
    return code & 128 ? size : -size;
  },
};

function unpackChannels(bytes: Uint8Array, { channelCount, coding, sampleBytes, bigEndian }: PcmLayout): Block {
  const stride = channelCount * sampleBytes;
  const count = bytes.length / stride;
  using arena = new Arena();
  const packed = arena.allocateBytes(bytes.length + 4);
  const out = arena.allocateMatrix(1, count);
  const table = arena.allocateMatrix(1, 256);
  getKernelBytes(packed, bytes.length).set(bytes);
  if (coding !== "signed" && coding !== "float") {
    table.data.set(table.data.map((_, code) => BYTE_CODES[coding](code) / 32_768));
  }
  return Array.from({ length: channelCount }, (_, channel) => {
    const first = packed + channel * sampleBytes;
    if (coding === "signed") kernels.unpackIntegers(first, stride, sampleBytes, bigEndian, count, out.pointer);
    else if (coding === "float") kernels.unpackFloats(first, stride, sampleBytes, bigEndian, count, out.pointer);
    else kernels.unpackCodes(first, stride, table.pointer, count, out.pointer);
    return out.row(0).slice();
  });
}

/** `bytes` is a whole number of sample frames. */
export function unpackPcm(bytes: Uint8Array, layout: PcmLayout, progress: number): DecodedBlock {
  const bitDepth = (Math.min(4, Math.max(2, layout.sampleBytes)) * 8) as AudioFormat["bitDepth"];
  return { channels: unpackChannels(bytes, layout), sampleRateHz: layout.sampleRateHz, bitDepth, progress };
}

/**
 * Decodes samples incrementally.
 * @param declaredBytes The data size from the header; infinite if unknown.
 * @param peekSamples Like `reader.peek`, but may end the samples before the end of the stream.
 */
export async function* decodePcm(
  name: string,
  reader: ByteReader,
  layout: PcmLayout,
  declaredBytes: number,
  peekSamples = (count: number) => reader.peek(count),
): Decoding {
  checkLayout(name, layout.sampleRateHz, layout.channelCount);
  const stride = layout.channelCount * layout.sampleBytes;
  let remainingBytes = declaredBytes;
  while (remainingBytes >= stride) {
    const readyBytes = Math.min((await peekSamples(stride)).length, remainingBytes, READ_BYTES);
    if (readyBytes < stride) {
      await reader.skip(readyBytes);
      return { isTruncated: Number.isFinite(declaredBytes) };
    }
    const bytes = await reader.read(readyBytes - (readyBytes % stride));
    remainingBytes -= bytes.length;
    yield unpackPcm(bytes, layout, reader.progress);
  }
  return { isTruncated: false };
}
