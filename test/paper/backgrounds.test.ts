import * as fc from "fast-check";
import { expect, test } from "vitest";
import { segmentNoise } from "../../src/engines/paper/backgrounds.ts";

const expandRuns = (runs) => runs.flatMap(([noise, length]) => Array(length).fill(noise));
const runSegmentation = (labels, count) =>
  segmentNoise(
    labels,
    Float32Array.from(labels, (label) => (label < 0 ? 0 : 1)),
    count,
  );

test("a clean change at 9 to 11 s is located to the frame", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 600, max: 733 }), (change) => {
      expect(
        runSegmentation(
          expandRuns([
            [4, change],
            [2, 1334 - change],
          ]),
          2,
        ),
      ).toEqual([
        { start: 0, end: change, noise: 4 },
        { start: change, end: 1334, noise: 2 },
      ]);
    }),
  );
});

test("segments cover the frames in order, and do not exceed the requested count", async () => {
  const runs = fc.array(fc.tuple(fc.integer({ min: -1, max: 4 }), fc.integer({ min: 1, max: 400 })));
  await fc.assert(
    fc.property(runs, fc.constantFrom(1, 2, 3, Number.POSITIVE_INFINITY), (rest, count) => {
      const labels = expandRuns([...rest, [0, 1]]);
      const segments = runSegmentation(labels, count);
      expect(segments.length).toBeLessThanOrEqual(count);
      expect(segments.map(({ start }) => start)).toEqual([0, ...segments.slice(0, -1).map(({ end }) => end)]);
      expect(segments.at(-1).end).toBe(labels.length);
      expect(segments.every(({ start, end, noise }) => start < end && noise >= 0)).toBe(true);
    }),
    { numRuns: 100 },
  );
});

test("with any number of backgrounds, a noise may recur", () => {
  const segments = runSegmentation(
    expandRuns([
      [1, 600],
      [0, 500],
      [2, 400],
      [1, 500],
    ]),
    Number.POSITIVE_INFINITY,
  );
  expect(segments.map(({ noise }) => noise)).toEqual([1, 0, 2, 1]);
});

test("where speech masks the noise, the lowest-energy frames classify it", () => {
  const labels = expandRuns([
    [3, 100],
    [1, 20],
  ]);
  expect(segmentNoise(labels, Float32Array.from(labels), 1)).toEqual([{ start: 0, end: 120, noise: 1 }]);
});
