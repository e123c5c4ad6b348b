/** An opened recording: validated decoder output that can be read repeatedly. */
import { VoxsceneError } from "../errors.ts";
import { type BlockCache, type BlockCacheFactory, createMemoryCache } from "./block-cache.ts";
import { conformFormat } from "./conform.ts";
import { closeDecoding, type DecodedBlock, type Decoding, type TrackSelection } from "./decoding.ts";
import type { AudioFormat, AudioMetadata, AudioTags, Block } from "./format.ts";
import { sanitizeSamples } from "./inspection.ts";

/** Damaged ranges closer than this are merged, which bounds their number. */
const MIN_INTACT_SECONDS = 0.1;

export interface SourceResources {
  /** Called when the source is disposed of. */
  cleanUp?(): Promise<void>;
  /** For a recording that is too long to cache in memory. */
  createDiskCache?: BlockCacheFactory;
}

export class AudioSource {
  /** Its name in error messages. */
  readonly name: string;
  readonly format: AudioFormat;
  /** The estimated duration, for progress. Exact after one complete pass; infinite for a live stream. */
  expectedSeconds: number;
  /** Samples per channel; `undefined` until one pass completes. */
  sampleCount: number | undefined;
  /** True if a completed pass ended before the declared length. */
  isTruncated = false;
  /** The ranges in which silence replaces corrupt or missing audio, in order; complete after one pass. */
  damaged: { startSeconds: number; endSeconds: number }[] = [];
  /** Known after one pass, if the file has several audio tracks. */
  tracks: TrackSelection | undefined;
  /** Known after one pass. */
  metadata: AudioMetadata = {};
  /** The maximum sample magnitude: 1, or the peak so far of a float recording that exceeds 1. */
  fullScale = 1;
  /** True if a completed pass found all channels identical, as in mono saved as stereo. */
  hasEqualChannels = false;
  /** Set it before the first pass if more will follow, so that a long recording may be cached on disk. */
  isReadRepeatedly = false;
  readonly #decode: () => Decoding;
  readonly #resources: SourceResources;
  /** A complete pass. */
  #cache: BlockCache | undefined;
  #readTags: (() => Promise<AudioTags>) | undefined;
  /** The pass that probed the format, which the first `readBlocks()` resumes. */
  #initialDecoding: { decoding: Decoding; first: IteratorYieldResult<DecodedBlock> } | undefined;

  static async open(name: string, decodeParts: () => Decoding, resources: SourceResources = {}): Promise<AudioSource> {
    const decode = () => conformFormat(name, decodeParts());
    const decoding = decode();
    try {
      const first = await decoding.next();
      if (first.done) {
        throw new VoxsceneError(
          "NO_AUDIO",
          `${name} contains no samples. Check that it was recorded and copied completely.`,
        );
      }
      return new AudioSource(name, decode, decoding, first, resources);
    } catch (error) {
      await closeDecoding(decoding);
      await resources.cleanUp?.();
      throw error;
    }
  }

  private constructor(
    name: string,
    decode: () => Decoding,
    decoding: Decoding,
    first: IteratorYieldResult<DecodedBlock>,
    resources: SourceResources,
  ) {
    const { channels, sampleRateHz, bitDepth, progress } = first.value;
    this.name = name;
    this.format = { sampleRateHz, channelCount: channels.length, bitDepth };
    this.expectedSeconds = channels[0]!.length / sampleRateHz / progress;
    this.#decode = decode;
    this.#resources = resources;
    this.#initialDecoding = { decoding, first };
  }

  /**
   * Yields blocks of a few seconds of finite samples, from the start. The caller may retain but not mutate them. In a
   * block of equal channels, they share one array.
   */
  async *readBlocks(): AsyncGenerator<Block> {
    if (this.#cache) return yield* this.#cache.read();
    let cache = this.#createCache();
    try {
      for await (const block of this.#read()) {
        if (cache?.write(block) === false) {
          cache[Symbol.dispose]();
          cache = undefined;
        }
        yield block;
      }
      this.#cache ??= cache;
    } finally {
      if (cache !== this.#cache) cache?.[Symbol.dispose]();
    }
  }

  /** Returns `metadata` with the file's tags and markers. One pass must have completed. */
  async readMetadata(): Promise<AudioMetadata> {
    return { ...this.metadata, ...(await this.#readTags?.()) };
  }

  /** Releases the underlying file, decoder or process. Required even if nothing was read. */
  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#initialDecoding) await closeDecoding(this.#initialDecoding.decoding);
    this.#initialDecoding = undefined;
    this.#cache?.[Symbol.dispose]();
    this.#cache = undefined;
    await this.#resources.cleanUp?.();
  }

  #createCache(): BlockCache | undefined {
    const sampleCount = this.expectedSeconds * this.format.sampleRateHz * this.format.channelCount;
    const mayUseDisk = this.isReadRepeatedly && this.sampleCount === undefined;
    return createMemoryCache(sampleCount) ?? (mayUseDisk ? this.#resources.createDiskCache?.(sampleCount) : undefined);
  }

  async *#read(): AsyncGenerator<Block> {
    const { decoding, first } = this.#initialDecoding ?? { decoding: this.#decode(), first: undefined };
    this.#initialDecoding = undefined;
    try {
      if (this.sampleCount === undefined) this.damaged = [];
      let count = 0;
      let areAllEqual = true;
      let next = first ?? (await decoding.next());
      for (; !next.done; next = await decoding.next()) {
        const { channels, progress, isDamaged } = next.value;
        const start = count;
        count += channels[0]!.length;
        if (count > (this.sampleCount ?? count)) throw this.#createChangedError();
        if (isDamaged) this.#addDamage(start, count);
        const { peak, areChannelsEqual } = sanitizeSamples(channels, (index) =>
          this.#addDamage(start + index, start + index + 1),
        );
        if (this.format.bitDepth === 32) this.fullScale = Math.max(this.fullScale, peak);
        if (this.sampleCount === undefined) {
          this.expectedSeconds = count / this.format.sampleRateHz / progress;
          areAllEqual &&= areChannelsEqual;
        }
        yield areChannelsEqual ? channels.map(() => channels[0]!) : channels;
      }
      if (count < (this.sampleCount ?? count)) throw this.#createChangedError();
      if (this.sampleCount === undefined) this.hasEqualChannels = areAllEqual;
      this.sampleCount = count;
      this.expectedSeconds = count / this.format.sampleRateHz;
      const { isTruncated, tracks, readTags, ...metadata } = next.value;
      this.#readTags = readTags;
      this.isTruncated = isTruncated;
      this.tracks = tracks;
      this.metadata = metadata;
    } finally {
      await closeDecoding(decoding);
    }
  }

  /** Records samples `[start, end)`, on the first pass only. */
  #addDamage(start: number, end: number): void {
    if (this.sampleCount !== undefined) return;
    const [startSeconds, endSeconds] = [start / this.format.sampleRateHz, end / this.format.sampleRateHz];
    const last = this.damaged.at(-1);
    if (last && startSeconds - last.endSeconds < MIN_INTACT_SECONDS)
      last.endSeconds = Math.max(last.endSeconds, endSeconds);
    else this.damaged.push({ startSeconds, endSeconds });
  }

  #createChangedError(): VoxsceneError {
    return new VoxsceneError(
      "CANNOT_READ",
      `${this.name} changed length between two reads. Retry when it is no longer being written.`,
    );
  }
}
