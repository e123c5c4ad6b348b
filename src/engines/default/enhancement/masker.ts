/**
 * The second pass: splits the samples into chunks, estimates each one's masks, and interpolates them from bands to bins.
 */

import type { Block } from "../../../audio/format.ts";
import type { ChannelMasker, Masker } from "../../../audio/separate.ts";
import { concatenate } from "../../../compute/concatenate.ts";
import { ANALYSIS_FRAMING } from "../../../dsp/framing.ts";
import { OrderedTaskQueue } from "../../ordered-task-queue.ts";
import type { JobContext } from "../../task.ts";
import { FilterbankStream } from "../features/filterbank-stream.ts";
import { getFineFilterbank, toBinGains } from "./bands.ts";
import type { MaskChunk, MaskTask } from "./mask-task.ts";
import { getEnhancementModels } from "./models.ts";
import { type EnhancementPlan, expandRange } from "./plan.ts";

/** The chunk length, 13.4 s. The noise dictionary is learnt again for each chunk. */
const CHUNK_FRAMES = 896;
/** The noise dictionary is learnt from pauses within this many frames of a chunk. */
const NOISE_CONTEXT_FRAMES = 320;

/** Each of `chunks` has one mask, or one per channel. Returns a single mask if every chunk has. */
function toMaskRows(chunks: readonly Float32Array[][], strength: number): Float32Array[] {
  const binChunks = chunks.map((masks) => masks.map((mask) => toBinGains(mask, strength)));
  if (binChunks.length === 1) return binChunks[0]!;
  const maskCount = Math.max(1, ...chunks.map(({ length }) => length));
  return Array.from({ length: maskCount }, (_, index) =>
    concatenate(binChunks.map((masks) => masks[index] ?? masks[0]!)),
  );
}

class ChunkMasker implements ChannelMasker {
  readonly #plan: EnhancementPlan;
  readonly #strength: number;
  readonly #queue: OrderedTaskQueue<MaskChunk, Float32Array[]>;
  /** The downmix's, then each channel's. */
  readonly #filterbanks: FilterbankStream[];
  #chunkStart = 0;

  constructor(task: MaskTask, plan: EnhancementPlan, strength: number, context: JobContext, channelCount: number) {
    this.#plan = plan;
    this.#strength = strength;
    this.#queue = new OrderedTaskQueue(context, task);
    this.#filterbanks = Array.from(
      { length: 1 + channelCount },
      () => new FilterbankStream(ANALYSIS_FRAMING, getFineFilterbank()),
    );
  }

  async push(downmix: Float32Array, channels: Block): Promise<Float32Array[]> {
    for (const [index, samples] of [downmix, ...channels].entries()) this.#filterbanks[index]!.push(samples);
    return toMaskRows(await this.#advance(CHUNK_FRAMES + NOISE_CONTEXT_FRAMES), this.#strength);
  }

  async end(): Promise<Float32Array[]> {
    for (const filterbank of this.#filterbanks) filterbank.end();
    return toMaskRows([...(await this.#advance(1)), ...(await this.#queue.end())], this.#strength);
  }

  [Symbol.dispose](): void {
    for (const filterbank of this.#filterbanks) filterbank[Symbol.dispose]();
  }

  /** Enqueues chunks while at least `minFrames` frames are buffered, and returns the completed masks. */
  async #advance(minFrames: number): Promise<Float32Array[][]> {
    const { maskEstimator } = getEnhancementModels();
    const outputs: Float32Array[][] = [];
    while (this.#filterbanks[0]!.powers.end - this.#chunkStart >= minFrames)
      outputs.push(...(await this.#queue.push(this.#takeChunk(maskEstimator.contextFrames))));
    return outputs;
  }

  #takeChunk(contextFrames: number): MaskChunk {
    const bounds = this.#filterbanks[0]!.powers;
    const range = { start: this.#chunkStart, end: Math.min(bounds.end, this.#chunkStart + CHUNK_FRAMES) };
    const buffered = expandRange(range, NOISE_CONTEXT_FRAMES, bounds);
    const featureRange = expandRange(range, contextFrames, buffered);
    const [powers, ...channelPowers] = this.#filterbanks.map((filterbank) =>
      filterbank.powers.slice(buffered.start, buffered.end).toArray(),
    );
    this.#chunkStart = range.end;
    for (const filterbank of this.#filterbanks) filterbank.powers.dropBefore(range.end - NOISE_CONTEXT_FRAMES);
    const chunk = { ...range, buffered, featureRange, powers: powers!, channelPowers };
    return { ...chunk, ...this.#plan.planChunk(featureRange, buffered) };
  }
}

export class StreamingMasker implements Masker {
  readonly createChannelMasker: (channelCount: number) => ChannelMasker;
  readonly #masker: ChannelMasker;

  constructor(task: MaskTask, plan: EnhancementPlan, strength: number, context: JobContext) {
    this.createChannelMasker = (channelCount) => new ChunkMasker(task, plan, strength, context, channelCount);
    this.#masker = this.createChannelMasker(0);
  }

  async push(samples: Float32Array): Promise<Float32Array> {
    return (await this.#masker.push(samples, []))[0]!;
  }

  async end(): Promise<Float32Array> {
    return (await this.#masker.end())[0]!;
  }

  [Symbol.dispose](): void {
    this.#masker[Symbol.dispose]();
  }
}
