/** Functions of each float in a run. Counts are multiples of 4, and `out` may be an input. */
import { approximateExp, approximateLog, ONE } from "./shared/series";

/** ln(value + offset), within 1e-6, for a positive, normal sum. */
export function computeLog(input: usize, count: i32, offset: f32, out: usize): void {
  const offsets = f32x4.splat(offset);
  for (let byteOffset = 0; byteOffset < count * 4; byteOffset += 16)
    v128.store(out + byteOffset, inline.always(approximateLog(f32x4.add(v128.load(input + byteOffset), offsets))));
}

/** 1 / (1 + e^(−value)), within 1e-5. */
export function computeSigmoid(input: usize, count: i32, out: usize): void {
  const one = v128.load32_splat(ONE);
  for (let offset = 0; offset < count * 4; offset += 16) {
    const odds = inline.always(approximateExp(f32x4.neg(v128.load(input + offset))));
    v128.store(out + offset, f32x4.div(one, f32x4.add(one, odds)));
  }
}

export function computeSqrt(input: usize, count: i32, out: usize): void {
  for (let offset = 0; offset < count * 4; offset += 16)
    v128.store(out + offset, f32x4.sqrt(v128.load(input + offset)));
}

/** first × firstWeight + second × secondWeight + offset. */
export function computeWeightedSum(
  first: usize,
  firstWeight: f32,
  second: usize,
  secondWeight: f32,
  offset: f32,
  count: i32,
  out: usize,
): void {
  const firstWeights = f32x4.splat(firstWeight);
  const secondWeights = f32x4.splat(secondWeight);
  const offsets = f32x4.splat(offset);
  for (let byteOffset = 0; byteOffset < count * 4; byteOffset += 16) {
    const left = f32x4.mul(v128.load(first + byteOffset), firstWeights);
    const right = f32x4.mul(v128.load(second + byteOffset), secondWeights);
    v128.store(out + byteOffset, f32x4.add(f32x4.add(left, right), offsets));
  }
}

export function computeMinimum(first: usize, second: usize, count: i32, out: usize): void {
  for (let offset = 0; offset < count * 4; offset += 16)
    v128.store(out + offset, f32x4.pmin(v128.load(first + offset), v128.load(second + offset)));
}

export function multiplyElements(first: usize, second: usize, count: i32, out: usize): void {
  for (let offset = 0; offset < count * 4; offset += 16)
    v128.store(out + offset, f32x4.mul(v128.load(first + offset), v128.load(second + offset)));
}

/** NMF's multiplicative update, in place: activation × factor + offset, with the factor squared if `isSquared`. */
export function updateActivations(activations: usize, factors: usize, isSquared: bool, offset: f32, count: i32): void {
  const offsets = f32x4.splat(offset);
  for (let byteOffset = 0; byteOffset < count * 4; byteOffset += 16) {
    const factor = v128.load(factors + byteOffset);
    const product = f32x4.mul(v128.load(activations + byteOffset), factor);
    v128.store(activations + byteOffset, f32x4.add(isSquared ? f32x4.mul(product, factor) : product, offsets));
  }
}

/** first / (second + offset). */
export function divideElements(first: usize, second: usize, offset: f32, count: i32, out: usize): void {
  const offsets = f32x4.splat(offset);
  for (let byteOffset = 0; byteOffset < count * 4; byteOffset += 16)
    v128.store(
      out + byteOffset,
      f32x4.div(v128.load(first + byteOffset), f32x4.add(v128.load(second + byteOffset), offsets)),
    );
}

/** Adds `pattern`, of `period` floats, cyclically to `count` floats of `out`. */
export function addRepeated(pattern: usize, period: i32, count: i32, out: usize): void {
  for (let start = out; start < out + count * 4; start += period * 4) {
    for (let offset = 0; offset < period * 4; offset += 16)
      v128.store(start + offset, f32x4.add(v128.load(start + offset), v128.load(pattern + offset)));
  }
}

/**
 * Attentive statistics pooling of `[row][column]` values, which are rectified first. Writes each column's weighted mean,
 * and then each column's weighted standard deviation.
 */
export function poolRectifiedStatistics(values: usize, weights: usize, rows: i32, columns: i32, out: usize): void {
  const zero = f32x4.splat(0);
  for (let column = 0; column < columns * 4; column += 16) {
    let totalWeight = f32x4.splat(1e-6);
    let total = zero;
    let totalSquares = zero;
    for (let offset = column; offset < rows * columns * 4; offset += columns * 4) {
      const value = f32x4.pmax(v128.load(values + offset), zero);
      const weight = v128.load(weights + offset);
      const weighted = f32x4.mul(value, weight);
      totalWeight = f32x4.add(totalWeight, weight);
      total = f32x4.add(total, weighted);
      totalSquares = f32x4.add(totalSquares, f32x4.mul(weighted, value));
    }
    const mean = f32x4.div(total, totalWeight);
    const variance = f32x4.pmax(f32x4.sub(f32x4.div(totalSquares, totalWeight), f32x4.mul(mean, mean)), zero);
    v128.store(out + column, mean);
    v128.store(out + columns * 4 + column, f32x4.sqrt(f32x4.add(variance, f32x4.splat(1e-4))));
  }
}
