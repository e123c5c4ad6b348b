/**
 * Reads the ZIP container of an `.npz` lazily, by member, so that an analysis never reads the enrolment audio. Unlike
 * fflate's reader, it verifies each member's checksum.
 */
import crc32 from "crc-32";
import { inflateSync } from "fflate";
import { toDataView } from "../audio/bytes.ts";

const END_SIGNATURE = 0x06054b50;
const ENTRY_SIGNATURE = 0x02014b50;
const END_BYTES = 22;
const ENTRY_BYTES = 46;
const LOCAL_HEADER_BYTES = 30;
const MAX_COMMENT_BYTES = 0xffff;
const STORED = 0;

export type Crc32 = (bytes: Uint8Array) => number;

/** The bytes of a ZIP file: an array, or a file that is read on demand. `subarray` clamps its range. */
export interface Archive {
  readonly length: number;
  subarray(start: number, end: number): Uint8Array;
}

export interface ZipMember {
  name: string;
  /** The uncompressed size that the central directory declares. `read` never allocates more. */
  byteCount: number;
  /** A stored member is a view of the archive. */
  read(): Uint8Array;
}

/** Returns the central directory, and the number of its entries. */
function readDirectory(archive: Archive): { directory: Uint8Array; entryCount: number } {
  const tailStart = Math.max(0, archive.length - END_BYTES - MAX_COMMENT_BYTES);
  const tail = toDataView(archive.subarray(tailStart, archive.length));
  for (let offset = tail.byteLength - END_BYTES; offset >= 0; offset--) {
    if (tail.getUint32(offset, true) !== END_SIGNATURE) continue;
    const directory = archive.subarray(tail.getUint32(offset + 16, true), tailStart + offset);
    return { directory, entryCount: tail.getUint16(offset + 10, true) };
  }
  throw new Error("it is truncated, or is not an .npz archive");
}

/**
 * @param computeCrc32 Replaces the JavaScript implementation, which is ten times slower than that of `node:zlib`.
 * @throws Error, here or from a member's `read`, whose message is a clause that describes the corruption.
 */
export function listZip(archive: Archive, computeCrc32: Crc32 = crc32.buf): ZipMember[] {
  const { directory, entryCount } = readDirectory(archive);
  const view = toDataView(directory);
  const readUint16 = (offset: number) => view.getUint16(offset, true);
  const readUint32 = (offset: number) => view.getUint32(offset, true);
  let nextOffset = 0;

  return Array.from({ length: entryCount }, () => {
    const entry = nextOffset;
    if (entry + ENTRY_BYTES > directory.length || readUint32(entry) !== ENTRY_SIGNATURE)
      throw new Error("its ZIP central directory is corrupt");
    const nameEnd = entry + ENTRY_BYTES + readUint16(entry + 28);
    const name = new TextDecoder().decode(directory.subarray(entry + ENTRY_BYTES, nameEnd));
    const byteCount = readUint32(entry + 24);
    nextOffset = nameEnd + readUint16(entry + 30) + readUint16(entry + 32);

    function read(): Uint8Array {
      const headerEnd = readUint32(entry + 42) + LOCAL_HEADER_BYTES;
      const header = toDataView(archive.subarray(headerEnd - LOCAL_HEADER_BYTES, headerEnd));
      const start = headerEnd + header.getUint16(26, true) + header.getUint16(28, true);
      const packed = archive.subarray(start, start + readUint32(entry + 20));
      const bytes =
        readUint16(entry + 10) === STORED ? packed : inflateSync(packed, { out: new Uint8Array(byteCount) });
      if (computeCrc32(bytes) >>> 0 !== readUint32(entry + 16)) throw new Error(`${name} fails its checksum`);
      return bytes;
    }
    return { name, byteCount, read };
  });
}
