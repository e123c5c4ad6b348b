/** A pre-norm Transformer block (Vaswani and others, 2017) on `[frame][channel]`. */
import { kernels } from "../compute/kernels.ts";
import { Arena, type Matrix, transpose } from "../compute/matrix.ts";
import { Projection, QuantizedProjection, quantize } from "../compute/product.ts";
import { Layer } from "./layers.ts";
import type { Weights } from "./weights.ts";

/** A copy of `state` with each row at unit root mean square. */
export function normalizeRms(arena: Arena, state: Matrix): Matrix {
  const normalized = arena.reserveMatrix(state.rows, state.columns);
  for (let row = 0; row < state.rows; row++) {
    const pointer = state.rowPointer(row);
    const gain = 1 / Math.sqrt(kernels.computeDotProduct(pointer, pointer, state.stride) / state.columns + 1e-5);
    kernels.computeWeightedSum(pointer, gain, pointer, 0, 0, state.stride, normalized.rowPointer(row));
  }
  return normalized;
}

/** Copies `columnCount` columns, a multiple of 8, of every row. */
function copyColumns(
  source: Matrix,
  sourceColumn: number,
  out: Matrix,
  outColumn: number,
  columnCount: number,
): Matrix {
  for (let row = 0; row < source.rows; row++)
    kernels.copyFloats(source.rowPointer(row) + 4 * sourceColumn, columnCount, out.rowPointer(row) + 4 * outColumn);
  return out;
}

export class AttentionBlock {
  readonly #headCount: number;
  readonly #inputs: Layer[];
  readonly #merge: Layer;
  readonly #expand: Layer;
  readonly #narrow: Layer;

  constructor(arena: Arena, weights: Weights, name: string, headCount: number) {
    const createLayer = (part: string) => new Layer(arena, weights, `${name}.${part}`);
    this.#headCount = headCount;
    this.#inputs = ["query", "key", "value"].map(createLayer);
    this.#merge = createLayer("merge");
    this.#expand = createLayer("expand");
    this.#narrow = createLayer("narrow");
  }

  /** Works in place. */
  apply(state: Matrix): void {
    using arena = new Arena();
    const normalized = normalizeRms(arena, state);
    const inputs = this.#inputs.map((layer) => layer.applyToFrames(arena, normalized, false));
    const headSize = state.columns / this.#headCount;
    const scores = arena.reserveMatrix(state.rows, state.rows);
    const attended = arena.allocateMatrix(state.rows, headSize);
    const heads = arena.reserveMatrix(state.rows, state.columns);
    for (let column = 0; column < state.columns; column += headSize) {
      const [query, key, value] = inputs.map((input) =>
        copyColumns(input, column, arena.reserveMatrix(state.rows, headSize), 0, headSize),
      );
      new QuantizedProjection(arena, key!).apply(quantize(arena, query!), scores);
      kernels.applySoftmax(scores.pointer, scores.rows, scores.columns, scores.stride, headSize ** -0.5);
      new Projection(arena, transpose(arena, value!)).apply(scores, attended);
      copyColumns(attended, 0, heads, column, headSize);
    }
    this.#merge.addToFrames(heads, false, state);
    this.#narrow.addToFrames(this.#expand.applyToFrames(arena, normalizeRms(arena, state), false), true, state);
  }
}
