/**
 * Matrix products, out = left × right, in 32-bit floats and in 16-bit integers.
 * `left` and `out` are row-major, with strides in bytes. `right` is packed in panels of 8 columns, and each
 * depth step of a panel fills 32 bytes: 8 floats, or 8 pairs of integers from two consecutive rows.
 * A row's result does not depend on the rows computed with it.
 */
import { multiplyAdd, multiplyPanels, storeRow } from "./shared/panels";

/** The panels of one tile of the sparse product, whose sums fill 8 registers. */
const TILE_PANELS = 4;

export function multiplyFloatMatrices(
  left: usize,
  leftStride: usize,
  rows: i32,
  depth: i32,
  right: usize,
  panels: i32,
  out: usize,
  outStride: usize,
  accumulate: bool,
): void {
  multiplyPanels<f32>(left, leftStride, 0, rows, depth, 1, 0, right, 0, 0, panels, out, outStride, accumulate);
}

/** Each result is scaled by its row's and its column's entry of the two float vectors. `biases` may be 0, for none. */
export function multiplyIntegerMatrices(
  left: usize,
  leftStride: usize,
  rowScales: usize,
  rows: i32,
  depthPairs: i32,
  right: usize,
  columnScales: usize,
  biases: usize,
  panels: i32,
  out: usize,
  outStride: usize,
  accumulate: bool,
): void {
  multiplyPanels<i16>(
    left,
    leftStride,
    rowScales,
    rows,
    depthPairs,
    1,
    0,
    right,
    columnScales,
    biases,
    panels,
    out,
    outStride,
    accumulate,
  );
}

/**
 * Compresses the rows of `left` to their non-zero pairs (compressed sparse row format), and returns the number of those.
 * Row `r` has the entries from address `rowStarts[r]` up to `rowStarts[r + 1]`. An entry is two 32-bit words: the pair,
 * and the offset of its depth step in a panel. `entries` must have room for every pair.
 */
export function compressRows(left: usize, rows: i32, depthPairs: i32, entries: usize, rowStarts: usize): i32 {
  let entry = entries;
  for (let row = 0; row < rows; row++) {
    store<usize>(rowStarts + row * 4, entry);
    for (let offset = 0; offset < depthPairs * 32; offset += 32, left += 4) {
      const pair = load<u32>(left);
      store<u32>(entry, pair);
      store<u32>(entry, offset, 4);
      entry += usize(pair !== 0) << 3;
    }
  }
  store<usize>(rowStarts + rows * 4, entry);
  return <i32>((entry - entries) >> 3);
}

/** Gives exactly the result of `multiplyIntegerMatrices`, from the output of `compressRows`. */
export function multiplySparseMatrices(
  rowStarts: usize,
  rowScales: usize,
  rows: i32,
  depthPairs: i32,
  right: usize,
  columnScales: usize,
  biases: usize,
  panels: i32,
  out: usize,
  outStride: usize,
  accumulate: bool,
): void {
  const panelBytes = depthPairs * 32;
  for (let panel = 0; panel < panels; panel += TILE_PANELS) {
    // Past the last panel, a tile repeats that panel and stores nothing.
    const right0 = right + panel * panelBytes;
    const right1 = right + min(panel + 1, panels - 1) * panelBytes;
    const right2 = right + min(panel + 2, panels - 1) * panelBytes;
    const right3 = right + min(panel + 3, panels - 1) * panelBytes;
    for (let row = 0; row < rows; row++) {
      let low0 = i32x4.splat(0);
      let high0 = low0;
      let low1 = low0;
      let high1 = low0;
      let low2 = low0;
      let high2 = low0;
      let low3 = low0;
      let high3 = low0;
      const end = load<usize>(rowStarts + row * 4, 4);
      for (let entry = load<usize>(rowStarts + row * 4); entry < end; entry += 8) {
        const value = v128.load32_splat(entry);
        const offset = load<usize>(entry, 4);
        low0 = inline.always(multiplyAdd<i16>(low0, value, v128.load(right0 + offset)));
        high0 = inline.always(multiplyAdd<i16>(high0, value, v128.load(right0 + offset, 16)));
        low1 = inline.always(multiplyAdd<i16>(low1, value, v128.load(right1 + offset)));
        high1 = inline.always(multiplyAdd<i16>(high1, value, v128.load(right1 + offset, 16)));
        low2 = inline.always(multiplyAdd<i16>(low2, value, v128.load(right2 + offset)));
        high2 = inline.always(multiplyAdd<i16>(high2, value, v128.load(right2 + offset, 16)));
        low3 = inline.always(multiplyAdd<i16>(low3, value, v128.load(right3 + offset)));
        high3 = inline.always(multiplyAdd<i16>(high3, value, v128.load(right3 + offset, 16)));
      }
      const to = out + row * outStride;
      const scale = rowScales + row * 4;
      const column = panel * 32;
      inline.always(storeRow<i16>(to, column, low0, high0, scale, columnScales, biases, accumulate));
      if (panel + 1 < panels)
        inline.always(storeRow<i16>(to, column + 32, low1, high1, scale, columnScales, biases, accumulate));
      if (panel + 2 < panels)
        inline.always(storeRow<i16>(to, column + 64, low2, high2, scale, columnScales, biases, accumulate));
      if (panel + 3 < panels)
        inline.always(storeRow<i16>(to, column + 96, low3, high3, scale, columnScales, biases, accumulate));
    }
  }
}

/**
 * Packs `columns` vectors of `steps` 32-bit words each into panels. The last panel's unused columns are not written.
 */
export function packColumns(from: usize, stride: usize, columns: i32, steps: i32, to: usize): void {
  for (let column = 0; column < columns; column++) {
    const source = from + column * stride;
    const target = to + (column >> 3) * steps * 32 + (column & 7) * 4;
    for (let step = 0; step < steps; step++) store<u32>(target + step * 32, load<u32>(source + step * 4));
  }
}

/** `from` is `[rows][columns]` floats, and `to` is `[columns][rows]`. Strides are in bytes. */
export function transposeMatrix(
  from: usize,
  fromStride: usize,
  rows: i32,
  columns: i32,
  to: usize,
  toStride: usize,
): void {
  for (let column = 0; column < columns; column++) {
    const source = from + column * 4;
    const target = to + column * toStride;
    for (let row = 0; row < rows; row++) store<u32>(target + row * 4, load<u32>(source + row * fromStride));
  }
}
