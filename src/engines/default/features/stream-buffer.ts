/** The recent values of a stream, indexed by mel frame, outside kernel memory. */
import type { FrameRange } from "../../../dsp/framing.ts";

export class StreamBuffer {
  readonly #valuesPerFrame: number;
  readonly #blocks: { offset: number; values: Float32Array }[] = [];
  #valueCount = 0;

  constructor(valuesPerFrame: number) {
    this.#valuesPerFrame = valuesPerFrame;
  }

  /** The number of whole frames appended so far. */
  get frameCount(): number {
    return Math.floor(this.#valueCount / this.#valuesPerFrame);
  }

  /** Retains `values`, which need not be whole frames, until `dropBefore` passes them. */
  append(values: Float32Array): void {
    this.#blocks.push({ offset: this.#valueCount, values });
    this.#valueCount += values.length;
  }

  /** A copy of the range, with zeros past the stream's end. */
  read({ start, end }: FrameRange): Float32Array<ArrayBuffer> {
    const copy = new Float32Array((end - start) * this.#valuesPerFrame);
    for (const block of this.#blocks) {
      const offset = block.offset - start * this.#valuesPerFrame;
      if (offset >= copy.length) break;
      copy.set(block.values.subarray(Math.max(0, -offset), copy.length - offset), Math.max(0, offset));
    }
    return copy;
  }

  dropBefore(frame: number): void {
    const lastDropped = this.#blocks.findLastIndex(({ offset }) => offset <= frame * this.#valuesPerFrame);
    this.#blocks.splice(0, Math.max(0, lastDropped));
  }
}
