/** Estimates how many frames a corrupt byte range replaced, in a format without timestamps. */
import { VoxsceneError } from "../../errors.ts";
import type { FrameRun } from "./frames.ts";

/** The maximum standard error of the times that follow corrupt data. */
const MAX_ERROR_SECONDS = 0.15;

/** The estimate is exact at a constant bit rate. */
export class FrameLossEstimator {
  readonly #name: string;
  #byteCount = 0;
  #frameCount = 0;
  #seconds = 0;
  /** The sum over bytes of their run's squared seconds per byte. */
  #squareSum = 0;
  #corruptBytes = 0;
  #firstLossSeconds = 0;

  constructor(name: string) {
    this.#name = name;
  }

  /** Must be called for every run, in order. Returns the number of frames that were lost before it. */
  countLostFrames({ bytes, frameCount, firstHeader, corruptBytes }: FrameRun): number {
    const seconds = frameCount * firstHeader.seconds;
    if (this.#corruptBytes === 0) this.#firstLossSeconds = this.#seconds;
    this.#corruptBytes += corruptBytes;
    this.#byteCount += bytes.length;
    this.#frameCount += frameCount;
    this.#seconds += seconds;
    this.#squareSum += seconds ** 2 / bytes.length;
    return Math.round((corruptBytes * this.#frameCount) / this.#byteCount);
  }

  /** Call after the last run. Throws if the bit rate varies too much for the estimates to be reliable. */
  checkAccuracy(): void {
    const variance = this.#squareSum / this.#byteCount - (this.#seconds / this.#byteCount) ** 2;
    if (!(this.#corruptBytes * Math.sqrt(variance) > MAX_ERROR_SECONDS)) return;
    const problem = `has ${this.#corruptBytes} corrupt bytes from about ${this.#firstLossSeconds.toFixed(1)} s, a variable bit rate and no timestamps, so later times are unknown`;
    const remedy = "Use an intact copy, or convert it to WAV to analyse the remaining audio with shifted times";
    throw new VoxsceneError("UNDECODABLE_AUDIO", `${this.#name} ${problem}. ${remedy}.`);
  }
}
