/**
 * Polynomial approximations, four floats at a time. Their constants are loaded from memory, since V8 rebuilds a vector
 * literal with three instructions on every iteration of a loop.
 */

/** Adding 1.5 × 2²³ to a float leaves the rounded integer in its low bits. */
export const ROUNDING_BIAS = memory.data<f32>([12582912]);
export const ONE = memory.data<f32>([1]);
const LN_2 = memory.data<f32>([Mathf.LN2]);
const LOG2_E = memory.data<f32>([Mathf.LOG2E]);
const SQRT_HALF = memory.data<f32>([Mathf.SQRT1_2]);
const EXP_BOUNDS = memory.data<f32>([-30, 30]);
/** Coefficients, from the highest order down. */
const EXP_SERIES = memory.data<f32>([1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1]);
const LOG_SERIES = memory.data<f32>([2.0 / 7, 2.0 / 5, 2.0 / 3, 2]);

function applyHornerStep(x: v128, sum: v128, coefficient: usize): v128 {
  return f32x4.add(f32x4.mul(sum, x), v128.load32_splat(coefficient));
}

/** e^value, within 1e-5 of it, for a value that is first clamped to ±30. */
export function approximateExp(value: v128): v128 {
  const roundingBias = v128.load32_splat(ROUNDING_BIAS);
  const power = f32x4.pmin(f32x4.pmax(value, v128.load32_splat(EXP_BOUNDS)), v128.load32_splat(EXP_BOUNDS, 4));
  const shifted = f32x4.add(f32x4.mul(power, v128.load32_splat(LOG2_E)), roundingBias);
  const remainder = f32x4.sub(power, f32x4.mul(f32x4.sub(shifted, roundingBias), v128.load32_splat(LN_2)));
  let series = inline.always(applyHornerStep(remainder, v128.load32_splat(EXP_SERIES), EXP_SERIES + 4));
  series = inline.always(applyHornerStep(remainder, series, EXP_SERIES + 8));
  series = inline.always(applyHornerStep(remainder, series, EXP_SERIES + 12));
  series = inline.always(applyHornerStep(remainder, series, EXP_SERIES + 16));
  series = inline.always(applyHornerStep(remainder, series, EXP_SERIES + 20));
  return i32x4.add(series, i32x4.shl(shifted, 23));
}

/** ln(value), within 1e-6, for a positive, normal value. */
export function approximateLog(value: v128): v128 {
  const one = v128.load32_splat(ONE);
  // value = 2^exponent × mantissa, with the mantissa between √½ and √2; ln(mantissa) = 2 artanh(ratio).
  const exponent = i32x4.shr_s(i32x4.sub(value, v128.load32_splat(SQRT_HALF)), 23);
  const mantissa = i32x4.sub(value, i32x4.shl(exponent, 23));
  const ratio = f32x4.div(f32x4.sub(mantissa, one), f32x4.add(mantissa, one));
  const square = f32x4.mul(ratio, ratio);
  let series = inline.always(applyHornerStep(square, v128.load32_splat(LOG_SERIES), LOG_SERIES + 4));
  series = inline.always(applyHornerStep(square, series, LOG_SERIES + 8));
  series = inline.always(applyHornerStep(square, series, LOG_SERIES + 12));
  return f32x4.add(f32x4.mul(f32x4.convert_i32x4_s(exponent), v128.load32_splat(LN_2)), f32x4.mul(series, ratio));
}
