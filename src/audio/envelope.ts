/** Piecewise-constant gains over time, with a linear fade at each step. */

/** A gain that applies from `startSeconds` to `endSeconds`; either may be infinite. */
export interface GainRange {
  startSeconds: number;
  endSeconds: number;
  /** 1 if omitted. */
  gain?: number;
}

/** Fades are centred on the boundaries and are linear, so envelopes whose gains sum to 1 also do so while fading. */
export class Envelope {
  readonly #ranges: { start: number; end: number; gain: number }[];
  readonly #fadeSamples: number;
  #firstIndex = 0;
  #position = 0;

  /** `ranges` are sorted and disjoint. The gain outside them is 0. */
  constructor(ranges: readonly GainRange[], sampleRateHz: number, fadeSeconds: number) {
    this.#fadeSamples = fadeSeconds * sampleRateHz;
    this.#ranges = ranges.map(({ startSeconds, endSeconds, gain = 1 }) => ({
      start: startSeconds * sampleRateHz - this.#fadeSamples / 2,
      end: endSeconds * sampleRateHz - this.#fadeSamples / 2,
      gain,
    }));
  }

  /** Returns the gains of the next `count` samples, or `undefined` if all are 0. */
  read(count: number): Float32Array | undefined {
    const [ranges, fadeSamples, offset] = [this.#ranges, this.#fadeSamples, this.#position];
    this.#position += count;
    while (this.#firstIndex < ranges.length && ranges[this.#firstIndex]!.end + fadeSamples <= offset)
      this.#firstIndex++;
    let gains: Float32Array | undefined;
    for (let index = this.#firstIndex; index < ranges.length && ranges[index]!.start < this.#position; index++) {
      const { start, end, gain } = ranges[index]!;
      gains ??= new Float32Array(count);
      const last = Math.min(this.#position, end + fadeSamples);
      for (let sample = Math.max(offset, Math.ceil(start)); sample < last; sample++) {
        const ramp = Math.min(fadeSamples, sample - start) - Math.max(0, sample - end);
        gains[sample - offset]! += (gain * ramp) / fadeSamples;
      }
    }
    return gains;
  }
}
