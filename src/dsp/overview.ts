/**
 * A downsampled waveform and spectrogram of a recording of any length, computed in one pass and constant memory.
 * Columns start one hop wide, and adjacent pairs merge whenever the capacity is exceeded.
 */
import { Arena, type Matrix } from "../compute/matrix.ts";
import { ANALYSIS_RATE_HZ, type Framing } from "./framing.ts";
import { computeBinLevels, STFT_BATCH_FRAMES, Stft } from "./stft.ts";

/** Shorter than the engines' window, to resolve syllables. */
const FRAMING: Framing = { windowSamples: 512, hopSamples: 128 };
const BAND_COUNT = FRAMING.windowSamples / 2;
/** The bin power of a full-scale sine. */
const FULL_SCALE_POWER = (FRAMING.windowSamples / 4) ** 2;
/** The zero of `levels`, which count half decibels. */
const FLOOR_DB = -127.5;

/** The waveform and spectrogram of a recording, in columns of equal width from its first sample. */
export interface Overview {
  durationSeconds: number;
  columnSeconds: number;
  /** `[column][min, max]` sample. */
  peaks: Float32Array;
  /** Bands of equal width, from 0 up to 8 kHz. */
  bandCount: number;
  /** `[column][band]`: mean power in half decibels, where 255 is a full-scale sine and 0 is silence. */
  levels: Uint8Array;
}

class OverviewAccumulator {
  readonly #capacity: number;
  readonly #peaks: Float32Array;
  readonly #powers: Float32Array;
  #framesPerColumn = 1;
  #sampleCount = 0;
  #frameCount = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
    this.#peaks = new Float32Array(capacity * 2);
    this.#powers = new Float32Array(capacity * BAND_COUNT);
  }

  get #columnSamples(): number {
    return this.#framesPerColumn * FRAMING.hopSamples;
  }

  /** Samples precede the frames that they complete, so only this method merges columns. */
  addSamples(samples: Float32Array): void {
    while (this.#sampleCount + samples.length > this.#capacity * this.#columnSamples) this.#mergePairs();
    const peaks = this.#peaks;
    for (let index = 0; index < samples.length;) {
      const column = Math.floor((this.#sampleCount + index) / this.#columnSamples);
      const end = Math.min(samples.length, (column + 1) * this.#columnSamples - this.#sampleCount);
      let min = peaks[2 * column]!;
      let max = peaks[2 * column + 1]!;
      for (; index < end; index++) {
        const sample = samples[index]!;
        if (sample < min) min = sample;
        if (sample > max) max = sample;
      }
      peaks[2 * column] = min;
      peaks[2 * column + 1] = max;
    }
    this.#sampleCount += samples.length;
  }

  /** Accumulates `[frame][bin]` powers. Frames centred past the last sample are ignored. */
  addFrames(frames: Matrix): void {
    const powers = this.#powers;
    const { data, stride } = frames;
    for (let frame = 0; frame < frames.rows && this.#frameCount * FRAMING.hopSamples < this.#sampleCount; frame++) {
      const to = Math.floor(this.#frameCount++ / this.#framesPerColumn) * BAND_COUNT;
      for (let band = 0; band < BAND_COUNT; band++) powers[to + band]! += data[frame * stride + band]!;
    }
  }

  #mergePairs(): void {
    const peaks = this.#peaks;
    const powers = this.#powers;
    const half = this.#capacity / 2;
    for (let column = 0; column < half; column++) {
      peaks[2 * column] = Math.min(peaks[4 * column]!, peaks[4 * column + 2]!);
      peaks[2 * column + 1] = Math.max(peaks[4 * column + 1]!, peaks[4 * column + 3]!);
      const to = column * BAND_COUNT;
      for (let band = 0; band < BAND_COUNT; band++) {
        powers[to + band] = powers[2 * to + band]! + powers[2 * to + BAND_COUNT + band]!;
      }
    }
    peaks.fill(0, 2 * half);
    powers.fill(0, half * BAND_COUNT);
    this.#framesPerColumn *= 2;
  }

  toOverview(): Overview {
    const count = Math.ceil(this.#sampleCount / this.#columnSamples);
    const levels = new Uint8ClampedArray(count * BAND_COUNT);
    for (let column = 0; column < count; column++) {
      const frames = Math.min(this.#framesPerColumn, this.#frameCount - column * this.#framesPerColumn);
      for (let index = column * BAND_COUNT; index < (column + 1) * BAND_COUNT; index++) {
        levels[index] = 2 * (10 * Math.log10(this.#powers[index]! / frames / FULL_SCALE_POWER) - FLOOR_DB);
      }
    }
    return {
      durationSeconds: this.#sampleCount / ANALYSIS_RATE_HZ,
      columnSeconds: this.#columnSamples / ANALYSIS_RATE_HZ,
      peaks: this.#peaks.slice(0, 2 * count),
      bandCount: BAND_COUNT,
      levels: new Uint8Array(levels.buffer),
    };
  }
}

/**
 * @param blocks Mono samples at the analysis rate. The block size affects only rounding.
 * @param columns The overview has `columns` to 2 × `columns` columns, or one per 8 ms if that is fewer.
 */
export async function computeOverview(
  blocks: AsyncIterable<Float32Array> | Iterable<Float32Array>,
  columns = 1024,
): Promise<Overview> {
  using arena = new Arena();
  const accumulator = new OverviewAccumulator(2 * columns);
  const stft = new Stft(arena, FRAMING);
  const scratch = arena.allocateMatrix(STFT_BATCH_FRAMES, BAND_COUNT + 1);
  const addSpectra = (batches: Iterable<Matrix>) => {
    for (const spectra of batches) {
      const powers = scratch.slice(0, spectra.rows);
      computeBinLevels(spectra, "power", powers);
      accumulator.addFrames(powers);
    }
  };
  for await (const samples of blocks) {
    accumulator.addSamples(samples);
    addSpectra(stft.push(samples));
  }
  addSpectra(stft.end());
  return accumulator.toOverview();
}
