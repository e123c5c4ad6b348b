/** Keeps the blocks of one pass over a recording, for the later passes. */
import type { Block } from "./format.ts";

/** 64 MB of floats. */
const MAX_MEMORY_SAMPLES = 16e6;

export interface BlockCache extends Disposable {
  /** Returns false if the block cannot be stored; the cache is then incomplete. */
  write(block: Block): boolean;
  read(): Iterable<Block>;
}

/** `sampleCount` is an estimate, over all channels. Returns `undefined` if caching them does not pay. */
export type BlockCacheFactory = (sampleCount: number) => BlockCache | undefined;

export function createMemoryCache(sampleCount: number): BlockCache | undefined {
  if (sampleCount > MAX_MEMORY_SAMPLES) return undefined;
  const blocks: Block[] = [];
  let storedCount = 0;
  return {
    write(block) {
      blocks.push(block);
      storedCount += block.length * block[0]!.length;
      return storedCount <= MAX_MEMORY_SAMPLES;
    },
    read: () => blocks,
    [Symbol.dispose]() {
      blocks.length = 0;
    },
  };
}
