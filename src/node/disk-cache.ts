/**
 * Keeps a long, compressed recording's samples in a temporary file, which is read many times faster than the recording
 * is decoded. The file is owner-only and has no name, so it ends with its process, however that ends.
 */
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readvSync, statfsSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BlockCache } from "../audio/block-cache.ts";
import type { Block } from "../audio/format.ts";

/** From statfs(2). Such a file system is memory. */
const TMPFS_TYPE = 0x01021994;
/** The rest of the free space is left to the separated files and to other jobs. */
const MAX_FREE_SPACE_FRACTION = 1 / 16;
/** A recording with this many bits for each sample is quick to decode. */
const MIN_LOSSLESS_BITS = 4;

class DiskCache implements BlockCache {
  readonly #descriptor: number;
  readonly #maxByteCount: number;
  /** Channels that share an array are stored once. */
  readonly #entries: { position: number; sampleCount: number; arrayIndices: number[] }[] = [];
  #byteCount = 0;

  constructor(maxByteCount: number) {
    const path = join(tmpdir(), `voxscene-${randomUUID()}`);
    this.#maxByteCount = maxByteCount;
    this.#descriptor = openSync(path, "wx+", 0o600);
    unlinkSync(path);
  }

  write(block: Block): boolean {
    const arrays = [...new Set(block)];
    const arrayIndices = block.map((samples) => arrays.indexOf(samples));
    this.#entries.push({ position: this.#byteCount, sampleCount: block[0]!.length, arrayIndices });
    this.#byteCount += arrays.length * block[0]!.byteLength;
    try {
      for (const samples of arrays) writeFileSync(this.#descriptor, samples);
    } catch {
      return false;
    }
    return this.#byteCount <= this.#maxByteCount;
  }

  *read(): Generator<Block> {
    for (const { position, sampleCount, arrayIndices } of this.#entries) {
      const arrays = Array.from(new Set(arrayIndices), () => new Float32Array(sampleCount));
      readvSync(this.#descriptor, arrays, position);
      yield arrayIndices.map((index) => arrays[index]!);
    }
  }

  [Symbol.dispose](): void {
    closeSync(this.#descriptor);
  }
}

/** For a recording of `encodedBytes`. A read-only or full temporary directory gives no cache, which only costs time. */
export function createDiskCache(sampleCount: number, encodedBytes: number): BlockCache | undefined {
  if (8 * encodedBytes >= MIN_LOSSLESS_BITS * sampleCount) return undefined;
  try {
    const { type, bavail, bsize } = statfsSync(tmpdir());
    const maxByteCount = type === TMPFS_TYPE ? 0 : MAX_FREE_SPACE_FRACTION * bavail * bsize;
    return sampleCount * Float32Array.BYTES_PER_ELEMENT <= maxByteCount ? new DiskCache(maxByteCount) : undefined;
  } catch {
    return undefined;
  }
}
