/** A FIFO queue of floats. It retains the pushed arrays, and copies only on dequeuing. */
export class SampleQueue {
  length = 0;
  readonly #parts: Float32Array[] = [];

  push(samples: Float32Array): void {
    if (samples.length > 0) this.#parts.push(samples);
    this.length += samples.length;
  }

  /** Dequeues `count` samples, and yields them as views of the pushed arrays. */
  *take(count: number): Generator<Float32Array> {
    for (let remaining = count; remaining > 0;) {
      const part = this.#parts[0]!.subarray(0, remaining);
      if (part.length === this.#parts[0]!.length) this.#parts.shift();
      else this.#parts[0] = this.#parts[0]!.subarray(remaining);
      remaining -= part.length;
      this.length -= part.length;
      yield part;
    }
  }

  /** Dequeues `count` samples into the start of `out`. */
  takeInto(out: Float32Array, count = out.length): void {
    let offset = 0;
    for (const part of this.take(count)) {
      out.set(part, offset);
      offset += part.length;
    }
  }

  takeArray(count = this.length): Float32Array<ArrayBuffer> {
    const samples = new Float32Array(count);
    this.takeInto(samples);
    return samples;
  }
}
