import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Arena } from "../../src/compute/matrix.ts";
import { Projection, QuantizedProjection, quantize } from "../../src/compute/product.ts";
import { computeMaxDifference, createWhiteNoise } from "../support/signals.ts";

const size = fc.integer({ min: 1, max: 70 });

function computeDotProducts(input, vectors) {
  return Float32Array.from({ length: input.rows * vectors.rows }, (_, index) => {
    const vector = vectors.row(index % vectors.rows);
    return input.row(Math.floor(index / vectors.rows)).reduce((sum, value, column) => sum + value * vector[column], 0);
  });
}

test("both projections compute each row's dot product with each vector, and can accumulate", async () => {
  await fc.assert(
    fc.property(size, size, size, (rows, depth, count) => {
      using arena = new Arena();
      const input = arena.matrixFrom(createWhiteNoise(rows * depth, 1), depth);
      const vectors = arena.matrixFrom(createWhiteNoise(count * depth, 2), depth);
      const out = arena.allocateMatrix(rows, count);
      const expected = computeDotProducts(input, vectors);
      new Projection(arena, vectors).apply(input, out);
      expect(computeMaxDifference(out.toArray(), expected)).toBeLessThan(1e-5);
      new QuantizedProjection(arena, vectors).apply(quantize(arena, input), out, true);
      expect(
        computeMaxDifference(
          out.toArray(),
          expected.map((value) => 2 * value),
        ),
      ).toBeLessThan(5e-3);
    }),
  );
});

test("the sparse product of rectified rows equals the dense one exactly, from any first row", async () => {
  await fc.assert(
    fc.property(size, size, size, fc.nat(3), fc.boolean(), (rows, depth, count, firstRow, accumulate) => {
      using arena = new Arena();
      const values = createWhiteNoise((firstRow + rows) * depth, 1).map((value, index) => (index % 7 ? -1 : value));
      const sparse = quantize(arena, arena.matrixFrom(values, depth), true);
      const vectors = arena.matrixFrom(createWhiteNoise(count * depth, 2), depth);
      const projection = new QuantizedProjection(arena, vectors, arena.rowFrom(createWhiteNoise(count, 3)));
      const [actual, expected] = [sparse, { ...sparse, rowStarts: undefined }].map((input) => {
        const out = arena.matrixFrom(createWhiteNoise(rows * count, 4), count);
        projection.apply(input, out, accumulate, firstRow);
        return out.toArray();
      });
      expect(sparse.rowStarts).toBeDefined();
      expect(actual).toEqual(expected);
    }),
  );
});

test("a grid convolution is the biased product of each zero-padded 3 × 3 patch", async () => {
  const [length, width] = [fc.integer({ min: 1, max: 6 }), fc.constantFrom(8, 16)];
  await fc.assert(
    fc.property(length, length, width, width, (frames, bands, channels, count) => {
      using arena = new Arena();
      const values = createWhiteNoise(frames * bands * channels, 1);
      const patches = new Float32Array(frames * bands * 9 * channels).map((_, index) => {
        const [tap, cell] = [Math.floor(index / channels) % 9, Math.floor(index / (9 * channels))];
        const [frame, band] = [Math.floor(cell / bands) + (tap % 3) - 1, (cell % bands) + Math.floor(tap / 3) - 1];
        return band >= 0 && band < bands ? (values[(frame * bands + band) * channels + (index % channels)] ?? 0) : 0;
      });
      const vectors = arena.matrixFrom(createWhiteNoise(count * 9 * channels, 2), 9 * channels);
      const biases = createWhiteNoise(count, 3);
      const products = computeDotProducts(arena.matrixFrom(patches, 9 * channels), vectors);
      const out = arena.allocateMatrix(frames, bands * count);
      const grid = arena.matrixFrom(values, bands * channels);
      new QuantizedProjection(arena, vectors, arena.rowFrom(biases)).convolve(grid, false, out);
      const expected = products.map((value, index) => value + biases[index % count]);
      expect(computeMaxDifference(out.toArray(), expected)).toBeLessThan(1e-2);
    }),
  );
});

test("the integer product does not overflow when every term has the maximum value", () => {
  using arena = new Arena();
  const ones = arena.matrixFrom(new Float32Array(4096).fill(1), 4096);
  const out = arena.allocateMatrix(1, 1);
  new QuantizedProjection(arena, ones).apply(quantize(arena, ones), out);
  expect(out.row(0)[0]).toBeCloseTo(4096, 1);
});

test("a product of incompatible shapes is rejected", () => {
  using arena = new Arena();
  const projection = new Projection(arena, arena.allocateMatrix(3, 5));
  expect(() => projection.apply(arena.allocateMatrix(2, 4), arena.allocateMatrix(2, 3))).toThrow(RangeError);
});
