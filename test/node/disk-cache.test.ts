import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { AudioSource } from "../../src/audio/source.ts";
import { createDiskCache } from "../../src/node/disk-cache.ts";

// The system's temporary directory may be in memory, where nothing is cached.
const DIRECTORY = import.meta.dirname;

afterEach(() => vi.unstubAllEnvs());

/** Reads three passes, checks each, and returns how many were decoded. The first block implies `sampleCount` in all. */
async function countDecodedPasses(parts, options = {}) {
  const { directory = DIRECTORY, sampleCount = 2e7, encodedBytes = 1e6, isReadRepeatedly = true } = options;
  vi.stubEnv("TMPDIR", directory);
  const names = readdirSync(DIRECTORY);
  const blocks = parts.map(([left, right]) =>
    [left, right ?? left].map((values) => Float32Array.from(left, (_, sample) => values[sample] ?? 0)),
  );
  const decode = vi.fn(async function* () {
    const progress = (2 * blocks[0][0].length) / sampleCount;
    for (const channels of structuredClone(blocks)) yield { channels, sampleRateHz: 48_000, bitDepth: 16, progress };
    return { isTruncated: false };
  });
  await using source = await AudioSource.open("a.mp3", decode, {
    createDiskCache: (count) => createDiskCache(count, encodedBytes),
  });
  source.isReadRepeatedly = isReadRepeatedly;
  if (options.isInterrupted) for await (const _ of source.readBlocks()) break;
  for (let pass = 0; pass < 3; pass++) expect(await Array.fromAsync(source.readBlocks())).toEqual(blocks);
  expect(readdirSync(DIRECTORY)).toEqual(names);
  return decode.mock.calls.length;
}

test("a long compressed recording is decoded once, and every pass is the same", async () => {
  // The source zeroes corrupt samples, and takes −0 and 0 for equal channels.
  const values = fc.array(
    fc.float({ min: -1, max: 1, noNaN: true }).map((value) => value + 0),
    { minLength: 1, maxLength: 40 },
  );
  const parts = fc.array(fc.tuple(values, fc.option(values)), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(parts, async (it) => (await countDecodedPasses(it)) === 1),
    { seed: 1, numRuns: 30 },
  );
});

test.each([
  ["is not compressed", { encodedBytes: 4e7 }],
  ["would fill the disk", { sampleCount: 1e15 }],
  ["has no temporary directory", { directory: join(DIRECTORY, "missing") }],
  ["was expected to be read once", { isReadRepeatedly: false }],
  ["was interrupted in its first pass", { isInterrupted: true }],
])("a long recording that %s is decoded again", async (_, options) => {
  expect(
    await countDecodedPasses(
      [
        [
          [1, 2],
          [3, 4],
        ],
        [[5, 6]],
      ],
      options,
    ),
  ).toBe(2);
});
