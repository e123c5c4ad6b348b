/**
 * Suppresses steady noise above the engines' bandwidth, where the mask has one value per frame. The noise power of each
 * bin is tracked by minimum statistics (Martin, 2001), and the gain is a Wiener filter's, with the decision-directed
 * SNR of Ephraim and Malah (1984).
 */
import { kernels } from "../compute/kernels.ts";
import type { Arena, Matrix } from "../compute/matrix.ts";
import { computeBinLevels, STFT_BATCH_FRAMES } from "../dsp/stft.ts";

/** The minimum is taken over the current period and the previous one, each of 1.5 s. */
const PERIOD_FRAMES = 100;
/** The first frames include zero padding, so the tracker restarts at each of them. */
const PADDED_FRAMES = 2;
/** The weight of the previous value in the smoothed power. */
const SMOOTHING = 0.7;
const [SMOOTHED_ROW, MINIMUM_ROW, PREVIOUS_MINIMUM_ROW] = [0, 1, 2];

export class HighBandSuppressor {
  readonly #firstBin: number;
  readonly #strength: number;
  readonly #powers: Matrix;
  /** `[row][bin]`: the three named rows, and the previous frame's estimate of the speech power. */
  readonly #state: Matrix;
  #frameCount = 0;

  /** It processes the bins from about `firstBin` up to `binCount`. A `strength` of 0 changes nothing. */
  constructor(arena: Arena, firstBin: number, binCount: number, strength: number) {
    this.#firstBin = firstBin - (firstBin % 8);
    this.#strength = strength;
    this.#powers = arena.allocateMatrix(STFT_BATCH_FRAMES, binCount);
    this.#state = arena.allocateMatrix(4, binCount - this.#firstBin);
  }

  /** Multiplies the `[frame][bin]` `gains` of the next `spectra`, in place. */
  scaleGains(spectra: Matrix, gains: Matrix): void {
    const [state, offset] = [this.#state, this.#firstBin * 4];
    const powers = this.#powers.slice(0, spectra.rows);
    computeBinLevels(spectra, "power", powers);
    for (let frame = 0; frame < spectra.rows; frame++, this.#frameCount++) {
      const isRestart = this.#frameCount <= PADDED_FRAMES;
      if (isRestart || this.#frameCount % PERIOD_FRAMES === 0) {
        if (isRestart) state.row(SMOOTHED_ROW).set(powers.row(frame).subarray(this.#firstBin));
        state.row(PREVIOUS_MINIMUM_ROW).set(state.row(isRestart ? SMOOTHED_ROW : MINIMUM_ROW));
        state.row(MINIMUM_ROW).set(state.row(SMOOTHED_ROW));
      }
      const [power, out] = [powers.rowPointer(frame) + offset, gains.rowPointer(frame) + offset];
      kernels.scaleByWienerGains(power, state.stride, state.pointer, SMOOTHING, this.#strength, out);
    }
  }
}
