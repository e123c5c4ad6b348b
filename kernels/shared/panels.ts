/** The dense product of rows with packed panels, as `product.ts` defines it. `T` is `f32` or `i16`. */

/** Rows of `left` that stay in cache while every panel passes over them. */
const BLOCK_ROWS = 32;

export function multiplyAdd<T>(sum: v128, left: v128, right: v128): v128 {
  return isFloat<T>() ? f32x4.add(sum, f32x4.mul(left, right)) : i32x4.add(sum, i32x4.dot_i16x8_s(left, right));
}

/** Stores 8 sums at byte offset `column` of a row. Integer sums are scaled, and then have the biases added. */
export function storeRow<T>(
  row: usize,
  column: usize,
  low: v128,
  high: v128,
  rowScale: usize,
  columnScales: usize,
  biases: usize,
  accumulate: bool,
): void {
  let first = low;
  let second = high;
  if (!isFloat<T>()) {
    const scale = v128.load32_splat(rowScale);
    first = f32x4.mul(f32x4.convert_i32x4_s(low), f32x4.mul(scale, v128.load(columnScales + column)));
    second = f32x4.mul(f32x4.convert_i32x4_s(high), f32x4.mul(scale, v128.load(columnScales + column, 16)));
    if (biases) {
      first = f32x4.add(first, v128.load(biases + column));
      second = f32x4.add(second, v128.load(biases + column, 16));
    }
  }
  const out = row + column;
  if (accumulate) {
    first = f32x4.add(first, v128.load(out));
    second = f32x4.add(second, v128.load(out, 16));
  }
  v128.store(out, first);
  v128.store(out, second, 16);
}

/** A row of `left` consists of `runCount` runs of `runSteps` depth steps, which start `runStride` bytes apart. */
export function multiplyPanels<T>(
  left: usize,
  leftStride: usize,
  rowScales: usize,
  rows: i32,
  runSteps: i32,
  runCount: i32,
  runStride: usize,
  right: usize,
  columnScales: usize,
  biases: usize,
  panels: i32,
  out: usize,
  outStride: usize,
  accumulate: bool,
): void {
  const runBytes = runSteps * 32;
  for (let block = 0; block < rows; block += BLOCK_ROWS) {
    const blockEnd = min(block + BLOCK_ROWS, rows);
    for (let panel = 0; panel < panels; panel++) {
      const panelStart = right + panel * runCount * runBytes;
      const panelEnd = panelStart + runCount * runBytes;
      const column = panel * 32;
      for (let row = block; row < blockEnd; row += 4) {
        // Past the last row, a tile repeats that row and stores nothing.
        const stride1 = min(1, rows - 1 - row) * leftStride;
        const stride2 = min(2, rows - 1 - row) * leftStride;
        const stride3 = min(3, rows - 1 - row) * leftStride;
        let leftPointer = left + row * leftStride;
        let low0 = i32x4.splat(0);
        let high0 = low0;
        let low1 = low0;
        let high1 = low0;
        let low2 = low0;
        let high2 = low0;
        let low3 = low0;
        let high3 = low0;
        let step = panelStart;
        do {
          const runEnd = step + runBytes;
          do {
            const low = v128.load(step);
            const high = v128.load(step, 16);
            let value = v128.load32_splat(leftPointer);
            low0 = inline.always(multiplyAdd<T>(low0, value, low));
            high0 = inline.always(multiplyAdd<T>(high0, value, high));
            value = v128.load32_splat(leftPointer + stride1);
            low1 = inline.always(multiplyAdd<T>(low1, value, low));
            high1 = inline.always(multiplyAdd<T>(high1, value, high));
            value = v128.load32_splat(leftPointer + stride2);
            low2 = inline.always(multiplyAdd<T>(low2, value, low));
            high2 = inline.always(multiplyAdd<T>(high2, value, high));
            value = v128.load32_splat(leftPointer + stride3);
            low3 = inline.always(multiplyAdd<T>(low3, value, low));
            high3 = inline.always(multiplyAdd<T>(high3, value, high));
            leftPointer += 4;
            step += 32;
          } while (step < runEnd);
          leftPointer += runStride - runSteps * 4;
        } while (step < panelEnd);
        const to = out + row * outStride;
        const scale = rowScales + row * 4;
        inline.always(storeRow<T>(to, column, low0, high0, scale, columnScales, biases, accumulate));
        if (row + 1 < rows)
          inline.always(storeRow<T>(to + outStride, column, low1, high1, scale + 4, columnScales, biases, accumulate));
        if (row + 2 < rows)
          inline.always(
            storeRow<T>(to + 2 * outStride, column, low2, high2, scale + 8, columnScales, biases, accumulate),
          );
        if (row + 3 < rows)
          inline.always(
            storeRow<T>(to + 3 * outStride, column, low3, high3, scale + 12, columnScales, biases, accumulate),
          );
      }
    }
  }
}
