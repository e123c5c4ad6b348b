/** Reductions and selections of a matrix's rows. The matrix's padding must be zero. */
import { kernels } from "./kernels.ts";
import type { Arena, Matrix } from "./matrix.ts";

export function computeRowSums(matrix: Matrix): Float64Array {
  const sums = new Float64Array(matrix.rows);
  for (let row = 0; row < sums.length; row++) sums[row] = kernels.sumRow(matrix.rowPointer(row), matrix.stride);
  return sums;
}

/** Each row's sum of squares. */
export function computeRowEnergies(matrix: Matrix): Float32Array {
  return Float32Array.from({ length: matrix.rows }, (_, row) =>
    kernels.computeDotProduct(matrix.rowPointer(row), matrix.rowPointer(row), matrix.stride),
  );
}

/** The mean of the rows, as one row; zeros if there are none. */
export function computeMeanRow(arena: Arena, matrix: Matrix): Matrix {
  const mean = arena.allocateMatrix(1, matrix.columns);
  for (let row = 0; row < matrix.rows; row++)
    kernels.addScaledRow(matrix.rowPointer(row), 1 / matrix.rows, matrix.stride, mean.pointer);
  return mean;
}

/** A copy of the given rows, in that order. */
export function gatherRows(arena: Arena, matrix: Matrix, rows: readonly number[]): Matrix {
  const gathered = arena.reserveMatrix(rows.length, matrix.columns);
  for (let index = 0; index < rows.length; index++)
    kernels.copyFloats(matrix.rowPointer(rows[index]!), matrix.stride, gathered.rowPointer(index));
  return gathered;
}

/** `[1][row]`: −‖row‖² / 2, padded with −∞. The row nearest to a query maximises its dot product plus this offset. */
export function computeDistanceOffsets(arena: Arena, points: Matrix): Matrix {
  const offsets = arena.allocateMatrix(1, points.rows);
  offsets.data.fill(Number.NEGATIVE_INFINITY);
  kernels.computeNegativeHalfSquares(points.pointer, points.rows, points.stride, offsets.pointer);
  return offsets;
}
