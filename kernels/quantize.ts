/** Quantises floats to 16-bit integers for `multiplyIntegerMatrices`. If `rectify`, negative values become zero. */
import { findMaxLane } from "./shared/lanes";
import { multiplyPanels } from "./shared/panels";
import { ROUNDING_BIAS } from "./shared/series";

/** Returns the maximum magnitude for which a sum of `depth` products fits in 32 bits. */
function computeIntegerLimit(depth: i32): f32 {
  return floor(sqrt(<f32>2.14e9 / <f32>depth));
}

function computePeak(from: usize, count: i32, rectify: bool): f32 {
  let maxima = f32x4.splat(1e-30);
  let minima = maxima;
  for (let address = from; address < from + count * 4; address += 32) {
    const low = v128.load(address);
    const high = v128.load(address, 16);
    maxima = f32x4.pmax(maxima, f32x4.pmax(low, high));
    minima = f32x4.pmin(minima, f32x4.pmin(low, high));
  }
  return findMaxLane(rectify ? maxima : f32x4.pmax(maxima, f32x4.neg(minima)));
}

function roundRow(from: usize, count: i32, gain: f32, rectify: bool, to: usize): void {
  const lowerBound = f32x4.splat(rectify ? 0 : -Infinity);
  const gains = f32x4.splat(gain);
  const bias = v128.load32_splat(ROUNDING_BIAS);
  for (const end = to + count * 2; to < end; from += 32, to += 16) {
    const low = f32x4.add(f32x4.mul(f32x4.pmax(v128.load(from), lowerBound), gains), bias);
    const high = f32x4.add(f32x4.mul(f32x4.pmax(v128.load(from, 16), lowerBound), gains), bias);
    v128.store(to, i16x8.narrow_i32x4_s(i32x4.sub(low, bias), i32x4.sub(high, bias)));
  }
}

/** Rows are `stride` values apart, a multiple of 8. Each row's scale factor is written to `scales`. */
export function quantizeRows(from: usize, rows: i32, stride: i32, rectify: bool, to: usize, scales: usize): void {
  const limit = computeIntegerLimit(stride);
  for (let row = 0; row < rows; row++) {
    const source = from + row * stride * 4;
    const peak = computePeak(source, stride, rectify);
    store<f32>(scales + row * 4, peak / limit);
    roundRow(source, stride, limit / peak, rectify, to + row * stride * 2);
  }
}

/**
 * A 3 × 3 convolution of `[frame][band][channel]`, with `[3 bands][3 frames][channel]` weights. The grid is quantised
 * with one scale into `padded`, `[frame + 2][band + 2][channel]`, which must be zeros. A patch is then three runs, one
 * in each frame, so the weights are copied to `reordered` with the frame as their first axis.
 */
export function convolveGrid(
  grid: usize,
  frames: i32,
  bands: i32,
  channels: i32,
  rectify: bool,
  weights: usize,
  weightScales: usize,
  biases: usize,
  panels: i32,
  reordered: usize,
  padded: usize,
  rowScales: usize,
  out: usize,
): void {
  const width = bands * channels;
  const bandBytes = channels * 2;
  const frameBytes = (bands + 2) * bandBytes;
  const tapBytes = channels * 16;
  for (let tap = 0; tap < 9 * panels; tap++) {
    const source = tap - (tap % 9) + (tap % 3) * 3 + (tap % 9) / 3;
    memory.copy(reordered + tap * tapBytes, weights + source * tapBytes, tapBytes);
  }
  const gain = computeIntegerLimit(9 * channels) / computePeak(grid, frames * width, rectify);
  for (let frame = 0; frame < frames; frame++)
    roundRow(grid + frame * width * 4, width, gain, rectify, padded + (frame + 1) * frameBytes + bandBytes);
  for (let band = 0; band < bands; band++) store<f32>(rowScales + band * 4, 1 / gain);
  for (let frame = 0; frame < frames; frame++) {
    const from = padded + frame * frameBytes;
    const to = out + frame * bands * panels * 32;
    multiplyPanels<i16>(
      from,
      bandBytes,
      rowScales,
      bands,
      (3 * channels) / 2,
      3,
      frameBytes,
      reordered,
      weightScales,
      biases,
      panels,
      to,
      panels * 32,
      false,
    );
  }
}
