/** The filterbank for enhancement: one bin per band in the harmonic range, then geometric spacing. */

import { kernels } from "../../../compute/kernels.ts";
import { createLazy } from "../../../compute/lazy.ts";
import { Arena, type Matrix } from "../../../compute/matrix.ts";
import { createBandInterpolation, createFilterbank } from "../../../dsp/bands.ts";
import { BIN_COUNT, BIN_HZ } from "../../../dsp/framing.ts";
import { averageRowPairs } from "../../../inference/mask-network.ts";

export const FINE_BANDS = 160;
const SINGLE_BINS = 112;

export const FINE_CENTRES_HZ = Array.from({ length: FINE_BANDS }, (_, band) => {
  const progress = (band - SINGLE_BINS) / (FINE_BANDS - 1 - SINGLE_BINS);
  return BIN_HZ * (band < SINGLE_BINS ? band : SINGLE_BINS * ((BIN_COUNT - 1) / SINGLE_BINS) ** progress);
});
export const getFineFilterbank = createLazy(() => createFilterbank(new Arena(), FINE_CENTRES_HZ));
export const getFineInterpolation = createLazy(() => createBandInterpolation(new Arena(), FINE_CENTRES_HZ));

/** Converts a `[frame][band]` mask to `[frame][bin]` gains: the mask to the power of `strength`, interpolated. */
export function toBinGains(mask: Float32Array, strength: number): Float32Array {
  using arena = new Arena();
  const bands = arena.matrixFrom(strength === 1 ? mask : mask.map((gain) => gain ** strength), FINE_BANDS);
  const bins = arena.reserveMatrix(bands.rows, BIN_COUNT);
  getFineInterpolation().apply(bands, bins);
  return bins.toArray();
}

/** Converts `[frame][band]` powers to the NMF's input: `[mel frame][band]` magnitudes. */
export function computeNmfMagnitudes(arena: Arena, powers: Matrix): Matrix {
  const magnitudes = averageRowPairs(arena, powers);
  kernels.computeSqrt(magnitudes.pointer, magnitudes.rows * magnitudes.stride, magnitudes.pointer);
  return magnitudes;
}
