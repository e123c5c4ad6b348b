/** The waveform and the activity network's output, retained until every later stage has read them. */
import { MEL_BANDS, MEL_FRAMING } from "../features/mel-frames.ts";
import { StreamBuffer } from "../features/stream-buffer.ts";
import type { ActivityChunk } from "./chunks.ts";

export class History {
  readonly samples = new StreamBuffer(MEL_FRAMING.hopSamples);
  readonly powers = new StreamBuffer(MEL_BANDS);
  readonly mask = new StreamBuffer(MEL_BANDS);
  readonly speechPosteriors = new StreamBuffer(1);

  /** Passes `blocks` through, and retains each. */
  async *recordSamples(blocks: AsyncIterable<Float32Array>): AsyncGenerator<Float32Array> {
    for await (const samples of blocks) {
      this.samples.append(samples);
      yield samples;
    }
  }

  /** Passes `chunks` through, retains each, and shows it to `onChunk`. */
  async *recordActivity(
    chunks: AsyncIterable<ActivityChunk>,
    onChunk: (chunk: ActivityChunk) => void,
  ): AsyncGenerator<ActivityChunk> {
    for await (const chunk of chunks) {
      this.powers.append(chunk.powers);
      this.mask.append(chunk.mask);
      this.speechPosteriors.append(chunk.speechPosteriors);
      onChunk(chunk);
      yield chunk;
    }
  }

  dropBefore(frame: number): void {
    for (const buffer of [this.samples, this.powers, this.mask, this.speechPosteriors]) buffer.dropBefore(frame);
  }
}
