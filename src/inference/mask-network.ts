/**
 * The architecture of the VAD and the mask estimator; `training/networks/mask_network.py` is its PyTorch version. A
 * full-band branch with a receptive field of 1 to 2 s outputs hint channels. Two 3 × 3 convolutions, shared across
 * bands, then combine them with the input planes, 8 channels in total.
 */
import { kernels } from "../compute/kernels.ts";
import { Arena, type Matrix } from "../compute/matrix.ts";
import { DilatedConvolutionStack, Layer } from "./layers.ts";
import { toMatrix, type Weights } from "./weights.ts";

const GRID_CHANNELS = 8;
/** The convolutions run on this many frames at a time, so that their grids stay in cache. */
const TILE_FRAMES = 128;
const TILE_MARGIN_FRAMES = 2;

export interface MaskOutput {
  /** `[frame][band]`, 0 to 1. */
  mask: Matrix;
  /** `[pooled frame][class]` logits of the full-band branch, from the first frame of the mask. */
  logits: Matrix;
}

export class MaskNetwork {
  readonly #bands: number;
  readonly #pooledFrames: number;
  readonly #entry: Layer;
  readonly #stack: DilatedConvolutionStack;
  readonly #hints: Layer;
  readonly #logits: Layer;
  readonly #expand: Layer;
  readonly #narrow: Layer;
  readonly #exit: Matrix;

  /** The full-band branch averages each group of `pooledFrames` frames. */
  constructor(arena: Arena, weights: Weights, bands: number, pooledFrames: 1 | 2) {
    this.#bands = bands;
    this.#pooledFrames = pooledFrames;
    this.#entry = new Layer(arena, weights, "entry");
    this.#stack = new DilatedConvolutionStack(arena, weights, "stack");
    this.#hints = new Layer(arena, weights, "hints");
    this.#logits = new Layer(arena, weights, "events");
    this.#expand = new Layer(arena, weights, "expand");
    this.#narrow = new Layer(arena, weights, "narrow");
    this.#exit = toMatrix(arena, weights.exit!);
  }

  /** The receptive field, in frames on each side. */
  get contextFrames(): number {
    return (this.#stack.contextFrames + 1) * this.#pooledFrames + TILE_MARGIN_FRAMES;
  }

  /** `planes` is `[frame][plane × band]`. The mask covers frames `[first, last)`; the other frames are context. */
  run(arena: Arena, planes: Matrix, first = 0, last = planes.rows): MaskOutput {
    const pooled = this.#pooledFrames === 2 ? averageRowPairs(arena, planes) : planes;
    const firstRow = Math.floor(Math.max(0, first - TILE_MARGIN_FRAMES) / this.#pooledFrames);
    const state = this.#stack.apply(this.#entry.applyToFrames(arena, pooled, false), firstRow);
    const skippedFrames = firstRow * this.#pooledFrames;
    const hints = this.#hints.applyToFrames(arena, state, true);
    const mask = arena.reserveMatrix(last - first, this.#bands);
    for (let start = first; start < last; start += TILE_FRAMES) {
      const logits = mask.slice(start - first, Math.min(last, start + TILE_FRAMES) - first);
      using scratch = new Arena();
      this.#fillTile(scratch, planes.slice(skippedFrames), hints, start - skippedFrames, logits);
    }
    kernels.computeSigmoid(mask.pointer, mask.rows * mask.stride, mask.pointer);
    const eventState = state.slice(Math.floor(first / this.#pooledFrames) - firstRow);
    return { mask, logits: this.#logits.applyToFrames(arena, eventState, true) };
  }

  #fillTile(arena: Arena, planes: Matrix, hints: Matrix, start: number, maskLogits: Matrix): void {
    const bands = this.#bands;
    const planeCount = planes.columns / bands;
    const getHintsPointer = (frame: number) => hints.rowPointer(Math.floor(frame / this.#pooledFrames));
    const end = start + maskLogits.rows;
    const first = Math.max(0, start - TILE_MARGIN_FRAMES);
    const grid = arena.reserveMatrix(Math.min(planes.rows, end + TILE_MARGIN_FRAMES) - first, bands * GRID_CHANNELS);
    for (let frame = first; frame < first + grid.rows; frame++)
      kernels.interleavePlanes(
        planes.rowPointer(frame),
        planeCount,
        getHintsPointer(frame),
        bands,
        grid.rowPointer(frame - first),
      );
    const mixed = this.#narrow.applyToGrid(arena, this.#expand.applyToGrid(arena, grid, false), true);
    for (let frame = start; frame < end; frame++) {
      kernels.projectChannels(
        mixed.rowPointer(frame - first),
        bands,
        this.#exit.pointer,
        getHintsPointer(frame),
        maskLogits.rowPointer(frame - start),
      );
    }
  }
}

/** Averages rows 0 and 1, rows 2 and 3, and so on; an unpaired last row is copied. */
export function averageRowPairs(arena: Arena, frames: Matrix): Matrix {
  const pairs = arena.reserveMatrix(Math.ceil(frames.rows / 2), frames.columns);
  for (let pair = 0; pair < pairs.rows; pair++) {
    const second = frames.rowPointer(Math.min(2 * pair + 1, frames.rows - 1));
    kernels.computeWeightedSum(frames.rowPointer(2 * pair), 0.5, second, 0.5, 0, frames.stride, pairs.rowPointer(pair));
  }
  return pairs;
}
