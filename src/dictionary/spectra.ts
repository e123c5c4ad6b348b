/** Frames and atoms as serialisable data, and their conversion to and from `Matrix`. */

import { kernels } from "../compute/kernels.ts";
import { sumBy } from "../compute/lists.ts";
import type { Arena, Matrix } from "../compute/matrix.ts";
import { computeRowEnergies } from "../compute/rows.ts";

/** Magnitudes, `[row][bin]`, row-major and unpadded. */
export interface Spectra {
  readonly bins: number;
  readonly values: Float32Array;
}

export function countRows({ bins, values }: Spectra): number {
  return values.length / bins;
}

export function getRow({ bins, values }: Spectra, row: number): Float32Array {
  return values.subarray(row * bins, (row + 1) * bins);
}

/** A copy of the given rows, in that order. */
export function pickRows(spectra: Spectra, rows: readonly number[]): Spectra {
  const values = new Float32Array(rows.length * spectra.bins);
  for (const [index, row] of rows.entries()) values.set(getRow(spectra, row), index * spectra.bins);
  return { bins: spectra.bins, values };
}

/** A view of rows `[start, end)`. */
export function viewRows({ bins, values }: Spectra, start: number, end: number): Spectra {
  return { bins, values: values.subarray(start * bins, end * bins) };
}

export function toSpectra(matrix: Matrix): Spectra {
  return { bins: matrix.columns, values: matrix.toArray() };
}

/** Concatenates the rows of all `parts`, truncated to their first `bins` bins. */
export function stackRows(arena: Arena, parts: readonly Spectra[], bins: number): Matrix {
  const matrix = arena.allocateMatrix(sumBy(parts, countRows), bins);
  const data = matrix.data;
  let to = 0;
  for (const part of parts) {
    for (let from = 0; from < part.values.length; from += part.bins, to += matrix.stride) {
      data.set(part.values.subarray(from, from + bins), to);
    }
  }
  return matrix;
}

/** Scales each row, in place, to a Euclidean norm of 1. Zeros stay zeros. */
export function normalizeRows(arena: Arena, matrix: Matrix): Matrix {
  const ones = arena.allocateMatrix(1, matrix.columns);
  ones.data.fill(1);
  computeRowEnergies(matrix).forEach((energy, row) => {
    const pointer = matrix.rowPointer(row);
    kernels.scaleRow(pointer, energy && 1 / Math.sqrt(energy), ones.pointer, matrix.stride, pointer);
  });
  return matrix;
}
