/** The most recent rows of an unbounded `[frame][column]` stream, indexed by absolute frame number. */
import { Arena, type Matrix } from "../../../compute/matrix.ts";

export class FrameBuffer {
  /** The first buffered frame. */
  start = 0;
  /** The number of frames added so far. */
  end = 0;
  #arena = new Arena();
  #store: Matrix;
  /** The frame number of row 0 of `#store`. */
  #origin = 0;

  constructor(columns: number) {
    this.#store = this.#arena.allocateMatrix(0, columns);
  }

  /** Appends `count` frames for the caller to fill. Invalidates earlier slices. */
  extend(count: number): Matrix {
    if (this.end + count - this.#origin > this.#store.rows) this.#reserve(this.end + count - this.start);
    this.end += count;
    return this.slice(this.end - count, this.end);
  }

  append(frames: Matrix): void {
    this.extend(frames.rows).data.set(frames.data);
  }

  slice(start: number, end: number): Matrix {
    return this.#store.slice(start - this.#origin, end - this.#origin);
  }

  dropBefore(frame: number): void {
    this.start = Math.min(this.end, Math.max(this.start, frame));
  }

  [Symbol.dispose](): void {
    this.#arena[Symbol.dispose]();
  }

  #reserve(rows: number): void {
    const [buffered, arena] = [this.slice(this.start, this.end), this.#arena];
    if (rows * 1.25 > this.#store.rows) {
      this.#arena = new Arena();
      this.#store = this.#arena.allocateMatrix(2 * rows, buffered.columns);
    }
    this.#store.data.set(buffered.data);
    this.#origin = this.start;
    if (arena !== this.#arena) arena[Symbol.dispose]();
  }
}
