/** What every decoder produces: blocks of samples, then a summary. */
import type { AudioFormat, AudioMetadata, AudioTags, Block } from "./format.ts";

/** A non-empty block of decoded audio, owned by the receiver. */
export interface DecodedBlock {
  channels: Block;
  sampleRateHz: number;
  bitDepth: AudioFormat["bitDepth"];
  /** The fraction of the recording up to this block's end, 0 to 1; 0 if unknown. */
  progress: number;
  /** True if the block replaces corrupt or missing audio. */
  isDamaged?: boolean | undefined;
}

/** The decoded track of a file with several audio tracks. Numbers are 1-based. */
export interface TrackSelection {
  track: number;
  trackCount: number;
  defaultTrack: number;
}

export interface DecodingSummary extends AudioMetadata {
  /** True if the decodable audio ended before the end of the recording. */
  isTruncated: boolean;
  tracks?: TrackSelection | undefined;
  /** Deferred, since only separation needs them. */
  readTags?(): Promise<AudioTags>;
}

/** One decoding pass from the start of a recording. */
export type Decoding = AsyncGenerator<DecodedBlock, DecodingSummary>;

/** The decoders that the platform provides: ffmpeg's, or a browser's. */
export interface PlatformDecoder {
  /** Decodes the whole file, in a format that has no built-in decoder. */
  decodeFile(): Decoding;
  /** Decodes chunks of consecutive, complete ADTS frames of one sample rate and channel count. */
  decodeAdts(chunks: AsyncIterable<Uint8Array>): Decoding;
}

const SILENCE_BLOCK_SAMPLES = 1 << 16;

export function getBlockSeconds({ channels, sampleRateHz }: DecodedBlock): number {
  return channels[0]!.length / sampleRateHz;
}

/** Yields `sampleCount` zeros per channel, in the format of `template`. */
export function* createSilence(
  template: DecodedBlock,
  sampleCount: number,
  isDamaged: boolean,
): Generator<DecodedBlock> {
  for (let remaining = sampleCount; remaining > 0; remaining -= SILENCE_BLOCK_SAMPLES) {
    const channels = template.channels.map(() => new Float32Array(Math.min(remaining, SILENCE_BLOCK_SAMPLES)));
    yield { ...template, channels, isDamaged };
  }
}

/** Yields the blocks that `transform` returns for each block of `decoding`, and returns its summary. */
export async function* transformBlocks(
  decoding: Decoding,
  transform: (block: DecodedBlock) => Iterable<DecodedBlock>,
): Decoding {
  try {
    for (;;) {
      const { done, value } = await decoding.next();
      if (done) return value;
      yield* transform(value);
    }
  } finally {
    await closeDecoding(decoding);
  }
}

export async function closeDecoding(decoding: Decoding): Promise<void> {
  await decoding.return({ isTruncated: true });
}
