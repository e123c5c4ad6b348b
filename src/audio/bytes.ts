/** Chunked reading of a file or a pipe. */

import { concatenateArrays } from "../compute/concatenate.ts";

/** Random access to a file's bytes. */
export interface ByteSource {
  /** Its name in error messages. */
  readonly name: string;
  readonly size: number;
  /** The range is clamped to `size`. */
  read(start: number, end: number): Promise<Uint8Array>;
}

export const READ_BYTES = 1 << 18;

export function createBlobByteSource(blob: Blob, name: string): ByteSource {
  return {
    name,
    size: blob.size,
    read: async (start, end) => new Uint8Array(await blob.slice(start, end).arrayBuffer()),
  };
}

export async function* readChunks(file: ByteSource, start = 0): AsyncGenerator<Uint8Array> {
  for (let offset = start; offset < file.size; offset += READ_BYTES) yield await file.read(offset, offset + READ_BYTES);
}

/** Returns a reader of `file` from offset `start`. */
export function createFileReader(file: ByteSource, start = 0): ByteReader {
  return new ByteReader(readChunks(file, start), start, file.size);
}

export function toDataView(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Decodes `length` bytes from `start` as Latin-1, the encoding of tags in file headers. */
export function readTag(bytes: Uint8Array, start: number, length = 4): string {
  return String.fromCharCode(...bytes.subarray(start, start + length));
}

export function encodeTag(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** Little-endian. */
export function encodeInteger(value: number, byteCount: number): Uint8Array {
  return Uint8Array.from({ length: byteCount }, (_, index) => (value / 256 ** index) % 256);
}

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  return concatenateArrays(Uint8Array, parts);
}

/** A buffered reader over a stream of chunks. At the end of the stream, methods return fewer bytes than requested. */
export class ByteReader {
  /** The offset of the next byte. */
  position: number;
  /** The offset of the end of the stream; infinite for a pipe. */
  readonly size: number;
  readonly #chunks: AsyncIterator<Uint8Array>;
  #buffer: Uint8Array = new Uint8Array(0);

  constructor(chunks: AsyncIterable<Uint8Array>, position = 0, size = Number.POSITIVE_INFINITY) {
    this.position = position;
    this.size = size;
    this.#chunks = chunks[Symbol.asyncIterator]();
  }

  /** The fraction of the stream that has been consumed; 0 for a pipe. */
  get progress(): number {
    return this.position / this.size;
  }

  /** Awaits at least `count` bytes, and returns the whole buffer without consuming it. */
  async peek(count: number): Promise<Uint8Array> {
    while (this.#buffer.length < count) {
      const { done, value } = await this.#chunks.next();
      if (done) break;
      this.#buffer = this.#buffer.length > 0 ? joinBytes([this.#buffer, value]) : value;
    }
    return this.#buffer;
  }

  async read(count: number): Promise<Uint8Array> {
    const bytes = (await this.peek(count)).subarray(0, count);
    this.#buffer = this.#buffer.subarray(bytes.length);
    this.position += bytes.length;
    return bytes;
  }

  async skip(count: number): Promise<void> {
    const end = this.position + count;
    while (this.position < end && (await this.peek(1)).length > 0) {
      await this.read(Math.min(end - this.position, this.#buffer.length));
    }
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}
