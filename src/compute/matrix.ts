/** Float matrices in the kernels' memory, and the arenas that own them. */
import { kernels } from "./kernels.ts";

let heapFloats = new Float32Array(0);

/** A view of all kernel memory. Growth detaches earlier views, so none may be retained across an allocation. */
function getHeap(): Float32Array {
  if (heapFloats.length === 0) heapFloats = new Float32Array(kernels.memory.buffer);
  return heapFloats;
}

/** `[row][column]`, row-major. Rows are `stride` floats apart, a multiple of 8; the padding starts as zeros. */
export class Matrix {
  readonly pointer: number;
  readonly rows: number;
  readonly columns: number;
  readonly stride: number;

  constructor(pointer: number, rows: number, columns: number) {
    this.pointer = pointer;
    this.rows = rows;
    this.columns = columns;
    this.stride = computeStride(columns);
  }

  /** All rows, including padding. The view is valid until the next allocation. */
  get data(): Float32Array {
    const start = this.pointer >>> 2;
    return getHeap().subarray(start, start + this.rows * this.stride);
  }

  /** One row, without padding. The view is valid until the next allocation. */
  row(index: number): Float32Array {
    const start = this.rowPointer(index) >>> 2;
    return getHeap().subarray(start, start + this.columns);
  }

  rowPointer(index: number): number {
    return this.pointer + index * this.stride * 4;
  }

  /** A view of rows `[start, end)`. */
  slice(start: number, end = this.rows): Matrix {
    if (!(start >= 0 && start <= end && end <= this.rows)) {
      throw new RangeError(`Rows ${start} to ${end} are outside a matrix of ${this.rows} rows.`);
    }
    return new Matrix(this.rowPointer(start), end - start, this.columns);
  }

  /** Multiplies every value, in place. */
  scale(factor: number): this {
    kernels.computeWeightedSum(this.pointer, factor, this.pointer, 0, 0, this.rows * this.stride, this.pointer);
    return this;
  }

  /** A copy without padding, outside the kernels' memory. */
  toArray(): Float32Array<ArrayBuffer> {
    if (this.stride === this.columns) return this.data.slice();
    const values = new Float32Array(this.rows * this.columns);
    for (let row = 0; row < this.rows; row++) values.set(this.row(row), row * this.columns);
    return values;
  }
}

function computeStride(columns: number): number {
  return Math.ceil(columns / 8) * 8;
}

/** Owns blocks of kernel memory, which is not garbage-collected, and frees them on disposal. */
export class Arena {
  #pointers: number[] = [];

  /** The address of `count` zeroed bytes, 16-byte aligned. */
  allocateBytes(count: number): number {
    return this.#track(kernels.allocate(count, true));
  }

  /** As `allocateBytes`, but uninitialised: the caller must write every byte. */
  reserveBytes(count: number): number {
    return this.#track(kernels.allocate(count, false));
  }

  allocateMatrix(rows: number, columns: number): Matrix {
    return new Matrix(this.allocateBytes(rows * computeStride(columns) * 4), rows, columns);
  }

  /** A matrix of which the caller must write every value. Only its padding is sure to be zeros. */
  reserveMatrix(rows: number, columns: number): Matrix {
    if (computeStride(columns) !== columns) return this.allocateMatrix(rows, columns);
    return new Matrix(this.reserveBytes(rows * columns * 4), rows, columns);
  }

  /** A copy of unpadded `[row][column]` values, which must lie outside the kernels' memory. */
  matrixFrom(values: Float32Array, columns: number): Matrix {
    const matrix = this.reserveMatrix(values.length / columns, columns);
    const data = matrix.data;
    const rowsPerCopy = matrix.stride === columns ? matrix.rows : 1;
    for (let row = 0; row < matrix.rows; row += rowsPerCopy) {
      data.set(values.subarray(row * columns, (row + rowsPerCopy) * columns), row * matrix.stride);
    }
    return matrix;
  }

  /** Copies `values` into a one-row matrix. */
  rowFrom(values: Float32Array): Matrix {
    return this.matrixFrom(values, values.length);
  }

  clone(matrix: Matrix): Matrix {
    const copy = this.reserveMatrix(matrix.rows, matrix.columns);
    copy.data.set(matrix.data);
    return copy;
  }

  [Symbol.dispose](): void {
    for (const pointer of this.#pointers.splice(0)) kernels.deallocate(pointer);
  }

  #track(signedPointer: number): number {
    this.#pointers.push(signedPointer >>> 0);
    return signedPointer >>> 0;
  }
}

export function transpose(arena: Arena, { pointer, stride, rows, columns }: Matrix): Matrix {
  const transposed = arena.reserveMatrix(columns, rows);
  kernels.transposeMatrix(pointer, stride * 4, rows, columns, transposed.pointer, transposed.stride * 4);
  return transposed;
}
