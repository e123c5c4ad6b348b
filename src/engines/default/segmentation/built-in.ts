/** The built-in self-attentive segmentation network, as `training/networks/segmentation.py` defines it. */
import { multiplyElementwise } from "../../../compute/elementwise.ts";
import { kernels } from "../../../compute/kernels.ts";
import { sum } from "../../../compute/lists.ts";
import { Arena, Matrix } from "../../../compute/matrix.ts";
import { computeRowSums } from "../../../compute/rows.ts";
import { AttentionBlock, normalizeRms } from "../../../inference/attention.ts";
import { DilatedConvolutionStack, Layer } from "../../../inference/layers.ts";
import type { Weights } from "../../../inference/weights.ts";
import { MIN_POWER } from "../features/local-power.ts";
import { MEL_BANDS } from "../features/mel-frames.ts";
import { decodePowerset, POWERSET, type SegmentationWindow, type Segmenter } from "./segmenter.ts";

const BLOCK_COUNT = 3;
const HEAD_COUNT = 4;
const LOG_SCALE = 0.25;

/** `[pair of mel frames][2 × 3 × band]`: log speech and mixture powers over the window's mean, and the ratio mask. */
function computeFeatures(arena: Arena, window: SegmentationWindow): Matrix {
  const mixture = arena.matrixFrom(window.powers, MEL_BANDS);
  const mask = arena.matrixFrom(window.mask, MEL_BANDS);
  const valueCount = window.powers.length;
  mixture.scale(1 / (sum(computeRowSums(mixture)) / valueCount + MIN_POWER));
  const speech = multiplyElementwise(arena, mixture, mask);
  for (const { pointer } of [speech, mixture]) {
    kernels.computeLog(pointer, valueCount, 1e-7, pointer);
    kernels.computeWeightedSum(pointer, LOG_SCALE, pointer, 0, 1.5, valueCount, pointer);
  }
  const features = arena.reserveMatrix(2 * Math.ceil(mixture.rows / 2), 3 * MEL_BANDS);
  for (const [index, plane] of [speech, mixture, mask].entries()) {
    for (let frame = 0; frame < features.rows; frame++) {
      const out = features.rowPointer(frame) + index * MEL_BANDS * 4;
      kernels.copyFloats(plane.rowPointer(Math.min(frame, plane.rows - 1)), MEL_BANDS, out);
    }
  }
  return new Matrix(features.pointer, features.rows / 2, 2 * features.columns);
}

export class BuiltInSegmenter implements Segmenter {
  readonly #entry: Layer;
  readonly #before: DilatedConvolutionStack;
  readonly #blocks: AttentionBlock[];
  readonly #after: DilatedConvolutionStack;
  readonly #exit: Layer;

  constructor(arena: Arena, weights: Weights) {
    this.#entry = new Layer(arena, weights, "entry");
    this.#before = new DilatedConvolutionStack(arena, weights, "before");
    this.#blocks = Array.from(
      { length: BLOCK_COUNT },
      (_, index) => new AttentionBlock(arena, weights, `blocks.${index}`, HEAD_COUNT),
    );
    this.#after = new DilatedConvolutionStack(arena, weights, "after");
    this.#exit = new Layer(arena, weights, "exit");
  }

  async segmentWindow(window: SegmentationWindow): Promise<Float32Array> {
    using arena = new Arena();
    const state = this.#before.apply(this.#entry.applyToFrames(arena, computeFeatures(arena, window), false));
    for (const block of this.#blocks) block.apply(state);
    const smoothed = this.#after.apply(normalizeRms(arena, state));
    const logits = this.#exit.applyToFrames(arena, normalizeRms(arena, smoothed), false).toArray();
    return decodePowerset(window.powers.length / MEL_BANDS, (frame) => logits.subarray(frame * POWERSET.length));
  }
}
