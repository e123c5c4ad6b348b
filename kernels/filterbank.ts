/** The framing step of Kaldi's filterbank. */
import { sumRow } from "./vectors";

/** Removes the mean of `size` samples, a multiple of 8, then applies pre-emphasis and the window. */
export function preEmphasizeFrame(samples: usize, size: i32, coefficient: f32, window: usize, out: usize): void {
  const emphasizedMean = f32x4.splat(((1 - coefficient) * sumRow(samples, size)) / <f32>size);
  let previous = v128.load32_splat(samples);
  for (let offset = 0; offset < size * 4; offset += 16) {
    const current = v128.load(samples + offset);
    const delayed = f32x4.shuffle(previous, current, 3, 4, 5, 6);
    const emphasized = f32x4.sub(f32x4.sub(current, f32x4.mul(delayed, f32x4.splat(coefficient))), emphasizedMean);
    v128.store(out + offset, f32x4.mul(emphasized, v128.load(window + offset)));
    previous = current;
  }
}
