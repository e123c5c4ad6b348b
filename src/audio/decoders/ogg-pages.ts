/** Ogg pages and packets (RFC 3533). A page that fails its checksum is skipped. */
import { type ByteReader, joinBytes, toDataView } from "../bytes.ts";
import { isOgg } from "./signatures.ts";

const HEADER_BYTES = 27;
const MAX_PAGE_BYTES = HEADER_BYTES + 255 + 255 * 255;
const CHECKSUM_OFFSET = 22;
/** A lacing value below this ends a packet. */
const FULL_SEGMENT_BYTES = 255;
const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let sum = byte << 24;
  for (let bit = 0; bit < 8; bit++) sum = (sum << 1) ^ (0x04c1_1db7 & (sum >> 31));
  return sum;
});

export interface OggPage {
  serialNumber: number;
  sequenceNumber: number;
  /** The codec's position after the last packet that ends on this page; negative if none does. */
  granulePosition: number;
  isContinuation: boolean;
  isFirst: boolean;
  isLast: boolean;
  lacingValues: Uint8Array;
  body: Uint8Array;
  /** The number of bytes before this page that are in no valid page. */
  corruptBytes: number;
}

/** The checksum field counts as zeros. */
function computeChecksum(page: Uint8Array): number {
  let sum = 0;
  for (let index = 0; index < page.length; index++) {
    const byte = (index - CHECKSUM_OFFSET) >>> 0 < 4 ? 0 : page[index]!;
    sum = (sum << 8) ^ CRC_TABLE[(sum >>> 24) ^ byte]!;
  }
  return sum;
}

/** Returns the size of the complete, valid page at the start of `bytes`, or 0. */
function measurePage(bytes: Uint8Array): number {
  if (!isOgg(bytes) || bytes.length < HEADER_BYTES) return 0;
  const bodyStart = HEADER_BYTES + bytes[HEADER_BYTES - 1]!;
  const size = bytes.subarray(HEADER_BYTES, bodyStart).reduce((total, value) => total + value, bodyStart);
  const checksum = toDataView(bytes).getInt32(CHECKSUM_OFFSET, true);
  return size <= bytes.length && computeChecksum(bytes.subarray(0, size)) === checksum ? size : 0;
}

/** Returns the next valid page without consuming it, or `undefined` at the end of the file. */
export async function peekPage(reader: ByteReader): Promise<OggPage | undefined> {
  const start = reader.position;
  for (let bytes = await reader.peek(MAX_PAGE_BYTES); bytes.length > 0; bytes = await reader.peek(MAX_PAGE_BYTES)) {
    const size = measurePage(bytes);
    if (size === 0) {
      const next = bytes.indexOf(0x4f, 1);
      await reader.skip(next < 0 ? bytes.length : next);
      continue;
    }
    const fields = toDataView(bytes);
    const [flags, bodyStart] = [bytes[5]!, HEADER_BYTES + bytes[HEADER_BYTES - 1]!];
    return {
      serialNumber: fields.getUint32(14, true),
      sequenceNumber: fields.getUint32(18, true),
      granulePosition: Number(fields.getBigInt64(6, true)),
      isContinuation: (flags & 1) !== 0,
      isFirst: (flags & 2) !== 0,
      isLast: (flags & 4) !== 0,
      lacingValues: bytes.subarray(HEADER_BYTES, bodyStart),
      body: bytes.subarray(bodyStart, size),
      corruptBytes: reader.position - start,
    };
  }
  return undefined;
}

/** Consumes the page that `peekPage` returned. */
export function skipPage(reader: ByteReader, { lacingValues, body }: OggPage): Promise<void> {
  return reader.skip(HEADER_BYTES + lacingValues.length + body.length);
}

/** Joins the pages of one logical stream into packets. A packet that has lost a page is dropped. */
export class PacketAssembler {
  /** The start of an unfinished packet; `undefined` if it is lost. */
  #parts: Uint8Array[] | undefined = [];
  #nextSequenceNumber: number | undefined;

  /** Returns the packets that end on `page`. */
  push({ sequenceNumber, isContinuation, lacingValues, body }: OggPage): Uint8Array[] {
    if (!isContinuation) this.#parts = [];
    else if (sequenceNumber !== this.#nextSequenceNumber) this.#parts = undefined;
    this.#nextSequenceNumber = sequenceNumber + 1;
    const packets: Uint8Array[] = [];
    let [start, end] = [0, 0];
    for (const value of lacingValues) {
      end += value;
      if (value === FULL_SEGMENT_BYTES) continue;
      const tail = body.subarray(start, end);
      if (this.#parts) packets.push(this.#parts.length > 0 ? joinBytes([...this.#parts, tail]) : tail);
      this.#parts = [];
      start = end;
    }
    if (start < end) this.#parts?.push(body.subarray(start));
    return packets;
  }
}
