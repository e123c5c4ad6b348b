/** Converts a stream of samples to a buffer of `[frame][band]` filterbank powers. */
import { Arena, type Matrix } from "../../../compute/matrix.ts";
import type { BandedProjection } from "../../../compute/product.ts";
import { BIN_COUNT, countFrames, type Framing } from "../../../dsp/framing.ts";
import { computeBinLevels, computeSpectrogram, STFT_BATCH_FRAMES, Stft } from "../../../dsp/stft.ts";
import { FrameBuffer } from "./frame-buffer.ts";

export class FilterbankStream {
  readonly powers: FrameBuffer;
  readonly #arena = new Arena();
  readonly #stft: Stft;
  readonly #filterbank: BandedProjection;
  readonly #bins = this.#arena.allocateMatrix(STFT_BATCH_FRAMES, BIN_COUNT);

  constructor(framing: Framing, filterbank: BandedProjection) {
    this.#stft = new Stft(this.#arena, framing);
    this.#filterbank = filterbank;
    this.powers = new FrameBuffer(filterbank.count);
  }

  push(samples: Float32Array): void {
    for (const spectra of this.#stft.push(samples)) this.#add(spectra);
  }

  end(): void {
    for (const spectra of this.#stft.end()) this.#add(spectra);
  }

  [Symbol.dispose](): void {
    this.#arena[Symbol.dispose]();
    this.powers[Symbol.dispose]();
  }

  #add(spectra: Matrix): void {
    const bins = this.#bins.slice(0, spectra.rows);
    computeBinLevels(spectra, "power", bins);
    this.#filterbank.apply(bins, this.powers.extend(spectra.rows));
  }
}

/** The `[frame][band]` powers of a whole clip. */
export function computeBandPowers(
  arena: Arena,
  samples: Float32Array,
  framing: Framing,
  filterbank: BandedProjection,
): Matrix {
  const powers = arena.allocateMatrix(countFrames(samples.length, framing), filterbank.count);
  using scratch = new Arena();
  filterbank.apply(computeSpectrogram(scratch, samples, "power", framing), powers);
  return powers;
}
