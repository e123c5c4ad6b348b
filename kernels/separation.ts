/** Kernels that apply a mask at a recording's native rate. */
import { ONE } from "./shared/series";

/**
 * Bilinear interpolation of a mask: by `weight` from `earlier` to `later`, and at multiples of `binStep` bins. It also
 * reads one bin past the last position.
 */
export function interpolateMask(earlier: usize, later: usize, weight: f32, binStep: f32, count: i32, out: usize): void {
  const weights = f32x4.splat(weight);
  for (let index = 0; index < count; index++) {
    const position = <f32>index * binStep;
    const bin = <i32>position;
    const from = v128.load64_zero(earlier + bin * 4);
    const pair = f32x4.add(from, f32x4.mul(weights, f32x4.sub(v128.load64_zero(later + bin * 4), from)));
    const low = f32x4.extract_lane(pair, 0);
    store<f32>(out + index * 4, low + (position - <f32>bin) * (f32x4.extract_lane(pair, 1) - low));
  }
}

/**
 * Subtracts `speech` from `mixture` in place, leaving the noise. `speech` is first quantised to `step`, unless that is
 * 0, and clamped so that both signals are within `-limit` to `limit - step`. `count` is rounded up to 4.
 */
export function subtractSpeech(mixture: usize, speech: usize, count: i32, step: f32, limit: f32): void {
  const minValue = f32x4.splat(-limit);
  const maxValue = f32x4.splat(limit - step);
  const steps = f32x4.splat(step);
  const perStep = f32x4.splat(1 / step);
  for (let offset = 0; offset < count * 4; offset += 16) {
    const mixtureValues = v128.load(mixture + offset);
    let speechValues = f32x4.pmin(
      f32x4.pmax(v128.load(speech + offset), f32x4.sub(mixtureValues, maxValue)),
      f32x4.sub(mixtureValues, minValue),
    );
    if (step > 0) speechValues = f32x4.mul(f32x4.nearest(f32x4.mul(speechValues, perStep)), steps);
    speechValues = f32x4.pmin(f32x4.pmax(speechValues, minValue), maxValue);
    v128.store(speech + offset, speechValues);
    v128.store(mixture + offset, f32x4.sub(mixtureValues, speechValues));
  }
}

/** The mean power of noise over the minimum of its smoothed power. */
const MINIMUM_BIAS = memory.data<f32>([3]);
/** The weight of the previous frame in the decision-directed SNR. */
const PREVIOUS_WEIGHT = memory.data<f32>([0.9]);
/** Prevents division by zero, and subnormal values in digital silence. */
const MIN_POWER = memory.data<f32>([1e-20]);

/**
 * Multiplies `count` `gains` by 1 − `strength` × (1 − the Wiener gain), at least 0, for one frame of `powers`. `state`
 * has four rows of `count`: the smoothed power, its minimum in this period and in the last, and the last speech power.
 */
export function scaleByWienerGains(
  powers: usize,
  count: i32,
  state: usize,
  smoothing: f32,
  strength: f32,
  gains: usize,
): void {
  const rowBytes = count * 4;
  const zero = f32x4.splat(0);
  const one = v128.load32_splat(ONE);
  const minPower = v128.load32_splat(MIN_POWER);
  const minimumBias = v128.load32_splat(MINIMUM_BIAS);
  const previousWeight = v128.load32_splat(PREVIOUS_WEIGHT);
  const smoothings = f32x4.splat(smoothing);
  const strengths = f32x4.splat(strength);
  for (let offset = 0; offset < rowBytes; offset += 16) {
    const cell = state + offset;
    const power = f32x4.add(v128.load(powers + offset), minPower);
    const smoothed = f32x4.add(power, f32x4.mul(smoothings, f32x4.sub(v128.load(cell), power)));
    const minimum = f32x4.pmin(v128.load(cell + rowBytes), smoothed);
    const noise = f32x4.mul(minimumBias, f32x4.pmin(minimum, v128.load(cell + 2 * rowBytes)));
    const excess = f32x4.pmax(f32x4.sub(power, noise), zero);
    const previous = v128.load(cell + 3 * rowBytes);
    const speech = f32x4.add(excess, f32x4.mul(previousWeight, f32x4.sub(previous, excess)));
    const gain = f32x4.div(speech, f32x4.add(f32x4.add(speech, noise), minPower));
    v128.store(cell, smoothed);
    v128.store(cell + rowBytes, minimum);
    v128.store(cell + 3 * rowBytes, f32x4.mul(f32x4.mul(gain, gain), power));
    const scale = f32x4.pmax(f32x4.sub(one, f32x4.mul(strengths, f32x4.sub(one, gain))), zero);
    v128.store(gains + offset, f32x4.mul(v128.load(gains + offset), scale));
  }
}
