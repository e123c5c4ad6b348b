/**
 * The streaming STFT and its exact inverse, with a periodic Hann window. Frame `f` is centred on sample `f × hop`, with
 * zero padding at both ends. Spectra are `[frame][windowSamples]`, in the layout of `fft.ts`. The output is independent
 * of the block size.
 */
import { kernels } from "../compute/kernels.ts";
import { Arena, type Matrix } from "../compute/matrix.ts";
import { computeFft, computeInverseFft } from "./fft.ts";
import { ANALYSIS_FRAMING, countFrames, type Framing } from "./framing.ts";

/** Maximum number of frames per batch that `Stft` yields. */
export const STFT_BATCH_FRAMES = 32;

function createHannWindow(arena: Arena, size: number): Matrix {
  const window = arena.allocateMatrix(1, size);
  const values = window.data;
  for (let index = 0; index < size; index++) values[index] = 0.5 - 0.5 * Math.cos((2 * Math.PI * index) / size);
  return window;
}

export class Stft {
  readonly #framing: Framing;
  readonly #window: Matrix;
  readonly #pending: Matrix;
  readonly #spectra: Matrix;
  #pendingCount: number;

  constructor(arena: Arena, framing = ANALYSIS_FRAMING) {
    const { windowSamples, hopSamples } = framing;
    this.#framing = framing;
    this.#window = createHannWindow(arena, windowSamples);
    this.#pending = arena.allocateMatrix(1, windowSamples + (STFT_BATCH_FRAMES - 1) * hopSamples);
    this.#spectra = arena.allocateMatrix(STFT_BATCH_FRAMES, windowSamples);
    this.#pendingCount = windowSamples / 2;
  }

  /** Yields the frames that these samples complete. Each batch is overwritten by the next. */
  *push(samples: Float32Array): Generator<Matrix> {
    for (let index = 0; index < samples.length;) {
      const count = Math.min(samples.length - index, this.#pending.columns - this.#pendingCount);
      this.#pending.data.set(samples.subarray(index, index + count), this.#pendingCount);
      this.#pendingCount += count;
      index += count;
      if (this.#pendingCount >= this.#framing.windowSamples) yield this.#transformPending();
    }
  }

  /** Yields the frames that overlap the zero padding at the end. */
  end(): Generator<Matrix> {
    return this.push(new Float32Array(this.#framing.windowSamples / 2));
  }

  #transformPending(): Matrix {
    const { windowSamples, hopSamples } = this.#framing;
    const spectra = this.#spectra.slice(0, Math.floor((this.#pendingCount - windowSamples) / hopSamples) + 1);
    for (let frame = 0; frame < spectra.rows; frame++) {
      const start = this.#pending.pointer + frame * hopSamples * 4;
      kernels.windowSamples(start, this.#window.pointer, windowSamples, spectra.rowPointer(frame));
      const row = spectra.row(frame);
      computeFft(row, row);
    }
    this.#pending.data.copyWithin(0, spectra.rows * hopSamples, this.#pendingCount);
    this.#pendingCount -= spectra.rows * hopSamples;
    return spectra;
  }
}

/** Weighted overlap-add. The window must be four hops long. */
export class InverseStft {
  readonly #framing: Framing;
  readonly #window: Matrix;
  readonly #frame: Matrix;
  /** Row 0 sums the windowed frames; row 1 sums the squared windows, which differ from a constant at the ends. */
  readonly #sums: Matrix;
  /** The index of the next sample to return, which is one hop into `#sums`. */
  #position: number;

  constructor(arena: Arena, framing = ANALYSIS_FRAMING) {
    this.#framing = framing;
    this.#window = createHannWindow(arena, framing.windowSamples);
    this.#frame = arena.allocateMatrix(1, framing.windowSamples);
    this.#sums = arena.allocateMatrix(2, framing.windowSamples + framing.hopSamples);
    this.#position = -framing.windowSamples / 2;
  }

  /** Returns the samples that `spectra` completes. */
  push(spectra: Matrix): Float32Array<ArrayBuffer> {
    const { windowSamples, hopSamples } = this.#framing;
    const samples = new Float32Array(spectra.rows * hopSamples);
    const leadCount = Math.max(0, -this.#position);
    const frame = this.#frame.data;
    const hop = frame.subarray(0, hopSamples);
    const window = this.#window.pointer;
    for (let index = 0; index < spectra.rows; index++, this.#position += hopSamples) {
      computeInverseFft(spectra.row(index), frame);
      kernels.overlapAdd(this.#frame.pointer, window, windowSamples, hopSamples, this.#sums.pointer);
      // After one window's length, the sum of the squared windows no longer changes.
      if (this.#position < windowSamples / 2)
        kernels.overlapAdd(window, window, windowSamples, hopSamples, this.#sums.rowPointer(1));
      this.#normalize(0, hopSamples);
      samples.set(hop, index * hopSamples);
    }
    return samples.subarray(leadCount);
  }

  /** Flushes the remainder of a signal of `sampleCount` samples, after all its frames have been pushed. */
  end(sampleCount: number): Float32Array<ArrayBuffer> {
    const count = sampleCount - this.#position;
    this.#normalize(this.#framing.hopSamples, count);
    return this.#frame.data.slice(Math.max(0, -this.#position), count);
  }

  /** Writes `count` samples, from column `start` of `#sums`, to `#frame`. */
  #normalize(start: number, count: number): void {
    const [sums, squares] = [this.#sums.pointer + start * 4, this.#sums.rowPointer(1) + start * 4];
    kernels.normalizeOverlap(sums, squares, this.#framing.windowSamples, count, this.#frame.pointer);
  }
}

function checkBins(spectra: Matrix, bins: Matrix): void {
  if (bins.rows !== spectra.rows || bins.columns !== spectra.columns / 2 + 1) {
    throw new RangeError(
      `bins is ${bins.rows} × ${bins.columns}; for spectra of ${spectra.rows} × ${spectra.columns} it must be ${spectra.rows} × ${spectra.columns / 2 + 1}.`,
    );
  }
}

/** Fills `out`, `[frame][bin]`, with each bin's magnitude or power. */
export function computeBinLevels(spectra: Matrix, scale: "magnitude" | "power", out: Matrix): void {
  checkBins(spectra, out);
  for (let frame = 0; frame < spectra.rows; frame++) {
    kernels.computeBinLevels(spectra.rowPointer(frame), spectra.columns, out.rowPointer(frame), scale === "magnitude");
  }
}

/** Multiplies the spectra, in place, by real `[frame][bin]` gains. */
export function applyGains(spectra: Matrix, gains: Matrix): void {
  checkBins(spectra, gains);
  for (let frame = 0; frame < spectra.rows; frame++) {
    kernels.scaleBins(spectra.rowPointer(frame), spectra.columns, gains.rowPointer(frame));
  }
}

/** Calls `onBatch` with each batch of the STFT of `samples`, and the corresponding rows of `out`. */
function fillFromStft(
  out: Matrix,
  samples: Float32Array,
  framing: Framing,
  onBatch: (spectra: Matrix, rows: Matrix) => void,
): Matrix {
  using scratch = new Arena();
  const stft = new Stft(scratch, framing);
  let frame = 0;
  for (const batches of [stft.push(samples), stft.end()]) {
    for (const spectra of batches) {
      onBatch(spectra, out.slice(frame, frame + spectra.rows));
      frame += spectra.rows;
    }
  }
  return out;
}

/** The spectra of a whole clip. */
export function computeStft(arena: Arena, samples: Float32Array, framing = ANALYSIS_FRAMING): Matrix {
  const out = arena.allocateMatrix(countFrames(samples.length, framing), framing.windowSamples);
  return fillFromStft(out, samples, framing, (spectra, rows) => rows.data.set(spectra.data));
}

/** The `[frame][bin]` magnitudes or powers of a whole clip. */
export function computeSpectrogram(
  arena: Arena,
  samples: Float32Array,
  scale: "magnitude" | "power",
  framing = ANALYSIS_FRAMING,
): Matrix {
  const out = arena.allocateMatrix(countFrames(samples.length, framing), framing.windowSamples / 2 + 1);
  return fillFromStft(out, samples, framing, (spectra, rows) => computeBinLevels(spectra, scale, rows));
}
