/** Softmax over row-major floats. Strides count floats, and are multiples of 8. */
import { findMaxLane, sumLanes } from "./shared/lanes";
import { approximateExp } from "./shared/series";

/** Replaces each row's first `columns` values by the softmax of `scale` times them, and its padding by zeros. */
export function applySoftmax(values: usize, rows: i32, columns: i32, stride: i32, scale: f32): void {
  const scales = f32x4.splat(scale);
  for (let row = values; row < values + rows * stride * 4; row += stride * 4) {
    const end = row + stride * 4;
    for (let address = row + columns * 4; address < end; address += 4) store<f32>(address, -Infinity);
    let maxima = f32x4.splat(-Infinity);
    for (let address = row; address < end; address += 16) maxima = f32x4.pmax(maxima, v128.load(address));
    const maximum = f32x4.splat(findMaxLane(maxima));
    let sums = f32x4.splat(0);
    for (let address = row; address < end; address += 16) {
      const odds = inline.always(approximateExp(f32x4.mul(f32x4.sub(v128.load(address), maximum), scales)));
      sums = f32x4.add(sums, odds);
      v128.store(address, odds);
    }
    const gain = f32x4.splat(1 / sumLanes(sums));
    for (let address = row; address < end; address += 16) v128.store(address, f32x4.mul(v128.load(address), gain));
    memory.fill(row + columns * 4, 0, (stride - columns) * 4);
  }
}
