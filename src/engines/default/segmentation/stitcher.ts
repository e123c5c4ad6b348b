/**
 * Joins overlapping windows into one stream by weighted overlap-add, after permuting each window's local speakers to
 * agree with the stream (Bredin and Laurent, 2021). A column keeps its speaker only while windows overlap that speech.
 */
import type { FrameRange } from "../../../dsp/framing.ts";
import { COLUMN_COUNT, LOCAL_SPEAKER_COUNT, OVERLAP_COLUMN, SPEECH_COLUMN } from "./segmenter.ts";
import { WINDOW_FRAMES } from "./windows.ts";

const PERMUTATIONS = ["012", "021", "102", "120", "201", "210"].map((digits) => [...digits].map(Number));

export class WindowStitcher {
  /** `[mel frame][column]` weighted sums and `[mel frame]` weights, from frame `#start` on. */
  #sums = new Float32Array(0);
  #weights = new Float32Array(0);
  #start = 0;
  #takenEnd = 0;

  /** Windows must come in order. */
  addWindow({ start, end, posteriors }: FrameRange & { posteriors: Float32Array }): void {
    this.#resize(Math.min(start, this.#takenEnd), end);
    const offset = start - this.#start;
    const columns = [...this.#findPermutation(posteriors, offset), SPEECH_COLUMN, OVERLAP_COLUMN];
    for (let frame = 0; frame < end - start; frame++) {
      // A frame near a window's edge has less context.
      const weight = Math.min(frame + 1, end - start - frame) / WINDOW_FRAMES;
      this.#weights[offset + frame]! += weight;
      for (let column = 0; column < COLUMN_COUNT; column++) {
        const posterior = posteriors[frame * COLUMN_COUNT + columns[column]!]!;
        this.#sums[(offset + frame) * COLUMN_COUNT + column]! += weight * posterior;
      }
    }
  }

  /** The `[mel frame][column]` posteriors from the end of the previous call's range up to `end`. */
  takePosteriors(end: number): FrameRange & { posteriors: Float32Array } {
    const range = { start: this.#takenEnd, end: Math.max(this.#takenEnd, end) };
    const offset = range.start - this.#start;
    const sums = this.#sums.subarray(offset * COLUMN_COUNT, (range.end - this.#start) * COLUMN_COUNT);
    this.#takenEnd = range.end;
    return {
      ...range,
      posteriors: sums.map((sum, index) => sum / this.#weights[offset + Math.floor(index / COLUMN_COUNT)]!),
    };
  }

  #resize(start: number, end: number): void {
    const [sums, weights] = [new Float32Array((end - start) * COLUMN_COUNT), new Float32Array(end - start)];
    sums.set(this.#sums.subarray((start - this.#start) * COLUMN_COUNT));
    weights.set(this.#weights.subarray(start - this.#start));
    [this.#sums, this.#weights, this.#start] = [sums, weights, start];
  }

  /** For each column of the stream, the window's local speaker. */
  #findPermutation(posteriors: Float32Array, offset: number): number[] {
    const agreements = PERMUTATIONS.map((permutation) => {
      let agreement = 0;
      for (let index = 0; index < posteriors.length; index += COLUMN_COUNT)
        for (let column = 0; column < LOCAL_SPEAKER_COUNT; column++)
          agreement += this.#sums[offset * COLUMN_COUNT + index + column]! * posteriors[index + permutation[column]!]!;
      return agreement;
    });
    return PERMUTATIONS[agreements.indexOf(Math.max(...agreements))]!;
  }
}
