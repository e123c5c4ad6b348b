/** The speech and noise power of a range. Where speech masks a band, its noise is taken from the frames around. */
import { multiplyElementwise } from "../../../compute/elementwise.ts";
import { kernels } from "../../../compute/kernels.ts";
import { sum } from "../../../compute/lists.ts";
import { Arena, type Matrix } from "../../../compute/matrix.ts";
import { computeMeanRow } from "../../../compute/rows.ts";
import type { FrameRange } from "../../../dsp/framing.ts";
import { MIN_POWER } from "../features/local-power.ts";
import { MEL_BANDS } from "../features/mel-frames.ts";

/** The context on each side of a range that `measurePowers` expects. */
export const NOISE_CONTEXT_FRAMES = 20;

/** Means over mel frames. */
export interface PowerEstimate {
  speechPower: number;
  noisePower: number;
  /** `[band]` */
  mixtureSpectrum: Float32Array;
}

/** `powers` and `mask` are `[mel frame][band]`; frames outside the range are context. */
export function measurePowers(powers: Float32Array, mask: Float32Array, { start, end }: FrameRange): PowerEstimate {
  using arena = new Arena();
  const mixture = arena.matrixFrom(powers, MEL_BANDS);
  const noiseMask = arena.matrixFrom(mask, MEL_BANDS);
  kernels.computeWeightedSum(noiseMask.pointer, -1, noiseMask.pointer, 0, 1.001, mask.length, noiseMask.pointer);
  const noise = multiplyElementwise(arena, noiseMask, mixture);
  // A cell's weight is the cube of its noise fraction: the estimate is reliable only where noise dominates.
  const weights = multiplyElementwise(arena, noiseMask, multiplyElementwise(arena, noiseMask, noiseMask));
  const weightedNoise = multiplyElementwise(arena, weights, noise);
  const computeMean = (matrix: Matrix) => computeMeanRow(arena, matrix).toArray();
  const [rangeWeights, rangeNoise] = [weights, weightedNoise].map((matrix) => computeMean(matrix.slice(start, end)));
  const [contextWeights, contextNoise] = [weights, weightedNoise].map(computeMean);
  const noisePower = sum(
    rangeNoise!.map((power, band) => {
      const maskedFraction = Math.max(0, 1 - rangeWeights![band]!);
      return power + (maskedFraction * contextNoise![band]!) / contextWeights![band]!;
    }),
  );
  const mixtureSpectrum = computeMean(mixture.slice(start, end));
  const mixturePower = sum(mixtureSpectrum);
  const maskedPower = Math.max(0, mixturePower - sum(computeMean(noise.slice(start, end))));
  return {
    speechPower: Math.max(mixturePower - noisePower, maskedPower / 2) + MIN_POWER,
    noisePower: noisePower + MIN_POWER,
    mixtureSpectrum,
  };
}

/** The fraction of the power that the mask gives to the noise. */
export function measureNoiseFraction(powers: Float32Array, mask: Float32Array): number {
  using arena = new Arena();
  const [mixture, gains] = [arena.rowFrom(powers), arena.rowFrom(mask)];
  const speechPower = kernels.computeDotProduct(mixture.pointer, gains.pointer, mixture.stride);
  return 1 - speechPower / (kernels.sumRow(mixture.pointer, mixture.stride) + MIN_POWER);
}
