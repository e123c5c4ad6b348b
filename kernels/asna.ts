/**
 * The ASNA kernels. They minimise Σ scale × KL(target ‖ model) over the bins, where the model is a non-negative sum of
 * atoms. Rows have `size` floats, a multiple of 8; the scale is 0 in their padding. An atom's slope is the negative
 * gradient of the divergence by its weight. `members` lists the working set's atoms, as 32-bit indices.
 */
import { computeLowerGram } from "./shared/gram";
import { sumLanes } from "./shared/lanes";
import { minimizeQuadratic } from "./shared/quadratic";

/** Keeps the model above zero. */
const MODEL_FLOOR: f32 = 1e-12;
/** A curvature floor for the bins whose target is 0. */
const MIN_CURVATURE: f32 = 0.001;
/** The norm of a weighted atom in 16-bit integers. */
const INTEGER_NORM: f32 = 32000;
/** Added to the Hessian's unit diagonal, so that equal atoms leave it invertible. */
const RIDGE = 1e-7;
const MIN_STEP: f32 = 1e-9;

/** Fills `residual`, whose dot product with an atom is its slope. Returns an approximation of the divergence. */
export function computeAsnaResidual(target: usize, model: usize, scales: usize, size: i32, residual: usize): f32 {
  let divergence = f32x4.splat(0);
  for (let offset = 0; offset < size * 4; offset += 16) {
    const targetValues = v128.load(target + offset);
    const modelValues = v128.load(model + offset);
    const error = f32x4.sub(targetValues, modelValues);
    const scaled = f32x4.mul(error, v128.load(scales + offset));
    v128.store(residual + offset, f32x4.div(scaled, modelValues));
    divergence = f32x4.add(divergence, f32x4.div(f32x4.mul(scaled, error), f32x4.add(targetValues, modelValues)));
  }
  return sumLanes(divergence);
}

/**
 * Appends to the `count` members up to `limit` other atoms: those with the highest slopes above `minSlope`. Returns the
 * new count, and writes their slopes to `candidateSlopes`. Overwrites `slopes`.
 */
export function selectAsnaCandidates(
  slopes: usize,
  size: i32,
  minSlope: f32,
  members: usize,
  count: i32,
  limit: i32,
  candidateSlopes: usize,
): i32 {
  for (let offset = 0; offset < count; offset++) store<f32>(slopes + load<i32>(members + offset * 4) * 4, -Infinity);
  const candidates = members + count * 4;
  let candidateCount = 0;
  let threshold = minSlope;
  for (let first = 0; first < size && limit > 0; first += 4) {
    let lanes = i32x4.bitmask(f32x4.gt(v128.load(slopes + first * 4), f32x4.splat(threshold)));
    for (; lanes; lanes &= lanes - 1) {
      const atom = first + ctz(lanes);
      const slope = load<f32>(slopes + atom * 4);
      if (slope <= threshold) continue;
      if (candidateCount < limit) candidateCount++;
      let offset = (candidateCount - 1) * 4;
      for (; offset > 0 && load<f32>(candidateSlopes + offset - 4) < slope; offset -= 4) {
        store<f32>(candidateSlopes + offset, load<f32>(candidateSlopes + offset - 4));
        store<i32>(candidates + offset, load<i32>(candidates + offset - 4));
      }
      store<f32>(candidateSlopes + offset, slope);
      store<i32>(candidates + offset, atom);
      if (candidateCount === limit) threshold = load<f32>(candidateSlopes + (limit - 1) * 4);
    }
  }
  return count + candidateCount;
}

/**
 * Writes the square root of each bin's second derivative: the observed one, or the expected one if `useFisherScoring`.
 */
export function computeAsnaCurvature(
  target: usize,
  model: usize,
  scales: usize,
  size: i32,
  useFisherScoring: bool,
  out: usize,
): void {
  for (let offset = 0; offset < size * 4; offset += 16) {
    const targetValues = v128.load(target + offset);
    const inverse = f32x4.div(f32x4.splat(1), v128.load(model + offset));
    // Where the target is 0, the divergence is linear, so both curvatures are 0.
    const ratio = useFisherScoring
      ? v128.and(f32x4.splat(1), f32x4.gt(targetValues, f32x4.splat(0)))
      : f32x4.mul(targetValues, inverse);
    const curvature = f32x4.add(f32x4.mul(ratio, inverse), f32x4.splat(MIN_CURVATURE));
    v128.store(out + offset, f32x4.sqrt(f32x4.mul(curvature, v128.load(scales + offset))));
  }
}

/** Writes each member's exact slope, and its product with the curvature as a row of integers and a norm. */
export function weightAsnaAtoms(
  atoms: usize,
  size: i32,
  members: usize,
  count: i32,
  residual: usize,
  curvature: usize,
  slopes: usize,
  norms: usize,
  weighted: usize,
): void {
  // Adding 1.5 × 2²³ leaves the rounded integer in the float's low bits.
  const roundingBias = f32x4.splat(12582912);
  for (let member = 0; member < count; member++) {
    const atom = atoms + <usize>load<i32>(members + member * 4) * size * 4;
    let slopeLow = f32x4.splat(0);
    let slopeHigh = slopeLow;
    let squaresLow = slopeLow;
    let squaresHigh = slopeLow;
    for (let offset = 0; offset < size * 4; offset += 32) {
      let low = v128.load(atom + offset);
      let high = v128.load(atom + offset, 16);
      slopeLow = f32x4.add(slopeLow, f32x4.mul(low, v128.load(residual + offset)));
      slopeHigh = f32x4.add(slopeHigh, f32x4.mul(high, v128.load(residual + offset, 16)));
      low = f32x4.mul(low, v128.load(curvature + offset));
      high = f32x4.mul(high, v128.load(curvature + offset, 16));
      squaresLow = f32x4.add(squaresLow, f32x4.mul(low, low));
      squaresHigh = f32x4.add(squaresHigh, f32x4.mul(high, high));
    }
    const norm = sqrt(sumLanes(f32x4.add(squaresLow, squaresHigh)));
    store<f32>(slopes + member * 4, sumLanes(f32x4.add(slopeLow, slopeHigh)));
    store<f32>(norms + member * 4, norm);
    const gain = f32x4.splat(INTEGER_NORM / norm);
    const row = weighted + member * size * 2;
    for (let offset = 0; offset < size * 4; offset += 32) {
      const low = f32x4.mul(f32x4.mul(v128.load(atom + offset), v128.load(curvature + offset)), gain);
      const high = f32x4.mul(f32x4.mul(v128.load(atom + offset, 16), v128.load(curvature + offset, 16)), gain);
      const rounded = i16x8.narrow_i32x4_s(
        i32x4.sub(f32x4.add(low, roundingBias), roundingBias),
        i32x4.sub(f32x4.add(high, roundingBias), roundingBias),
      );
      v128.store(row + (offset >> 1), rounded);
    }
  }
}

/**
 * Writes to `proposal` the non-negative weights that minimise the divergence's second-order expansion at `weights`. The
 * quantised Hessian is inexact, which affects only the convergence rate, since the slopes are exact. `scratch` has side
 * × (side + 3) doubles, where side is `count` rounded up to a multiple of 4.
 */
export function proposeAsnaWeights(
  weighted: usize,
  size: i32,
  count: i32,
  slopes: usize,
  norms: usize,
  weights: usize,
  scratch: usize,
  proposal: usize,
): void {
  const side = (count + 3) & ~3;
  const b = scratch;
  const x = b + side * 8;
  const column = x + side * 8;
  const hessian = column + side * 8;
  memory.fill(b, 0, side * 8);
  computeLowerGram(weighted, side, size, 1 / (<f64>INTEGER_NORM * INTEGER_NORM), hessian);
  // In units that make the diagonal 1, b = slopes + Hessian × weights.
  for (let row = 0; row < count; row++) {
    const norm = <f64>load<f32>(norms + row * 4);
    const scaledWeight = load<f32>(weights + row * 4) * norm;
    const entries = hessian + row * side * 8;
    const diagonal = load<f64>(entries + row * 8) + RIDGE;
    let sum = load<f32>(slopes + row * 4) / norm + diagonal * scaledWeight;
    for (let offset = 0; offset < row * 8; offset += 8) {
      sum += load<f64>(entries + offset) * load<f64>(x + offset);
      store<f64>(b + offset, load<f64>(b + offset) + load<f64>(entries + offset) * scaledWeight);
    }
    store<f64>(entries + row * 8, diagonal);
    store<f64>(x + row * 8, scaledWeight);
    store<f64>(b + row * 8, sum);
  }
  minimizeQuadratic(hessian, side, count, b, x, column);
  for (let offset = 0; offset < count; offset++) {
    store<f32>(proposal + offset * 4, <f32>(load<f64>(x + offset * 8) / load<f32>(norms + offset * 4)));
  }
}

/** The weighted sum of the members, above a floor. */
export function computeAsnaModel(
  atoms: usize,
  size: i32,
  members: usize,
  count: i32,
  weights: usize,
  model: usize,
): void {
  for (let offset = 0; offset < size * 4; offset += 16) v128.store(model + offset, f32x4.splat(MODEL_FLOOR));
  for (let member = 0; member < count; member++) {
    if (load<f32>(weights + member * 4) === 0) continue;
    const atom = atoms + <usize>load<i32>(members + member * 4) * size * 4;
    const weight = v128.load32_splat(weights + member * 4);
    for (let offset = 0; offset < size * 4; offset += 32) {
      v128.store(model + offset, f32x4.add(v128.load(model + offset), f32x4.mul(v128.load(atom + offset), weight)));
      v128.store(
        model + offset,
        f32x4.add(v128.load(model + offset, 16), f32x4.mul(v128.load(atom + offset, 16), weight)),
        16,
      );
    }
  }
}

function interpolate(from: v128, to: v128, step: f32): v128 {
  return f32x4.add(f32x4.mul(from, f32x4.splat(1 - step)), f32x4.mul(to, f32x4.splat(step)));
}

/** Returns the divergence's directional derivative at the fraction `step` from the model `from` to the model `to`. */
function computeDerivative(target: usize, from: usize, to: usize, scales: usize, size: i32, step: f32): f32 {
  let sum = f32x4.splat(0);
  for (let offset = 0; offset < size * 4; offset += 16) {
    const model = inline.always(interpolate(v128.load(from + offset), v128.load(to + offset), step));
    const change = f32x4.mul(f32x4.sub(v128.load(to + offset), v128.load(from + offset)), v128.load(scales + offset));
    sum = f32x4.add(sum, f32x4.mul(change, f32x4.div(f32x4.sub(model, v128.load(target + offset)), model)));
  }
  return sumLanes(sum);
}

/**
 * A backtracking line search: moves `model` towards `proposed` by the first of 1, 1/2, 1/4… that provably lowers the
 * divergence, and returns that step, or 0. By convexity, the derivatives at the middle and the end bound the change.
 */
export function searchAsnaStep(target: usize, model: usize, proposed: usize, scales: usize, size: i32): f32 {
  let step: f32 = 1;
  let endDerivative = computeDerivative(target, model, proposed, scales, size, step);
  while (!(endDerivative <= 0)) {
    const middleDerivative = computeDerivative(target, model, proposed, scales, size, step / 2);
    if (middleDerivative + endDerivative <= 0) break;
    endDerivative = middleDerivative;
    step /= 2;
    if (step < MIN_STEP) return 0;
  }
  for (let offset = 0; offset < size * 4; offset += 16) {
    v128.store(
      model + offset,
      inline.always(interpolate(v128.load(model + offset), v128.load(proposed + offset), step)),
    );
  }
  return step;
}

/** Returns the maximum feasible slope: signed for all `count` members, and absolute for the first `active`. */
export function findMaxAsnaSlope(slopes: usize, active: i32, count: i32): f32 {
  let maxSlope: f32 = 0;
  for (let index = 0; index < count; index++) {
    const slope = load<f32>(slopes + index * 4);
    maxSlope = max(maxSlope, index < active ? abs(slope) : slope);
  }
  return maxSlope;
}

/**
 * Interpolates `weights` towards `proposal` by `step`, and removes the members with weight 0. Returns the new count.
 */
export function commitAsnaWeights(members: usize, count: i32, weights: usize, proposal: usize, step: f32): i32 {
  let activeCount = 0;
  for (let offset = 0; offset < count * 4; offset += 4) {
    const weight: f32 = (1 - step) * load<f32>(weights + offset) + step * load<f32>(proposal + offset);
    store<f32>(weights + offset, 0);
    if (!(weight > 0)) continue;
    store<f32>(weights + activeCount * 4, weight);
    store<i32>(members + activeCount * 4, load<i32>(members + offset));
    activeCount++;
  }
  return activeCount;
}
