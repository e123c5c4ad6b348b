/** Interpolates a mask from the analysis STFT to the STFT at a recording's native rate. */
import { kernels } from "../compute/kernels.ts";
import type { Arena, Matrix } from "../compute/matrix.ts";
import { isFftSize } from "../dsp/fft.ts";
import { ANALYSIS_FRAMING, ANALYSIS_RATE_HZ, BIN_COUNT, BIN_HZ, FRAME_SECONDS, type Framing } from "../dsp/framing.ts";
import { SampleQueue } from "./queue.ts";

/** Bins above this band, the top of the resampler's passband, receive the band's mean mask value. */
const TOP_BAND_HZ = { low: 5_500, high: 7_500 };

/**
 * Returns the framing with a valid FFT size that is closest to the analysis framing; equal to it in time at 8, 16, 32,
 * 48 and 96 kHz.
 */
export function selectFraming(sampleRateHz: number): Framing {
  const ideal = Math.round(sampleRateHz * FRAME_SECONDS);
  for (let distance = 0; ; distance++) {
    const hopSamples = [ideal - distance, ideal + distance].find((hop) => isFftSize(4 * hop));
    if (hopSamples) return { hopSamples, windowSamples: 4 * hopSamples };
  }
}

/** The masks of a group of channels, for the same frames: one for each channel, or one that all share. */
export type ChannelMasks = readonly Float32Array[];

export class MaskInterpolator {
  readonly framing: Framing;
  /** Analysis frames per native frame. */
  readonly #frameStep: number;
  /** Analysis bins per native bin. */
  readonly #binStep: number;
  /** Number of native bins that are interpolated from the mask; higher ones are extrapolated. */
  readonly mappedBins: number;
  /** `[channel]` */
  readonly #pendingRows: SampleQueue[];
  /** `[channel]` ring buffers of the last two rows from `#pendingRows`: mask row `r` is at index `r % 2`. */
  readonly #rows: Matrix[];
  #pushedRows = 0;
  /** The channels share one mask from this row on. */
  #firstSharedRow = 0;
  #consumedRows = 0;
  #frame = 0;

  constructor(arena: Arena, sampleRateHz: number, channelCount: number) {
    this.framing = selectFraming(sampleRateHz);
    const binHz = sampleRateHz / this.framing.windowSamples;
    this.#frameStep = (this.framing.hopSamples * ANALYSIS_RATE_HZ) / (ANALYSIS_FRAMING.hopSamples * sampleRateHz);
    this.#binStep = binHz / BIN_HZ;
    this.mappedBins =
      sampleRateHz > ANALYSIS_RATE_HZ ? Math.floor(TOP_BAND_HZ.high / binHz) : this.framing.windowSamples / 2 + 1;
    this.#pendingRows = Array.from({ length: channelCount }, () => new SampleQueue());
    this.#rows = this.#pendingRows.map(() => arena.allocateMatrix(2, BIN_COUNT));
  }

  /** Enqueues unpadded mask rows, and retains the arrays. */
  push(masks: ChannelMasks): void {
    for (const [channel, queue] of this.#pendingRows.entries()) queue.push(masks[channel] ?? masks[0]!);
    this.#pushedRows += masks[0]!.length / BIN_COUNT;
    if (masks.length > 1) this.#firstSharedRow = this.#pushedRows;
  }

  /** Total number of native frames that the rows pushed so far cover. */
  get readyFrames(): number {
    return this.#pushedRows === 0 ? 0 : Math.floor((this.#pushedRows - 1) / this.#frameStep) + 1;
  }

  /** Fills `[channel]` gains for the next native frames. Frames past the end of the mask repeat its last row. */
  fill(channelGains: readonly Matrix[]): void {
    const firstGains = channelGains[0]!;
    for (let index = 0; index < firstGains.rows; index++) {
      const position = this.#frame++ * this.#frameStep;
      for (; this.#consumedRows < Math.min(this.#pushedRows, Math.ceil(position) + 1); this.#consumedRows++)
        for (const [channel, queue] of this.#pendingRows.entries())
          queue.takeInto(this.#rows[channel]!.row(this.#consumedRows % 2));
      const isShared = this.#consumedRows - 2 >= this.#firstSharedRow;
      for (const [channel, gains] of channelGains.entries()) {
        if (channel > 0 && isShared)
          kernels.copyFloats(firstGains.rowPointer(index), gains.stride, gains.rowPointer(index));
        else this.#interpolate(this.#rows[channel]!, position, gains, index);
      }
    }
  }

  #interpolate(rows: Matrix, position: number, gains: Matrix, index: number): void {
    const later = this.#consumedRows - 1;
    const weight = Math.min(1, position - (later - 1));
    if (weight === 1 && this.#binStep === 1) gains.row(index).set(rows.row(later % 2).subarray(0, this.mappedBins));
    else {
      const [from, to] = [rows.rowPointer((later + 1) % 2), rows.rowPointer(later % 2)];
      kernels.interpolateMask(from, to, weight, this.#binStep, this.mappedBins, gains.rowPointer(index));
    }
    if (this.mappedBins < gains.columns) this.#extendUpwards(gains, index);
  }

  #extendUpwards(gains: Matrix, index: number): void {
    const low = Math.floor((this.mappedBins * TOP_BAND_HZ.low) / TOP_BAND_HZ.high);
    gains
      .row(index)
      .fill(kernels.computeSampleMean(gains.rowPointer(index) + low * 4, this.mappedBins - low), this.mappedBins);
  }
}
