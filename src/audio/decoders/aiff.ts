/** AIFF and AIFF-C with uncompressed samples. */
import { type ByteReader, readTag, toDataView } from "../bytes.ts";
import type { Decoding } from "../decoding.ts";
import { createHeaderError, createUnsupportedFormatError } from "./errors.ts";
import { canUnpack, type PcmLayout } from "./pcm-layout.ts";
import { decodeSampleChunk } from "./sample-chunk.ts";

/** Each compression type's overrides of the default layout: big-endian integers of the declared depth. */
const COMPRESSIONS = new Map<string, Partial<PcmLayout>>([
  ["none", {}],
  ["twos", {}],
  ["in24", {}],
  ["in32", {}],
  ["sowt", { bigEndian: false }],
  ["raw ", { coding: "unsigned" }],
  ["fl32", { coding: "float", sampleBytes: 4 }],
  ["fl64", { coding: "float", sampleBytes: 8 }],
  ["ulaw", { coding: "mu-law", sampleBytes: 1 }],
  ["alaw", { coding: "a-law", sampleBytes: 1 }],
]);

/** Writers to a pipe leave the size 0, or like SoX the whole number of sample frames that is nearest to this. */
const SOX_PLACEHOLDER_BYTES = 0x7f00_0000;

function readLayout(name: string, commonChunk: Uint8Array, isCompressed: boolean): PcmLayout {
  if (commonChunk.length < (isCompressed ? 22 : 18)) throw createHeaderError(name, "AIFF");
  const fields = toDataView(commonChunk);
  const compression = COMPRESSIONS.get(isCompressed ? readTag(commonChunk, 18).toLowerCase() : "none");
  const layout: PcmLayout = {
    // An 80-bit float: a biased exponent, then a mantissa with an explicit integer bit.
    sampleRateHz: Math.round(fields.getUint32(10) * 2 ** (fields.getUint16(8) - 16_383 - 31)),
    channelCount: fields.getUint16(0),
    coding: "signed",
    sampleBytes: Math.ceil(fields.getUint16(6) / 8),
    bigEndian: true,
    ...compression,
  };
  if (!compression || !canUnpack(layout)) throw createUnsupportedFormatError(name);
  return layout;
}

export async function* decodeAiff(name: string, reader: ByteReader): Decoding {
  const signature = await reader.read(12);
  const isCompressed = readTag(signature, 8) === "AIFC";
  let layout: PcmLayout | undefined;
  for (;;) {
    const header = await reader.read(8);
    if (header.length < 8 || readTag(header, 0) === "\0\0\0\0") throw createHeaderError(name, "AIFF");
    const size = toDataView(header).getUint32(4);
    if (readTag(header, 0) === "SSND") {
      if (!layout) throw createUnsupportedFormatError(name);
      const fields = await reader.read(8);
      if (fields.length < 8) throw createHeaderError(name, "AIFF");
      const offset = toDataView(fields).getUint32(0);
      await reader.skip(offset);
      const dataBytes = Math.max(0, size - 8 - offset);
      const isPlaceholder =
        size === 0 || Math.abs(dataBytes - SOX_PLACEHOLDER_BYTES) <= layout.channelCount * layout.sampleBytes;
      const chunk = {
        signature,
        layout,
        isLittleEndian: false,
        dataBytes: isPlaceholder ? Number.POSITIVE_INFINITY : dataBytes,
      };
      return yield* decodeSampleChunk(name, reader, chunk);
    }
    const fields = await reader.read(Math.min(size, 22));
    if (readTag(header, 0) === "COMM") layout = readLayout(name, fields, isCompressed);
    await reader.skip(size + (size % 2) - fields.length);
  }
}
