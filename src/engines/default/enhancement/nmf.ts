/** NMF with small dictionaries of `[atom][band]` magnitudes, which decomposes a mixture into speech and noise. */

import { kernels } from "../../../compute/kernels.ts";
import { sum } from "../../../compute/lists.ts";
import { Arena, type Matrix, transpose } from "../../../compute/matrix.ts";
import { Projection } from "../../../compute/product.ts";
import { Random } from "../../../compute/random.ts";
import { computeRowSums, gatherRows } from "../../../compute/rows.ts";
import { fitKMeans } from "../../../dictionary/k-means.ts";
import { isTelephone } from "../features/bandwidth.ts";
import { FINE_BANDS, FINE_CENTRES_HZ } from "./bands.ts";

const SPEECH_ATOMS = 112;
export const NOISE_ATOMS = 16;
const K_MEANS_ITERATIONS = 6;
/** Frames below this fraction of the mean magnitude are pauses, and are excluded from the speech dictionary. */
const PAUSE_MAGNITUDE_RATIO = 0.12;
/** Squaring most of the multiplicative updates halves the number of iterations. */
const IS_UPDATE_SQUARED = [true, true, false, true, false];
const EPSILON = 1e-12;

/** Normalises each row, in place, to a sum of 1 (silence becomes uniform), and returns the original sums. */
function normalizeRows(matrix: Matrix): Float64Array {
  const sums = computeRowSums(matrix);
  sums.forEach((sum, row) => {
    const pointer = matrix.rowPointer(row);
    kernels.computeWeightedSum(
      pointer,
      sum > 1e-30 ? 1 / sum : 0,
      pointer,
      0,
      sum > 1e-30 ? 1e-7 : 1 / matrix.columns,
      matrix.stride,
      pointer,
    );
  });
  return sums;
}

/** Runs k-means on the normalised spectra. Square-root compression gives weight to low-energy bands. */
export function learnAtoms(arena: Arena, magnitudes: Matrix, count: number): Matrix {
  using scratch = new Arena();
  const shapes = scratch.clone(magnitudes);
  normalizeRows(shapes);
  kernels.computeSqrt(shapes.pointer, shapes.rows * shapes.stride, shapes.pointer);
  const roots = fitKMeans(scratch, shapes, count, new Random(1), K_MEANS_ITERATIONS);
  const atoms = arena.allocateMatrix(roots.rows, FINE_BANDS);
  kernels.multiplyElements(roots.pointer, roots.pointer, roots.rows * roots.stride, atoms.pointer);
  return atoms;
}

export function learnSpeechAtoms(arena: Arena, magnitudes: Matrix): Matrix {
  const sums = computeRowSums(magnitudes);
  const minMagnitude = (PAUSE_MAGNITUDE_RATIO * sum(sums)) / sums.length;
  const speechFrames = [...sums.keys()].filter((frame) => sums[frame]! >= minMagnitude);
  using scratch = new Arena();
  return learnAtoms(arena, gatherRows(scratch, magnitudes, speechFrames), SPEECH_ATOMS);
}

/** Returns the channel's `[band]` magnitude response for `bandwidthHz`. A telephone channel also has a high-pass. */
function computeChannelGains(bandwidthHz: number): Float32Array {
  const lowHz = isTelephone(bandwidthHz) ? 230 : 0;
  return Float32Array.from(FINE_CENTRES_HZ, (hz) => (hz > bandwidthHz ? 0 : 1 / (1 + (lowHz / (hz + 1)) ** 4)));
}

/** One source's dictionary, and its activations in each frame. */
class SourceModel {
  readonly #toAtoms: Projection;
  readonly #toBands: Projection;
  readonly #activations: Matrix;
  readonly #factors: Matrix;

  /** Normalises `atoms` in place. The activations start uniform, with a sum of ½ in each frame. */
  constructor(arena: Arena, atoms: Matrix, frameCount: number) {
    normalizeRows(atoms);
    // Float projections: quantisation would round the low-energy bands of clean speech to zero.
    this.#toAtoms = new Projection(arena, atoms);
    this.#toBands = new Projection(arena, transpose(arena, atoms));
    this.#activations = arena.reserveMatrix(frameCount, atoms.rows);
    this.#factors = arena.reserveMatrix(frameCount, atoms.rows);
    this.#activations.data.fill(0.5 / atoms.rows);
  }

  /** Writes the source's `[frame][band]` estimate for the first `out.rows` frames, or adds it if `accumulate`. */
  reconstruct(out: Matrix, accumulate = false): Matrix {
    this.#toBands.apply(this.#activations.slice(0, out.rows), out, accumulate);
    return out;
  }

  /** `ratios` is `[frame][band]`: the mixture over its estimate. */
  update(ratios: Matrix, isSquared: boolean): void {
    const { pointer, rows, stride } = this.#activations;
    this.#toAtoms.apply(ratios, this.#factors);
    kernels.updateActivations(pointer, this.#factors.pointer, isSquared, EPSILON, rows * stride);
  }
}

/**
 * Decomposes `[mel frame][band]` `magnitudes` over the speech and noise atoms, by multiplicative updates of the
 * activations under KL divergence. Frames are independent. Returns both estimates as magnitudes at the mixture's level.
 */
export function decomposeNmf(
  arena: Arena,
  magnitudes: Matrix,
  speechAtoms: Matrix,
  noiseAtoms: Matrix,
  bandwidthHz: number,
): { speech: Matrix; noise: Matrix } {
  using scratch = new Arena();
  const frameCount = magnitudes.rows;
  const gains = scratch.rowFrom(computeChannelGains(bandwidthHz));
  const filteredAtoms = scratch.reserveMatrix(speechAtoms.rows, FINE_BANDS);
  for (let atom = 0; atom < speechAtoms.rows; atom++)
    kernels.multiplyElements(speechAtoms.rowPointer(atom), gains.pointer, FINE_BANDS, filteredAtoms.rowPointer(atom));
  const sources = [filteredAtoms, scratch.clone(noiseAtoms)].map(
    (atoms) => new SourceModel(scratch, atoms, frameCount),
  );

  const target = scratch.clone(magnitudes);
  const levels = normalizeRows(target);
  const ratios = scratch.allocateMatrix(frameCount, FINE_BANDS);
  const valueCount = frameCount * FINE_BANDS;
  for (const [iteration, isSquared] of IS_UPDATE_SQUARED.entries()) {
    // All frames have the same initial estimate.
    const estimate = iteration === 0 ? scratch.reserveMatrix(Math.min(1, frameCount), FINE_BANDS) : ratios;
    for (const [index, source] of sources.entries()) source.reconstruct(estimate, index > 0);
    if (iteration === 0) kernels.addRepeated(estimate.pointer, FINE_BANDS, valueCount, ratios.pointer);
    kernels.divideElements(target.pointer, ratios.pointer, EPSILON, valueCount, ratios.pointer);
    for (const source of sources) source.update(ratios, isSquared);
  }
  const [speech, noise] = sources.map((source) => {
    const estimate = source.reconstruct(arena.reserveMatrix(frameCount, FINE_BANDS));
    for (let frame = 0; frame < frameCount; frame++) {
      const pointer = estimate.rowPointer(frame);
      kernels.computeWeightedSum(pointer, levels[frame]!, pointer, 0, 0, FINE_BANDS, pointer);
    }
    return estimate;
  });
  return { speech: speech!, noise: noise! };
}
