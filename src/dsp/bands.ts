/** Triangular filterbanks, and interpolation from bands back to bins. */
import { Arena, type Matrix, transpose } from "../compute/matrix.ts";
import { BandedProjection } from "../compute/product.ts";
import { BIN_COUNT, BIN_HZ } from "./framing.ts";

/** `count` centres, evenly spaced in mel from `lowHz` to `highHz`. */
export function computeMelCentresHz(count: number, lowHz: number, highHz: number): number[] {
  const ratio = (700 + highHz) / (700 + lowHz);
  return Array.from({ length: count }, (_, band) => (700 + lowHz) * ratio ** (band / (count - 1)) - 700);
}

/**
 * `[band][bin]`: each bin is weighted linearly between its two nearest centres; bins outside them belong to the edge
 * band.
 */
function createTriangularFilters(arena: Arena, centresHz: readonly number[]): Matrix {
  const weights = arena.allocateMatrix(centresHz.length, BIN_COUNT);
  let band = 0;
  for (let bin = 0; bin < BIN_COUNT; bin++) {
    while (band + 2 < centresHz.length && centresHz[band + 1]! <= bin * BIN_HZ) band++;
    const position = (bin * BIN_HZ - centresHz[band]!) / (centresHz[band + 1]! - centresHz[band]!);
    const upperWeight = Math.min(1, Math.max(0, position));
    weights.row(band)[bin] = 1 - upperWeight;
    weights.row(band + 1)[bin] = upperWeight;
  }
  return weights;
}

/** Maps `[frame][bin]` to `[frame][band]`, preserving total power. */
export function createFilterbank(arena: Arena, centresHz: readonly number[]): BandedProjection {
  using scratch = new Arena();
  return new BandedProjection(arena, createTriangularFilters(scratch, centresHz));
}

/** `[frame][band]` to `[frame][bin]`, by linear interpolation. */
export function createBandInterpolation(arena: Arena, centresHz: readonly number[]): BandedProjection {
  using scratch = new Arena();
  return new BandedProjection(arena, transpose(scratch, createTriangularFilters(scratch, centresHz)));
}
