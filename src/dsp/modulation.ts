/** Modulation depth: how far the short-term level of a signal varies, in each octave band of speech. */
import { sum } from "../compute/lists.ts";
import { Arena } from "../compute/matrix.ts";
import { BIN_HZ } from "./framing.ts";
import { computeSpectrogram } from "./stft.ts";

const OCTAVE_CENTRES_HZ = [250, 500, 1000, 2000, 4000];
/** Four frames span 105 ms, about one vowel. */
const SMOOTHING_FRAMES = 4;

/** Returns the ratio of the 0.9 quantile of `energies` to its `lowFraction` quantile, in dB; NaN if it is empty. */
export function computeDynamicRangeDb(energies: readonly number[], lowFraction: number): number {
  const sorted = energies.toSorted((first, second) => first - second);
  const getQuantile = (fraction: number) => sorted[Math.floor(fraction * sorted.length)]!;
  return 10 * Math.log10(getQuantile(0.9) / getQuantile(lowFraction));
}

/** `[octave]`: the range from the 0.1 to the 0.9 quantile of the level, in dB. `samples` are at the analysis rate. */
export function computeModulationDepthsDb(samples: Float32Array): number[] {
  using arena = new Arena();
  const powers = computeSpectrogram(arena, samples, "power");
  return OCTAVE_CENTRES_HZ.map((centreHz) => {
    const [firstBin, endBin] = [Math.SQRT1_2, Math.SQRT2].map((ratio) => Math.round((ratio * centreHz) / BIN_HZ));
    const energies = Array.from({ length: powers.rows }, (_, frame) =>
      sum(powers.row(frame).subarray(firstBin, endBin)),
    );
    const smoothed = energies
      .slice(SMOOTHING_FRAMES - 1)
      .map((_, frame) => sum(energies.slice(frame, frame + SMOOTHING_FRAMES)));
    return computeDynamicRangeDb(smoothed, 0.1);
  });
}
