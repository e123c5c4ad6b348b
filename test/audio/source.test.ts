import { expect, test } from "vitest";
import { AudioSource } from "../../src/audio/source.ts";

/** A source whose successive passes have `blockCounts` blocks, each advancing progress by `progressPerBlock`. */
async function createSource(blockCounts, progressPerBlock) {
  const state = { readings: 0, open: 0 };
  const source = await AudioSource.open("a.wav", async function* () {
    const blockCount = blockCounts[state.readings++];
    state.open++;
    try {
      for (let index = 1; index <= blockCount; index++) {
        yield {
          channels: [new Float32Array(8_000).fill(0.5)],
          sampleRateHz: 8_000,
          bitDepth: 16,
          progress: index * progressPerBlock,
        };
      }
      return { isTruncated: false };
    } finally {
      state.open--;
    }
  });
  return { source, state };
}

test("a short recording is decoded once, and then read from the cache", async () => {
  const { source, state } = await createSource([2], 0.5);
  expect(await Array.fromAsync(source.readBlocks())).toEqual(await Array.fromAsync(source.readBlocks()));
  expect(state.readings).toBe(1);
});

test("a recording that may be long is decoded again instead of cached", async () => {
  const { source, state } = await createSource([2, 2], 1e-4);
  expect(source.expectedSeconds).toBe(10_000);
  expect(await Array.fromAsync(source.readBlocks())).toEqual(await Array.fromAsync(source.readBlocks()));
  expect([state.readings, source.expectedSeconds, source.sampleCount]).toEqual([2, 2, 16_000]);
});

test.each([1, 3])("a file of 2 blocks that has %i on the second read is an error", async (blockCount) => {
  const { source } = await createSource([2, blockCount], 0);
  await Array.fromAsync(source.readBlocks());
  await expect(Array.fromAsync(source.readBlocks())).rejects.toThrow(/a.wav changed length between two reads/);
});

test("the decoder is released when a read is abandoned or never started", async () => {
  const { source, state } = await createSource([5, 5], 0.2);
  await source[Symbol.asyncDispose]();
  expect(state.open).toBe(0);
  for await (const _ of source.readBlocks()) break;
  expect(state).toEqual({ readings: 2, open: 0 });
});
