/** One posterior for every mel frame of a recording, in a byte each. */
import type { FrameRange } from "../../../dsp/framing.ts";

export class PosteriorTrack {
  #levels = new Uint8ClampedArray(1024);
  #frameCount = 0;

  get frameCount(): number {
    return this.#frameCount;
  }

  append(posteriors: Float32Array): void {
    if (this.#frameCount + posteriors.length > this.#levels.length) {
      const previous = this.#levels;
      this.#levels = new Uint8ClampedArray(2 * (this.#frameCount + posteriors.length));
      this.#levels.set(previous);
    }
    for (const posterior of posteriors) this.#levels[this.#frameCount++] = 255 * posterior;
  }

  /** Frames outside the recording count as 0. */
  getMax({ start, end }: FrameRange): number {
    let maxLevel = 0;
    for (let frame = Math.max(0, start); frame < end; frame++) maxLevel = Math.max(maxLevel, this.#levels[frame] ?? 0);
    return maxLevel / 255;
  }

  get(frame: number): number {
    return this.#levels[frame]! / 255;
  }
}
