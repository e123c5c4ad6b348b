/**
 * The samples of a WAV or AIFF file, and what follows their declared size: padding, other chunks, tags, a concatenated
 * file, or more samples if the recorder did not update the header.
 */
import { type ByteReader, readTag, toDataView } from "../bytes.ts";
import { createSilence, type Decoding } from "../decoding.ts";
import { isFileStart } from "./file-start.ts";
import { decodePcm, unpackPcm } from "./pcm.ts";
import { CHUNK_HEAD_BYTES, type SampleChunk } from "./pcm-layout.ts";
import { isTrailingTag } from "./signatures.ts";

/** Fewer unrecognised bytes at the end of a file are ignored. */
export const MIN_SAMPLE_BYTES = 512;
/** Less than any size that consists of four printable bytes, as 8-bit samples may. */
const MAX_CHUNK_BYTES = 2 ** 29;
/** These are chunks even if the file ends inside them. */
const KNOWN_TAGS = ["LIST", "id3 ", "ID3 ", "bext", "iXML", "axml", "JUNK", "_PMX"];
/** Enough for `isFileStart` to find consecutive frames. */
const LOOKAHEAD_BYTES = 1 << 14;

type OnChunk = (tag: string, fields: DataView) => void;

/** Returns the offset of `signature`, whose size field may differ, or of a prefix of it at the end of `bytes`. */
function findSignature(bytes: Uint8Array, signature: Uint8Array): number {
  for (let offset = bytes.indexOf(signature[0]!); offset >= 0; offset = bytes.indexOf(signature[0]!, offset + 1)) {
    if (signature.every((byte, index) => index >> 2 === 1 || (bytes[offset + index] ?? byte) === byte)) return offset;
  }
  return bytes.length;
}

/** Like `reader.peek`, but ends before the next file that starts with `signature`. */
async function peekBeforeSignature(reader: ByteReader, signature: Uint8Array, count: number): Promise<Uint8Array> {
  let bytes = await reader.peek(count);
  let end = findSignature(bytes, signature);
  if (end >= count) return bytes.subarray(0, end);
  bytes = await reader.peek(count + signature.length);
  end = findSignature(bytes, signature);
  return end < count && end + signature.length > bytes.length ? bytes : bytes.subarray(0, end);
}

/** Returns the body size of the chunk at the start of `bytes`, or `undefined` if there is none. */
export function parseChunkSize(bytes: Uint8Array, availableBytes: number, isLittleEndian: boolean): number | undefined {
  const tag = readTag(bytes, 0);
  if (bytes.length < 8 || !/^\w[ -~]{3}$/.test(tag)) return undefined;
  const size = toDataView(bytes).getUint32(4, isLittleEndian);
  return KNOWN_TAGS.includes(tag) || size <= Math.min(availableBytes - 8, MAX_CHUNK_BYTES) ? size : undefined;
}

/** Consumes zero bytes in whole multiples of `stride`, and returns how many multiples. */
async function skipZeros(reader: ByteReader, stride: number): Promise<number> {
  for (let total = 0; ;) {
    const bytes = await reader.peek(stride);
    const end = bytes.findIndex((byte) => byte !== 0);
    const count = Math.floor((end < 0 ? bytes.length : end) / stride);
    if (count === 0) return total;
    await reader.skip(count * stride);
    total += count;
  }
}

/** Consumes up to `maxPaddingBytes` if a chunk, a tag or a file follows them. */
async function seekStructure(
  reader: ByteReader,
  { isLittleEndian }: SampleChunk,
  maxPaddingBytes: number,
): Promise<boolean> {
  const bytes = await reader.peek(LOOKAHEAD_BYTES);
  for (let offset = 0; offset <= maxPaddingBytes; offset++) {
    const head = bytes.subarray(offset);
    const size = parseChunkSize(head, reader.size - reader.position - offset, isLittleEndian);
    if (size === undefined && !isFileStart(head) && !isTrailingTag(head)) continue;
    await reader.skip(offset);
    return true;
  }
  return false;
}

/** Consumes chunks up to the end of the file or the start of another. Returns false if it skipped unknown data. */
async function skipChunks(reader: ByteReader, chunk: SampleChunk, onChunk?: OnChunk): Promise<boolean> {
  do {
    const head = await reader.peek(LOOKAHEAD_BYTES);
    if (isFileStart(head)) return true;
    if (isTrailingTag(head)) break;
    const size = toDataView(head).getUint32(4, chunk.isLittleEndian);
    onChunk?.(readTag(head, 0), toDataView(head.subarray(8, 8 + Math.min(size, CHUNK_HEAD_BYTES))));
    await reader.skip(8 + size);
    await skipZeros(reader, 1);
  } while (await seekStructure(reader, chunk, 1));
  const [start, isTag] = [reader.position, isTrailingTag(await reader.peek(LOOKAHEAD_BYTES))];
  for (;;) {
    const { length } = await peekBeforeSignature(reader, chunk.signature, 1);
    if (length === 0) return isTag || reader.position - start < LOOKAHEAD_BYTES;
    await reader.skip(length);
  }
}

/**
 * Leaves `reader` at the end of the file, or at the start of a concatenated one.
 * @param onChunk Receives the first bytes of each chunk after the samples.
 */
export async function* decodeSampleChunk(
  name: string,
  reader: ByteReader,
  chunk: SampleChunk,
  onChunk?: OnChunk,
): Decoding {
  const { layout, signature, dataBytes } = chunk;
  const stride = layout.channelCount * layout.sampleBytes;
  if (Number.isFinite(dataBytes)) {
    const summary = yield* decodePcm(name, reader, layout, dataBytes);
    if (summary.isTruncated) return summary;
    const zeroCount = await skipZeros(reader, stride);
    if (await seekStructure(reader, chunk, stride)) return { isTruncated: !(await skipChunks(reader, chunk, onChunk)) };
    const { length } = await reader.peek(MIN_SAMPLE_BYTES);
    if (length < MIN_SAMPLE_BYTES) {
      await reader.skip(length);
      return summary;
    }
    yield* createSilence(unpackPcm(new Uint8Array(stride), layout, reader.progress), zeroCount, false);
  }
  const peekSamples = (count: number) => peekBeforeSignature(reader, signature, count);
  return yield* decodePcm(name, reader, layout, Number.POSITIVE_INFINITY, peekSamples);
}
