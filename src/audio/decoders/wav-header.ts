/** The header of uncompressed WAV, RIFX, RF64 and BW64. It is read sequentially, so the input may be a pipe. */
import { type ByteReader, readTag, toDataView } from "../bytes.ts";
import type { AudioMetadata } from "../format.ts";
import { createHeaderError, createUnsupportedFormatError } from "./errors.ts";
import { CHUNK_HEAD_BYTES, canUnpack, type PcmLayout, type SampleChunk } from "./pcm-layout.ts";

const CODINGS: Record<number, PcmLayout["coding"]> = { 1: "signed", 3: "float", 6: "a-law", 7: "mu-law" };
export const EXTENSIBLE = 0xfffe;
/** The offset of the 64-bit time reference in a `bext` chunk. */
export const TIME_REFERENCE_OFFSET = 338;

function readLayout(name: string, fields: DataView, isLittleEndian: boolean): PcmLayout {
  if (fields.byteLength < 16) throw createHeaderError(name, "WAV");
  const isExtensible = fields.getUint16(0, isLittleEndian) === EXTENSIBLE && fields.byteLength >= 26;
  const coding = CODINGS[fields.getUint16(isExtensible ? 24 : 0, isLittleEndian)];
  if (!coding) throw createUnsupportedFormatError(name);
  const channelCount = fields.getUint16(2, isLittleEndian);
  const sampleBytes = Math.ceil(fields.getUint16(14, isLittleEndian) / 8);
  const layout: PcmLayout = {
    sampleRateHz: fields.getUint32(4, isLittleEndian),
    channelCount,
    coding: coding === "signed" && sampleBytes === 1 ? "unsigned" : coding,
    sampleBytes,
    bigEndian: !isLittleEndian,
  };
  if (!canUnpack(layout) || fields.getUint16(12, isLittleEndian) !== channelCount * sampleBytes)
    throw createUnsupportedFormatError(name);
  return layout;
}

/**
 * Interprets the data chunk's 32-bit `size`, given that `availableBytes` follow it. Returns infinity if it is invalid.
 */
function resolveDataSize(size: number, availableBytes: number): number {
  // Streaming or interrupted writers leave 0, or a size close to 2 or 4 GiB.
  const isPlaceholder = size === 0 || size === 0xffffffff || (size >= 0x7fff0000 && size <= 0x80000000);
  // Writers that exceed 4 GiB without RF64 overflow the size field.
  const hasWrapped = Number.isFinite(availableBytes) && availableBytes - size >= 2 ** 32;
  return isPlaceholder || hasWrapped ? Number.POSITIVE_INFINITY : size;
}

/** Returns the metadata in the first bytes of a chunk. */
export function readChunkMetadata(tag: string, fields: DataView, isLittleEndian: boolean): AudioMetadata {
  if (tag === "bext" && fields.byteLength >= TIME_REFERENCE_OFFSET + 8)
    return { timeReference: Number(fields.getBigUint64(TIME_REFERENCE_OFFSET, isLittleEndian)) };
  if (tag === "fmt " && fields.byteLength >= 24 && fields.getUint16(0, isLittleEndian) === EXTENSIBLE)
    return { channelMask: fields.getUint32(20, isLittleEndian) };
  return {};
}

/** Leaves `reader` at the first sample. */
export async function readWavHeader(
  name: string,
  reader: ByteReader,
): Promise<SampleChunk & { metadata: AudioMetadata }> {
  const signature = await reader.read(12);
  const isLittleEndian = readTag(signature, 0) !== "RIFX";
  const metadata: AudioMetadata = {};
  let layout: PcmLayout | undefined;
  let largeSize = 0;
  for (;;) {
    const header = await reader.read(8);
    if (header.length < 8) throw createHeaderError(name, "WAV");
    const tag = readTag(header, 0);
    const size = toDataView(header).getUint32(4, isLittleEndian);
    if (tag === "data") {
      if (!layout) throw createUnsupportedFormatError(name);
      const dataBytes = largeSize || resolveDataSize(size, reader.size - reader.position);
      return { signature, isLittleEndian, layout, dataBytes, metadata };
    }
    if (tag === "\0\0\0\0") throw createHeaderError(name, "WAV");
    const fields = toDataView(await reader.read(Math.min(size, CHUNK_HEAD_BYTES)));
    if (tag === "fmt ") layout = readLayout(name, fields, isLittleEndian);
    Object.assign(metadata, readChunkMetadata(tag, fields, isLittleEndian));
    if (tag === "ds64" && fields.byteLength >= 16) largeSize = Number(fields.getBigUint64(8, isLittleEndian));
    await reader.skip(size + (size % 2) - fields.byteLength);
  }
}
