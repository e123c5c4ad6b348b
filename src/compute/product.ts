/**
 * Matrix products against a fixed set of vectors: out[row][k] = input[row] · vectors[k].
 * The vectors are packed once, and the projection is then applied to any number of rows.
 */
import { kernels } from "./kernels.ts";
import { Arena, type Matrix } from "./matrix.ts";

function checkShapes(input: { rows: number; columns: number }, depth: number, count: number, out: Matrix): void {
  if (input.columns !== depth || out.columns !== count || out.rows !== input.rows) {
    throw new RangeError(
      `input is ${input.rows} × ${input.columns}, the projection ${depth} × ${count} and out ${out.rows} × ${out.columns}; the shapes must be compatible.`,
    );
  }
}

/** A projection in 32-bit floats. */
export class Projection {
  readonly count: number;
  readonly depth: number;
  readonly #panels: number;
  readonly #packed: number;

  constructor(arena: Arena, vectors: Matrix) {
    this.count = vectors.rows;
    this.depth = vectors.columns;
    this.#panels = Math.ceil(this.count / 8);
    this.#packed = arena.allocateBytes(this.#panels * this.depth * 32);
    kernels.packColumns(vectors.pointer, vectors.stride * 4, this.count, this.depth, this.#packed);
  }

  /** Overwrites `out`, or adds to it if `accumulate`. */
  apply(input: Matrix, out: Matrix, accumulate = false): void {
    checkShapes(input, this.depth, this.count, out);
    const { pointer, stride, rows } = input;
    kernels.multiplyFloatMatrices(
      pointer,
      stride * 4,
      rows,
      this.depth,
      this.#packed,
      this.#panels,
      out.pointer,
      out.stride * 4,
      accumulate,
    );
  }
}

/**
 * A float projection for banded vectors, such as filterbanks: it skips the leading and trailing zeros of each 8-vector
 * panel.
 */
export class BandedProjection {
  readonly count: number;
  readonly depth: number;
  readonly #panels: { start: number; depth: number; packed: number }[] = [];

  constructor(arena: Arena, vectors: Matrix) {
    this.count = vectors.rows;
    this.depth = vectors.columns;
    for (let first = 0; first < this.count; first += 8) {
      const rows = Array.from({ length: Math.min(8, this.count - first) }, (_, row) => vectors.row(first + row));
      const start = Math.min(...rows.map((row) => Math.max(0, row.findIndex(Boolean))));
      const depth = Math.max(start, ...rows.map((row) => row.findLastIndex(Boolean))) + 1 - start;
      const packed = arena.allocateBytes(depth * 32);
      kernels.packColumns(vectors.rowPointer(first) + start * 4, vectors.stride * 4, rows.length, depth, packed);
      this.#panels.push({ start, depth, packed });
    }
  }

  apply(input: Matrix, out: Matrix): void {
    checkShapes(input, this.depth, this.count, out);
    this.#panels.forEach(({ start, depth, packed }, panel) => {
      const [from, to] = [input.pointer + start * 4, out.pointer + panel * 32];
      kernels.multiplyFloatMatrices(from, input.stride * 4, input.rows, depth, packed, 1, to, out.stride * 4, false);
    });
  }
}

/** Rows of 16-bit integers, `stride` apart, each with a float scale factor. */
export interface QuantizedRows {
  readonly pointer: number;
  readonly scales: number;
  readonly rows: number;
  readonly columns: number;
  readonly stride: number;
  /** The row index of the compressed form, if the rows are sparse enough for it to be faster. */
  readonly rowStarts?: number | undefined;
}

/** The sparse product is faster up to this fraction of non-zero pairs. The two products give the same result. */
const MAX_SPARSE_DENSITY = 0.65;
/** The density is estimated from this many rows. */
const SAMPLE_ROWS = 4;

/** Returns the row index of the compressed form, or `undefined` if the middle rows are dense. */
function compressIfSparse(arena: Arena, pointer: number, rows: number, stride: number): number | undefined {
  const [pairs, sampleRows] = [stride / 2, Math.min(rows, SAMPLE_ROWS)];
  const [entries, rowStarts] = [arena.reserveBytes(rows * pairs * 8), arena.reserveBytes((rows + 1) * 4)];
  const sample = pointer + ((rows - sampleRows) >> 1) * pairs * 4;
  if (kernels.compressRows(sample, sampleRows, pairs, entries, rowStarts) > MAX_SPARSE_DENSITY * sampleRows * pairs)
    return undefined;
  kernels.compressRows(pointer, rows, pairs, entries, rowStarts);
  return rowStarts;
}

/**
 * Quantises each row to steps of about 1/2,000 of its peak (finer for short rows): the finest for which no dot product
 * of two rows can overflow. The padding of `matrix` must be zero. If `rectify`, negative values become zero.
 */
export function quantize(arena: Arena, matrix: Matrix, rectify = false): QuantizedRows {
  const { rows, columns, stride } = matrix;
  const pointer = arena.reserveBytes(rows * stride * 2);
  const scales = arena.allocateBytes(Math.ceil(rows / 8) * 32);
  kernels.quantizeRows(matrix.pointer, rows, stride, rectify, pointer, scales);
  const rowStarts = rectify ? compressIfSparse(arena, pointer, rows, stride) : undefined;
  return { pointer, scales, rows, columns, stride, rowStarts };
}

/** A projection in 16-bit integers: about twice as fast, with three significant digits relative to the largest term. */
export class QuantizedProjection {
  readonly count: number;
  readonly depth: number;
  readonly #panels: number;
  readonly #pairs: number;
  readonly #packed: number;
  readonly #scales: number;
  readonly #biases: number;

  /** `biases`, `[1][vector]`, are added to each output row. */
  constructor(arena: Arena, vectors: Matrix, biases?: Matrix) {
    this.#biases = biases ? arena.clone(biases).pointer : 0;
    this.count = vectors.rows;
    this.depth = vectors.columns;
    this.#panels = Math.ceil(this.count / 8);
    this.#pairs = Math.ceil(this.depth / 2);
    this.#packed = arena.allocateBytes(this.#panels * this.#pairs * 32);
    this.#scales = arena.allocateBytes(this.#panels * 32);
    using scratch = new Arena();
    const { pointer, scales, stride } = quantize(scratch, vectors);
    kernels.packColumns(pointer, stride * 2, this.count, this.#pairs, this.#packed);
    new Uint8Array(kernels.memory.buffer).copyWithin(this.#scales, scales, scales + this.#panels * 32);
  }

  /**
   * Convolves a zero-padded `[frame][band × channel]` grid with the vectors as `[3 bands][3 frames][channel]` kernels,
   * into `out`, `[frame][band × vector]`. The channel and vector counts must be multiples of 8.
   */
  convolve(grid: Matrix, rectify: boolean, out: Matrix): void {
    const channels = this.depth / 9;
    const bands = grid.columns / channels;
    checkShapes(grid, bands * channels, bands * this.count, out);
    using scratch = new Arena();
    const reordered = scratch.reserveBytes(this.#panels * this.#pairs * 32);
    const padded = scratch.allocateBytes((grid.rows + 2) * (bands + 2) * channels * 2);
    const rowScales = scratch.allocateBytes(bands * 4);
    kernels.convolveGrid(
      grid.pointer,
      grid.rows,
      bands,
      channels,
      rectify,
      this.#packed,
      this.#scales,
      this.#biases,
      this.#panels,
      reordered,
      padded,
      rowScales,
      out.pointer,
    );
  }

  /** Projects `out.rows` rows of `input`, starting at `firstRow`. Overwrites `out`, or adds to it if `accumulate`. */
  apply(input: QuantizedRows, out: Matrix, accumulate = false, firstRow = 0): void {
    const rows = Math.min(out.rows, input.rows - firstRow);
    checkShapes({ rows, columns: input.columns }, this.depth, this.count, out);
    const scales = input.scales + firstRow * 4;
    const operands = [
      scales,
      rows,
      this.#pairs,
      this.#packed,
      this.#scales,
      this.#biases,
      this.#panels,
      out.pointer,
      out.stride * 4,
      accumulate,
    ] as const;
    if (input.rowStarts) kernels.multiplySparseMatrices(input.rowStarts + firstRow * 4, ...operands);
    else kernels.multiplyIntegerMatrices(input.pointer + firstRow * input.stride * 2, input.stride * 2, ...operands);
  }
}
