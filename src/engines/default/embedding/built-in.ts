/** The built-in speaker model, a time-delay network, as `training/networks/speaker.py` defines it. */
import { kernels } from "../../../compute/kernels.ts";
import { Arena, Matrix } from "../../../compute/matrix.ts";
import { gatherRows } from "../../../compute/rows.ts";
import { Layer } from "../../../inference/layers.ts";
import type { Weights } from "../../../inference/weights.ts";
import { KaldiFilterbank } from "../features/kaldi-filterbank.ts";
import { toUnitVector } from "../vectors.ts";
import type { Embedder } from "./embedder.ts";

const FILTERBANK_SETTINGS = { frameSamples: 400, window: "hamming", bandCount: 80, lowHz: 20, highHz: 8000 } as const;
const POWER_FLOOR = 1e-6;
/** For each frame-level layer but the last: the offsets of the frames that it splices, and its stride. */
const FRAME_LAYERS = [
  { offsets: [-2, -1, 0, 1, 2], stride: 1 },
  { offsets: [-2, 0, 2], stride: 3 },
  { offsets: [-1, 0, 1], stride: 1 },
  { offsets: [0], stride: 1 },
];
const MEAN_SCALE = 0.2;

/** Concatenates the frames at `offsets` around every `stride`th one; the first and last frames repeat. */
function spliceFrames(arena: Arena, frames: Matrix, { offsets, stride }: (typeof FRAME_LAYERS)[number]): Matrix {
  if (offsets.length === 1) return frames;
  const rows: number[] = [];
  for (let centre = stride >> 1; centre < frames.rows; centre += stride)
    for (const offset of offsets) rows.push(Math.max(0, Math.min(frames.rows - 1, centre + offset)));
  const { pointer } = gatherRows(arena, frames, rows);
  return new Matrix(pointer, rows.length / offsets.length, offsets.length * frames.columns);
}

export class BuiltInEmbedder implements Embedder {
  readonly #filterbank: KaldiFilterbank;
  readonly #frameLayers: Layer[];
  readonly #context: Layer;
  readonly #expand: Layer;
  readonly #attention: Layer;
  readonly #gate: Layer;
  readonly #exit: Layer;
  readonly #whitening: Layer;

  constructor(arena: Arena, weights: Weights) {
    this.#filterbank = new KaldiFilterbank(arena, FILTERBANK_SETTINGS, POWER_FLOOR);
    this.#frameLayers = FRAME_LAYERS.map((_, index) => new Layer(arena, weights, `frames.${index}`));
    this.#context = new Layer(arena, weights, "context");
    this.#expand = new Layer(arena, weights, `frames.${FRAME_LAYERS.length}`);
    this.#attention = new Layer(arena, weights, "attention");
    this.#gate = new Layer(arena, weights, "gate");
    this.#exit = new Layer(arena, weights, "exit");
    this.#whitening = new Layer(arena, weights, "whitening");
  }

  /** The two halves, one distilled and one contrastive, are brought to unit length and then whitened together. */
  async extractEmbedding(samples: Float32Array, isNarrowband: boolean): Promise<Float32Array> {
    using arena = new Arena();
    const { logs, bandMeans } = this.#filterbank.computeNormalizedLogs(arena, samples, isNarrowband);
    const shift = this.#context.applyToFrames(arena, bandMeans.scale(MEAN_SCALE), false);
    let state = logs;
    for (const [index, layer] of this.#frameLayers.entries()) {
      state = layer.applyToFrames(arena, spliceFrames(arena, state, FRAME_LAYERS[index]!), index > 0);
      if (index === 0) kernels.addRepeated(shift.pointer, shift.stride, state.rows * state.stride, state.pointer);
    }
    const values = this.#expand.applyToFrames(arena, state, true);
    const weights = this.#gate.applyToFrames(arena, this.#attention.applyToFrames(arena, state, true), true);
    kernels.computeSigmoid(weights.pointer, weights.rows * weights.stride, weights.pointer);
    const statistics = arena.allocateMatrix(1, 2 * values.columns + bandMeans.columns);
    kernels.poolRectifiedStatistics(values.pointer, weights.pointer, values.rows, values.columns, statistics.pointer);
    statistics.row(0).set(bandMeans.row(0), 2 * values.columns);
    const embedding = this.#exit.applyToFrames(arena, statistics, false).toArray();
    for (const half of [embedding.subarray(0, embedding.length / 2), embedding.subarray(embedding.length / 2)])
      half.set(toUnitVector(half));
    return toUnitVector(this.#whitening.applyToFrames(arena, arena.rowFrom(embedding), false).toArray());
  }
}
