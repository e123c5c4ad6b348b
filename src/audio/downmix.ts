/**
 * Sums channels to mono, after removing DC offsets and inverting any channel that would cancel the others. It processes
 * fixed-length windows, so the output is independent of the block size.
 */
import { kernels } from "../compute/kernels.ts";
import type { Arena, Matrix } from "../compute/matrix.ts";
import type { Block } from "./format.ts";
import { PolarityTracker } from "./polarity.ts";

const WINDOW_SECONDS = 0.05;
const BATCH_WINDOWS = 20;
/** Time constant, in windows, of the DC offset average. */
const AVERAGING_WINDOWS = 40;

class OffsetTracker {
  #windowCount = 0;
  #offset = 0;

  removeOffset(samples: number, count: number): void {
    const mean = kernels.computeSampleMean(samples, count);
    const previous = this.#windowCount++ === 0 ? mean : this.#offset;
    const offset = previous + (mean - previous) / Math.min(this.#windowCount, AVERAGING_WINDOWS);
    // Digital silence is left unchanged.
    const isSilent = mean === 0 && kernels.computeDotProduct(samples, samples, count) === 0;
    if (isSilent) this.#windowCount = 0;
    else kernels.subtractRamp(samples, count, previous, offset);
    this.#offset = offset;
  }
}

export class Downmix {
  readonly #windowSamples: number;
  readonly #trackers: OffsetTracker[];
  /** One for each channel after the first. */
  readonly #polarities: PolarityTracker[];
  /** `[channel][sample]`. Row 0 accumulates the sum. */
  readonly #pending: Matrix;
  #pendingCount = 0;

  constructor(arena: Arena, sampleRateHz: number, channelCount: number) {
    this.#windowSamples = 8 * Math.round((sampleRateHz * WINDOW_SECONDS) / 8);
    this.#trackers = Array.from({ length: channelCount }, () => new OffsetTracker());
    this.#polarities = Array.from(
      { length: channelCount - 1 },
      () => new PolarityTracker(arena, sampleRateHz, this.#windowSamples),
    );
    this.#pending = arena.allocateMatrix(channelCount, BATCH_WINDOWS * this.#windowSamples);
  }

  /**
   * Yields the downmix of the windows that `block` completes, as views valid until the next allocation or iteration.
   */
  *push(block: Block): Generator<Float32Array> {
    for (let offset = 0; offset < block[0]!.length;) {
      const count = Math.min(block[0]!.length - offset, this.#pending.columns - this.#pendingCount);
      for (const [channel, samples] of block.entries()) {
        this.#pending.row(channel).set(samples.subarray(offset, offset + count), this.#pendingCount);
      }
      offset += count;
      this.#pendingCount += count;
      yield* this.#mix(this.#pendingCount - (this.#pendingCount % this.#windowSamples));
    }
  }

  /** Yields the final, partial window. */
  end(): Generator<Float32Array> {
    // Zero the tail, since the kernels read whole SIMD vectors.
    for (const channel of this.#trackers.keys()) this.#pending.row(channel).fill(0, this.#pendingCount);
    return this.#mix(this.#pendingCount);
  }

  *#mix(mixCount: number): Generator<Float32Array> {
    if (mixCount === 0) return;
    for (let offset = 0; offset < mixCount; offset += this.#windowSamples) {
      const count = Math.min(this.#windowSamples, mixCount - offset);
      for (let channel = 0; channel < this.#trackers.length; channel++) {
        const samples = this.#pending.rowPointer(channel) + offset * 4;
        this.#trackers[channel]!.removeOffset(samples, count);
        if (channel === 0) continue;
        const sum = this.#pending.pointer + offset * 4;
        kernels.addScaledRow(samples, this.#polarities[channel - 1]!.selectSign(samples, sum, count), count, sum);
      }
    }
    yield this.#pending.data.subarray(0, mixCount);
    for (const channel of this.#trackers.keys()) this.#pending.row(channel).copyWithin(0, mixCount, this.#pendingCount);
    this.#pendingCount -= mixCount;
  }
}
