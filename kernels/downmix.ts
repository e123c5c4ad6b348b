/** Kernels for downmixing and resampling to the analysis rate. */
import { multiplyFloatMatrices } from "./product";
import { sumLanes } from "./shared/lanes";

/** Accumulates relative to the first sample, so that the mean of a constant signal is exact. */
export function computeSampleMean(samples: usize, count: i32): f32 {
  const first = load<f32>(samples);
  const origin = f32x4.splat(first);
  let sums = f32x4.splat(0);
  let offset = 0;
  for (; offset + 4 <= count; offset += 4) sums = f32x4.add(sums, f32x4.sub(v128.load(samples + offset * 4), origin));
  let sum = sumLanes(sums);
  for (; offset < count; offset++) sum += load<f32>(samples + offset * 4) - first;
  return first + sum / <f32>count;
}

/** Subtracts a linear ramp from `start` to `end`, in place. `count` is rounded up to 4. */
export function subtractRamp(samples: usize, count: i32, start: f32, end: f32): void {
  const slope = (end - start) / <f32>count;
  const step = f32x4.splat(4 * slope);
  let ramp = f32x4.add(f32x4.splat(start), f32x4.mul(f32x4.splat(slope), f32x4(1, 2, 3, 4)));
  for (let offset = 0; offset < count * 4; offset += 16) {
    v128.store(samples + offset, f32x4.sub(v128.load(samples + offset), ramp));
    ramp = f32x4.add(ramp, step);
  }
}

/**
 * Polyphase filtering. Output `n` lies `(phase + n × down) / up` samples into `samples`, and is their product with the
 * nearest of the `[filterCount + 1][taps]` filters. The filters of 8 consecutive outputs, each shifted to its start, are
 * a panel of a matrix product, whose rows are the input at each period of the phases. `count` is rounded up to 8, and
 * `panel` has room for `taps + ceil(7 × down / up)` steps.
 */
export function resampleSamples(
  samples: usize,
  filters: usize,
  filterCount: i32,
  taps: i32,
  up: i32,
  down: i32,
  phase: i32,
  count: i32,
  panel: usize,
  out: usize,
): void {
  const filtersPerPhase = <f32>filterCount / <f32>up;
  // `period` is the least common multiple of `up` and 8.
  const repeatCount = 8 >> min(3, ctz(up));
  const period = repeatCount * up;
  for (let first = 0; first < min(period, count); first += 8) {
    const position = <i64>phase + <i64>first * down;
    const firstPhase = <i32>(position % up);
    const depth = taps + (firstPhase + 7 * down) / up;
    memory.fill(panel, 0, depth * 32);
    for (let lane = 0; lane < 8; lane++) {
      const lanePosition = firstPhase + lane * down;
      const filter = filters + <i32>(<f32>(lanePosition % up) * filtersPerPhase + 0.5) * taps * 4;
      const column = panel + (lanePosition / up) * 32 + lane * 4;
      for (let tap = 0; tap < taps; tap++) store<f32>(column + tap * 32, load<f32>(filter + tap * 4));
    }
    const from = samples + <usize>(position / up) * 4;
    const rows = (count - first + period - 1) / period;
    multiplyFloatMatrices(from, repeatCount * down * 4, rows, depth, panel, 1, out + first * 4, period * 4, false);
  }
}
