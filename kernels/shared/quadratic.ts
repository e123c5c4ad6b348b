/**
 * Minimises x·Hx / 2 − b·x over x ≥ 0, by Lawson and Hanson's active-set steps on a swept tableau.
 * The tableau starts as H's lower triangle, in doubles; its side is a multiple of 4. Once the free variables are
 * swept, their diagonal entries are negative and `b` holds their optimum; for the others it holds the slope.
 */

/** A bound variable whose objective decrease is below this value is not freed, since that is rounding error. */
const MIN_GAIN = 1e-18;

function loadEntry(vector: usize, index: i32): f64 {
  return load<f64>(vector + index * 8);
}

function subtractScaled(pointer: usize, scale: v128, low: v128, high: v128): void {
  v128.store(pointer, f64x2.sub(v128.load(pointer), f64x2.mul(scale, low)));
  v128.store(pointer, f64x2.sub(v128.load(pointer, 16), f64x2.mul(scale, high)), 16);
}

/** Frees a bound variable, or binds a free one. `column` is scratch. */
function sweepPivot(tableau: usize, side: i32, b: usize, column: usize, pivot: i32): void {
  const stride = <usize>side * 8;
  const pivotRow = tableau + pivot * stride;
  const pivotColumn = tableau + pivot * 8;
  for (let index = 0; index < pivot; index += 2) v128.store(column + index * 8, v128.load(pivotRow + index * 8));
  for (let index = pivot; index < side; index++)
    store<f64>(column + index * 8, load<f64>(pivotColumn + index * stride));
  const inverse = 1 / loadEntry(column, pivot);
  const inverses = f64x2.splat(inverse);
  const pivotValue = loadEntry(b, pivot);
  const pivotScale = f64x2.splat(pivotValue * inverse);
  for (let row = 0; row < side; row += 4) {
    const scales = column + row * 8;
    const scale0 = f64x2.mul(v128.load64_splat(scales), inverses);
    const scale1 = f64x2.mul(v128.load64_splat(scales, 8), inverses);
    const scale2 = f64x2.mul(v128.load64_splat(scales, 16), inverses);
    const scale3 = f64x2.mul(v128.load64_splat(scales, 24), inverses);
    let to = tableau + row * stride;
    for (let from = column; from <= scales; from += 32, to += 32) {
      const low = v128.load(from);
      const high = v128.load(from, 16);
      inline.always(subtractScaled(to, scale0, low, high));
      inline.always(subtractScaled(to + stride, scale1, low, high));
      inline.always(subtractScaled(to + 2 * stride, scale2, low, high));
      inline.always(subtractScaled(to + 3 * stride, scale3, low, high));
    }
    inline.always(subtractScaled(b + row * 8, pivotScale, v128.load(scales), v128.load(scales, 16)));
  }
  const gain = abs(inverse);
  const gains = f64x2.splat(gain);
  for (let index = 0; index < pivot; index += 2)
    v128.store(pivotRow + index * 8, f64x2.mul(v128.load(column + index * 8), gains));
  for (let index = pivot + 1; index < side; index++)
    store<f64>(pivotColumn + index * stride, loadEntry(column, index) * gain);
  store<f64>(pivotRow + pivot * 8, -inverse);
  store<f64>(b + pivot * 8, pivotValue * gain);
}

/**
 * `x` contains the initial point on entry and the solution on return, of `count` variables. Overwrites `tableau` and
 * `b`.
 */
export function minimizeQuadratic(tableau: usize, side: i32, count: i32, b: usize, x: usize, column: usize): void {
  for (let index = 0; index < count; index++) if (loadEntry(x, index) > 0) sweepPivot(tableau, side, b, column, index);
  // Rounding could make the steps cycle, so their number is bounded.
  for (let steps = 0; steps < 8 * count; steps++) {
    let blocking = -1;
    let stepLength: f64 = 1;
    let entering = -1;
    let bestGain = MIN_GAIN;
    for (let index = 0; index < count; index++) {
      const diagonal = loadEntry(tableau, index * (side + 1));
      const value = loadEntry(b, index);
      if (diagonal < 0) {
        const current = loadEntry(x, index);
        if (current + stepLength * (value - current) < 0) {
          stepLength = current / (current - value);
          blocking = index;
        }
      } else if (value * abs(value) > bestGain * diagonal) {
        bestGain = (value * value) / diagonal;
        entering = index;
      }
    }
    for (let index = 0; index < count; index++) {
      if (loadEntry(tableau, index * (side + 1)) > 0) continue;
      const moved = loadEntry(x, index) + stepLength * (loadEntry(b, index) - loadEntry(x, index));
      store<f64>(x + index * 8, moved > 0 && index !== blocking ? moved : 0);
    }
    if (blocking < 0 && entering < 0) return;
    sweepPivot(tableau, side, b, column, blocking < 0 ? entering : blocking);
  }
}
