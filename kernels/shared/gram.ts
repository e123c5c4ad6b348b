/** The Gram matrix of rows of 16-bit integers. */

/** Stores the lane sums of two vectors, scaled, as two doubles. */
function storeSums(out: usize, first: v128, second: v128, scale: v128): void {
  const pairs = i32x4.add(v128.shuffle<i32>(first, second, 0, 4, 1, 5), v128.shuffle<i32>(first, second, 2, 6, 3, 7));
  const sums = i32x4.add(pairs, v128.shuffle<i32>(pairs, pairs, 2, 3, 0, 1));
  v128.store(out, f64x2.mul(f64x2.convert_low_i32x4_s(sums), scale));
}

/**
 * Fills the lower triangle of `out`, `count` × `count` doubles, with the rows' dot products times `scale`. `count` is a
 * multiple of 4, and each row's norm must be at most 46,000.
 */
export function computeLowerGram(rows: usize, count: i32, size: i32, scale: f64, out: usize): void {
  const stride = <usize>size * 2;
  const scales = f64x2.splat(scale);
  for (let row = 0; row < count; row += 4) {
    for (let column = 0; column < row + 4; column += 2) {
      let even0 = i32x4.splat(0);
      let odd0 = even0;
      let even1 = even0;
      let odd1 = even0;
      let even2 = even0;
      let odd2 = even0;
      let even3 = even0;
      let odd3 = even0;
      let left = rows + row * stride;
      let right = rows + column * stride;
      const end = right + stride;
      do {
        const even = v128.load(right);
        const odd = v128.load(right + stride);
        let value = v128.load(left);
        even0 = i32x4.add(even0, i32x4.dot_i16x8_s(value, even));
        odd0 = i32x4.add(odd0, i32x4.dot_i16x8_s(value, odd));
        value = v128.load(left + stride);
        even1 = i32x4.add(even1, i32x4.dot_i16x8_s(value, even));
        odd1 = i32x4.add(odd1, i32x4.dot_i16x8_s(value, odd));
        value = v128.load(left + 2 * stride);
        even2 = i32x4.add(even2, i32x4.dot_i16x8_s(value, even));
        odd2 = i32x4.add(odd2, i32x4.dot_i16x8_s(value, odd));
        value = v128.load(left + 3 * stride);
        even3 = i32x4.add(even3, i32x4.dot_i16x8_s(value, even));
        odd3 = i32x4.add(odd3, i32x4.dot_i16x8_s(value, odd));
        left += 16;
        right += 16;
      } while (right < end);
      const to = out + (row * count + column) * 8;
      inline.always(storeSums(to, even0, odd0, scales));
      inline.always(storeSums(to + count * 8, even1, odd1, scales));
      inline.always(storeSums(to + count * 16, even2, odd2, scales));
      inline.always(storeSums(to + count * 24, even3, odd3, scales));
    }
  }
}
