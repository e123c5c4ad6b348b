/**
 * Decides whether the channels of a chunk can share the downmix's mask, which keeps a stereo image still. They can if
 * that mask finds about the same speech-to-noise ratio in each.
 */
import { FINE_BANDS } from "./bands.ts";

/** About 1 s, so that a window rarely spans two speakers' turns. */
const WINDOW_FRAMES = 64;
/** A window has speech if some channel has at least this ratio. */
const MIN_SPEECH_DB = -6;
const MAX_SPREAD_DB = 10;
const MAX_UNBALANCED_FRACTION = 0.25;

/** The power that `mask` keeps over the power that it removes, in dB. NaN for digital silence. */
function computeSnrDb(mask: Float32Array, powers: Float32Array, start: number, end: number): number {
  let [speechPower, noisePower] = [0, 0];
  for (let index = start; index < end; index++) {
    speechPower += mask[index]! ** 2 * powers[index]!;
    noisePower += (1 - mask[index]!) ** 2 * powers[index]!;
  }
  return 10 * Math.log10(speechPower / noisePower);
}

/** `mask` and each of `channelPowers` are `[frame][band]`, for the same frames. */
export function canShareMask(mask: Float32Array, channelPowers: readonly Float32Array[]): boolean {
  let [speechCount, unbalancedCount] = [0, 0];
  for (let start = 0; start < mask.length; start += WINDOW_FRAMES * FINE_BANDS) {
    const end = Math.min(mask.length, start + WINDOW_FRAMES * FINE_BANDS);
    const ratiosDb = channelPowers.map((powers) => computeSnrDb(mask, powers, start, end)).filter(Number.isFinite);
    const maxDb = Math.max(...ratiosDb);
    if (maxDb < MIN_SPEECH_DB) continue;
    speechCount++;
    if (maxDb - Math.min(...ratiosDb) > MAX_SPREAD_DB) unbalancedCount++;
  }
  return unbalancedCount <= MAX_UNBALANCED_FRACTION * speechCount;
}
