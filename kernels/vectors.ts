/** Kernels over rows of floats. `size` counts floats, padding included, and is a multiple of 8. */
import { findMaxLane, sumLanes } from "./shared/lanes";

/** nearest[row] = min(nearest[row], ‖rows[row] − point‖²). */
export function updateMinSquaredDistances(rows: usize, count: i32, size: i32, point: usize, nearest: usize): void {
  for (let index = 0; index < count; index++) {
    const row = rows + index * size * 4;
    let low = f32x4.splat(0);
    let high = low;
    for (let offset = 0; offset < size * 4; offset += 32) {
      const first = f32x4.sub(v128.load(row + offset), v128.load(point + offset));
      const second = f32x4.sub(v128.load(row + offset, 16), v128.load(point + offset, 16));
      low = f32x4.add(low, f32x4.mul(first, first));
      high = f32x4.add(high, f32x4.mul(second, second));
    }
    store<f32>(nearest + index * 4, min(load<f32>(nearest + index * 4), sumLanes(f32x4.add(low, high))));
  }
}

export function computeDotProduct(first: usize, second: usize, size: i32): f32 {
  let low = f32x4.splat(0);
  let high = low;
  for (let offset = 0; offset < size * 4; offset += 32) {
    low = f32x4.add(low, f32x4.mul(v128.load(first + offset), v128.load(second + offset)));
    high = f32x4.add(high, f32x4.mul(v128.load(first + offset, 16), v128.load(second + offset, 16)));
  }
  return sumLanes(f32x4.add(low, high));
}

export function copyFloats(from: usize, size: i32, to: usize): void {
  for (let offset = 0; offset < size * 4; offset += 32) {
    v128.store(to + offset, v128.load(from + offset));
    v128.store(to + offset, v128.load(from + offset, 16), 16);
  }
}

/** sum += scale × row. */
export function addScaledRow(row: usize, scale: f32, size: i32, sum: usize): void {
  const gain = f32x4.splat(scale);
  for (let offset = 0; offset < size * 4; offset += 16) {
    v128.store(sum + offset, f32x4.add(v128.load(sum + offset), f32x4.mul(v128.load(row + offset), gain)));
  }
}

/** Returns the first index that maximises values + offsets. An offset of −∞ excludes an index. */
export function findMaxSumIndex(values: usize, offsets: usize, size: i32): i32 {
  let maxima = f32x4.splat(-Infinity);
  for (let offset = 0; offset < size * 4; offset += 16) {
    maxima = f32x4.pmax(maxima, f32x4.add(v128.load(values + offset), v128.load(offsets + offset)));
  }
  const maximum = f32x4.splat(findMaxLane(maxima));
  for (let offset = 0; offset < size * 4; offset += 16) {
    const lanes = i32x4.bitmask(f32x4.eq(f32x4.add(v128.load(values + offset), v128.load(offsets + offset)), maximum));
    if (lanes) return (offset >> 2) + ctz(lanes);
  }
  return 0;
}

export function sumRow(row: usize, size: i32): f32 {
  let low = f32x4.splat(0);
  let high = low;
  for (let offset = 0; offset < size * 4; offset += 32) {
    low = f32x4.add(low, v128.load(row + offset));
    high = f32x4.add(high, v128.load(row + offset, 16));
  }
  return sumLanes(f32x4.add(low, high));
}

/** out = scale × row × gains. `out` may alias `row`. */
export function scaleRow(row: usize, scale: f32, gains: usize, size: i32, out: usize): void {
  const scales = f32x4.splat(scale);
  for (let offset = 0; offset < size * 4; offset += 16) {
    v128.store(out + offset, f32x4.mul(f32x4.mul(v128.load(row + offset), scales), v128.load(gains + offset)));
  }
}

/** maxima = max(maxima, scale × row). */
export function updateMaxima(row: usize, scale: f32, size: i32, maxima: usize): void {
  const scales = f32x4.splat(scale);
  for (let offset = 0; offset < size * 4; offset += 16) {
    v128.store(maxima + offset, f32x4.pmax(v128.load(maxima + offset), f32x4.mul(v128.load(row + offset), scales)));
  }
}

export function computeNegativeHalfSquares(points: usize, rows: i32, stride: i32, out: usize): void {
  for (let row = 0; row < rows; row++) {
    store<f32>(out + row * 4, -0.5 * computeDotProduct(points + row * stride * 4, points + row * stride * 4, stride));
  }
}
