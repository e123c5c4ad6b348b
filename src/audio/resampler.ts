/**
 * Streaming sample-rate conversion by a Kaiser-windowed sinc, without delay: output `n` is at input position `n ×
 * fromHz / toHz`. Aliasing and imaging are attenuated by 65 dB, except within 7 % of the output's Nyquist frequency
 * when downsampling.
 */
import { kernels } from "../compute/kernels.ts";
import type { Arena, Matrix } from "../compute/matrix.ts";

const KAISER_BETA = 7;
/** The width of that window's transition band, in cycles per sample, times its length. */
const TRANSITION_TAPS = 4.5;
/** A filter's length, in samples at the lower rate. */
const LOW_RATE_TAPS = 64;
const MIN_TAPS = 128;
/** Maximum number of polyphase filters. Finer ratios use the nearest phase, with an error under 1/2,000 of a sample. */
const MAX_FILTERS = 1024;
/** At the higher rate. */
const BATCH_SAMPLES = 1 << 16;

function computeGcd(first: number, second: number): number {
  return second === 0 ? first : computeGcd(second, first % second);
}

function computeBesselI0(value: number): number {
  let sum = 1;
  for (let order = 1, term = 1; term > 1e-9; order++) {
    term *= (value / (2 * order)) ** 2;
    sum += term;
  }
  return sum;
}

/** `[filter][tap]`: filter `f` interpolates at `f / filterCount` of a sample after tap `taps / 2 − 1`. */
function designFilters(ratio: number, filterCount: number, taps: number): Float32Array {
  const cutoff = Math.min(ratio / 2, 0.5 - TRANSITION_TAPS / taps / 2);
  const scale = 1 / computeBesselI0(KAISER_BETA);
  return new Float32Array((filterCount + 1) * taps).map((_, index) => {
    const offset = (index % taps) - (taps / 2 - 1) - Math.floor(index / taps) / filterCount;
    const sinc = offset === 0 ? 2 * cutoff : Math.sin(2 * Math.PI * cutoff * offset) / (Math.PI * offset);
    return sinc * scale * computeBesselI0(KAISER_BETA * Math.sqrt(1 - ((2 * offset) / taps) ** 2));
  });
}

/** Cached, since files in an archive usually have one sample rate, and each is read twice. */
let cachedDesign: { ratio: number; filters: Float32Array } | undefined;

export class Resampler {
  readonly #up: number;
  readonly #down: number;
  readonly #filters: Matrix;
  readonly #pending: Matrix;
  readonly #out: Matrix;
  readonly #panel: number;
  readonly #batchSamples: number;
  #pendingCount: number;
  /** The position of the next output, in units of `1 / #up` input samples. */
  #phase = 0;

  constructor(arena: Arena, fromHz: number, toHz: number) {
    const divisor = computeGcd(fromHz, toHz);
    const ratio = toHz / fromHz;
    const taps = Math.max(MIN_TAPS, 16 * Math.ceil(LOW_RATE_TAPS / ratio / 16));
    this.#up = toHz / divisor;
    this.#down = fromHz / divisor;
    if (cachedDesign?.ratio !== ratio) {
      cachedDesign = { ratio, filters: designFilters(ratio, Math.min(this.#up, MAX_FILTERS), taps) };
    }
    this.#filters = arena.matrixFrom(cachedDesign.filters, taps);
    this.#batchSamples = Math.ceil(BATCH_SAMPLES / Math.max(1, ratio));
    // The kernel computes up to 7 outputs more than were requested.
    const panelDepth = taps + Math.ceil(7 / ratio);
    this.#panel = arena.allocateBytes(panelDepth * 32);
    this.#pending = arena.allocateMatrix(1, panelDepth + this.#batchSamples);
    this.#out = arena.allocateMatrix(1, Math.ceil((this.#batchSamples + 1) * ratio) + 7);
    this.#pendingCount = taps / 2 - 1;
  }

  /** Returns the output samples that `samples` completes. */
  push(samples: Float32Array): Float32Array<ArrayBuffer> {
    const out = new Float32Array(this.#countReadyOutputs(this.#pendingCount + samples.length));
    for (let offset = 0, written = 0; offset < samples.length; offset += this.#batchSamples) {
      const batch = samples.subarray(offset, offset + this.#batchSamples);
      this.#pending.data.set(batch, this.#pendingCount);
      this.#pendingCount += batch.length;
      const count = this.#filterPending();
      out.set(this.#out.data.subarray(0, count), written);
      written += count;
    }
    return out;
  }

  /** Flushes the remaining output, up to the end of the input. */
  end(): Float32Array<ArrayBuffer> {
    return this.push(new Float32Array(this.#filters.columns / 2));
  }

  #countReadyOutputs(inputCount: number): number {
    return Math.max(0, Math.ceil(((inputCount - this.#filters.columns + 1) * this.#up - this.#phase) / this.#down));
  }

  #filterPending(): number {
    const { pointer, rows, columns } = this.#filters;
    const count = this.#countReadyOutputs(this.#pendingCount);
    const [up, down] = [this.#up, this.#down];
    kernels.resampleSamples(
      this.#pending.pointer,
      pointer,
      rows - 1,
      columns,
      up,
      down,
      this.#phase,
      count,
      this.#panel,
      this.#out.pointer,
    );
    const position = this.#phase + count * down;
    const usedCount = Math.floor(position / up);
    this.#phase = position % up;
    this.#pending.data.copyWithin(0, usedCount, this.#pendingCount);
    this.#pendingCount -= usedCount;
    return count;
  }
}
