import * as fc from "fast-check";
import { expect, test } from "vitest";
import { computeOverview } from "../../src/dsp/overview.ts";
import { computeMaxDifference, createWhiteNoise, splitBlocks } from "../support/signals.ts";

test("a tone appears at its time, frequency and level, for any column count", async () => {
  const samples = Float32Array.from({ length: 64_000 }, (_, index) =>
    index < 32_000 ? 0 : 0.1 * Math.sin((2 * Math.PI * 1000 * index) / 16_000),
  );
  for (const columns of [8, 100, 1000]) {
    const { levels, peaks, bandCount, columnSeconds, durationSeconds } = await computeOverview([samples], columns);
    const [silent, loud] = [1, 3].map((seconds) => Math.floor(seconds / columnSeconds));
    expect(durationSeconds).toBe(4);
    expect(levels[loud * bandCount + bandCount / 8]).toBe(255 - 2 * 20);
    expect(levels[silent * bandCount + bandCount / 8]).toBe(0);
    expect([...peaks.subarray(2 * loud, 2 * loud + 2)]).toEqual([Math.fround(-0.1), Math.fround(0.1)]);
    expect(peaks[2 * silent + 1]).toBe(0);
  }
});

test("the columns cover any length, stay within their count, and are independent of the block size", async () => {
  const lengths = fc.oneof(
    fc.nat(40_000),
    fc.nat(64).map((hops) => hops * 128),
  );
  const sizes = [fc.integer({ min: 1, max: 40 }), fc.integer({ min: 50, max: 9000 })];
  await fc.assert(
    fc.asyncProperty(lengths, ...sizes, async (length, columns, blockSize) => {
      const samples = createWhiteNoise(length);
      const expected = await computeOverview([samples], columns);
      const chunked = await computeOverview(splitBlocks(samples, blockSize), columns);
      const count = expected.peaks.length / 2;
      expect(count).toBe(Math.ceil(length / Math.round(expected.columnSeconds * 16_000)));
      expect(count).toBeLessThanOrEqual(2 * columns);
      expect(count).toBeGreaterThanOrEqual(Math.min(columns, length / 128));
      expect(chunked.peaks).toEqual(expected.peaks);
      expect(computeMaxDifference(chunked.levels, expected.levels)).toBeLessThanOrEqual(1);
    }),
  );
});
