/**
 * Groups mel frames into cells of 240 ms of noise log powers, each with a reliability from 0 to 1. Bands that speech
 * dominates count as missing data (Cooke, Green, Josifovski and Vizinho, Speech Communication 34, 2001).
 */
import { kernels } from "../../../compute/kernels.ts";
import { Arena } from "../../../compute/matrix.ts";
import { MEL_BANDS } from "../features/mel-frames.ts";

export const CELL_FRAMES = 8;
/** Keeps the log of digital silence finite, and marks it as unreliable. */
const MIN_POWER = 1e-24;
const MIN_WEIGHT = 1e-6;
/** Reliability falls by this fraction in frames with speech, where the mask is less accurate. */
const SPEECH_DISCOUNT = 0.6;
/** Noise under this fraction of the recent speech power (−37 dB) is the recording's floor, and unreliable. */
const MIN_NOISE_TO_SPEECH_RATIO = 2e-4;
/** For each mel frame: a time constant of 4 s. */
const SPEECH_POWER_DECAY = 0.993;

/** The activity network's input and output over consecutive mel frames. */
export interface NoiseFrames {
  /** `[melFrame][band]`, linear power. */
  powers: Float32Array;
  /** `[melFrame][band]`: speech over mixture, 0 to 1. */
  mask: Float32Array;
  /** `[melFrame]` */
  speechPosteriors: Float32Array;
}

/** Both arrays are `[CELL_FRAMES][band]`. */
export interface Cell {
  logPowers: Float32Array;
  weights: Float32Array;
}

function createCell(): Cell {
  const size = CELL_FRAMES * MEL_BANDS;
  const values = new Float32Array(2 * size);
  return { logPowers: values.subarray(0, size), weights: values.subarray(size) };
}

function convertToLog(values: Float32Array): void {
  using arena = new Arena();
  const row = arena.rowFrom(values);
  kernels.computeLog(row.pointer, values.length, 0, row.pointer);
  values.set(row.data);
}

export class CellStream {
  frameCount = 0;
  /** Holds linear powers until it is complete. */
  #cell = createCell();
  #speechPower = 0;

  /**
   * Returns the cells that `frames` complete.
   * @throws RangeError if the arrays disagree on the number of frames.
   */
  push(frames: NoiseFrames): Cell[] {
    const { powers, mask, speechPosteriors } = frames;
    const size = speechPosteriors.length * MEL_BANDS;
    if (powers.length !== size || mask.length !== size) {
      throw new RangeError(
        `powers and mask have ${powers.length} and ${mask.length} values; ${speechPosteriors.length} speechPosteriors require ${size} in each.`,
      );
    }
    const cells: Cell[] = [];
    for (let frame = 0; frame < speechPosteriors.length; frame++) {
      this.#addFrame(frames, frame);
      if (++this.frameCount % CELL_FRAMES > 0) continue;
      convertToLog(this.#cell.logPowers);
      cells.push(this.#cell);
      this.#cell = createCell();
    }
    return cells;
  }

  #addFrame({ powers, mask, speechPosteriors }: NoiseFrames, frame: number): void {
    const inputOffset = frame * MEL_BANDS;
    let totalPower = 0;
    let speechPower = 0;
    for (let index = inputOffset; index < inputOffset + MEL_BANDS; index++) {
      totalPower += powers[index]!;
      speechPower += powers[index]! * mask[index]!;
    }
    const posterior = speechPosteriors[frame]!;
    this.#speechPower += (1 - SPEECH_POWER_DECAY) * (posterior * speechPower - this.#speechPower);
    const isAudible = totalPower - speechPower > MIN_NOISE_TO_SPEECH_RATIO * this.#speechPower + MIN_POWER;
    const frameWeight = isAudible ? 1 - SPEECH_DISCOUNT * posterior : 0;

    const { logPowers, weights } = this.#cell;
    const outputOffset = (this.frameCount % CELL_FRAMES) * MEL_BANDS;
    const floor = 1e-10 * totalPower + MIN_POWER;
    for (let band = 0; band < MEL_BANDS; band++) {
      const noiseFraction = 1 - mask[inputOffset + band]!;
      const square = noiseFraction * noiseFraction;
      logPowers[outputOffset + band] = noiseFraction * powers[inputOffset + band]! + floor;
      weights[outputOffset + band] = frameWeight * square * square + MIN_WEIGHT;
    }
  }
}
