/**
 * The layers of the built-in networks, as `training/networks/layers.py` defines them. Activations are
 * `[frame][channel]`, zero-padded in time. A layer applies ReLU to its input, never to its output.
 */

import { sum } from "../compute/lists.ts";
import { Arena, type Matrix } from "../compute/matrix.ts";
import { QuantizedProjection, quantize } from "../compute/product.ts";
import { gatherRows } from "../compute/rows.ts";
import { toMatrix, type Weights } from "./weights.ts";

/** A linear layer with `[output][input]` weights and a bias, applied per frame or per 3 × 3 patch of a grid. */
export class Layer {
  readonly #projection: QuantizedProjection;

  constructor(arena: Arena, weights: Weights, name: string) {
    using scratch = new Arena();
    const [vectors, biases] = ["weight", "bias"].map((part) => toMatrix(scratch, weights[`${name}.${part}`]!));
    this.#projection = new QuantizedProjection(arena, vectors!, biases);
  }

  applyToFrames(arena: Arena, input: Matrix, rectify: boolean): Matrix {
    const out = arena.reserveMatrix(input.rows, this.#projection.count);
    using scratch = new Arena();
    this.#projection.apply(quantize(scratch, input, rectify), out);
    return out;
  }

  /** Adds the layer's output to `out`. */
  addToFrames(input: Matrix, rectify: boolean, out: Matrix): Matrix {
    using scratch = new Arena();
    this.#projection.apply(quantize(scratch, input, rectify), out, true);
    return out;
  }

  /** `[frame][band × channel]` in and out. */
  applyToGrid(arena: Arena, grid: Matrix, rectify: boolean): Matrix {
    const bands = (grid.columns * 9) / this.#projection.depth;
    const out = arena.reserveMatrix(grid.rows, bands * this.#projection.count);
    this.#projection.convolve(grid, rectify, out);
    return out;
  }
}

/** A dilated convolution in time, with weights `[output][3 taps × input]`. */
class TemporalConvolution {
  readonly dilation: number;
  readonly #taps: QuantizedProjection[];

  constructor(arena: Arena, weights: Weights, name: string, dilation: number) {
    using scratch = new Arena();
    const { shape, values } = weights[`${name}.weight`]!;
    const vectors = scratch.matrixFrom(values, shape[1]! / 3);
    const biases = toMatrix(scratch, weights[`${name}.bias`]!);
    this.#taps = [0, 1, 2].map((tap) => {
      const rows = Array.from({ length: shape[0]! }, (_, output) => 3 * output + tap);
      return new QuantizedProjection(arena, gatherRows(scratch, vectors, rows), tap === 1 ? biases : undefined);
    });
    this.dilation = dilation;
  }

  /** Adds the output for the rectified `state` to its rows from `firstRow` on. */
  addResidual(state: Matrix, firstRow: number): void {
    using scratch = new Arena();
    const { dilation } = this;
    const contextRows = Math.min(firstRow, dilation);
    const [input, out] = [quantize(scratch, state.slice(firstRow - contextRows), true), state.slice(firstRow)];
    this.#taps[1]!.apply(input, out, true, contextRows);
    if (dilation - contextRows < out.rows) this.#taps[0]!.apply(input, out.slice(dilation - contextRows), true);
    if (dilation < out.rows)
      this.#taps[2]!.apply(input, out.slice(0, out.rows - dilation), true, contextRows + dilation);
  }
}

/** Residual temporal convolutions. */
export class DilatedConvolutionStack {
  /** The frames on each side that can change a frame's output. */
  readonly contextFrames: number;
  readonly #blocks: TemporalConvolution[];

  constructor(arena: Arena, weights: Weights, name: string) {
    const dilations = Array.from(weights[`${name}.dilations`]!.values, Math.round);
    this.contextFrames = sum(dilations);
    this.#blocks = dilations.map(
      (dilation, index) => new TemporalConvolution(arena, weights, `${name}.blocks.${index}`, dilation),
    );
  }

  /** Overwrites `state`, and returns its rows from `firstRow` on. Earlier rows are computed only as far as those need. */
  apply(state: Matrix, firstRow = 0): Matrix {
    let contextRows = this.contextFrames;
    for (const block of this.#blocks) {
      contextRows -= block.dilation;
      block.addResidual(state, Math.max(0, firstRow - contextRows));
    }
    return state.slice(firstRow);
  }
}
