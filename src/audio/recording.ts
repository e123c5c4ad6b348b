/** Converts audio to the engines' input: mono, at the analysis rate, DC-free and time-aligned with the original. */
import { Arena } from "../compute/matrix.ts";
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import { VoxsceneError } from "../errors.ts";
import { Downmix } from "./downmix.ts";
import type { Block } from "./format.ts";
import { SampleQueue } from "./queue.ts";
import { Resampler } from "./resampler.ts";
import type { AudioSource } from "./source.ts";

/** Converts blocks at the native rate to newly allocated arrays of up to 1 s, by default at the analysis rate. */
export class AnalysisConverter {
  readonly #channel: number | undefined;
  readonly #downmix: Downmix;
  readonly #resampler: Resampler | undefined;

  /** @param channel The 1-based channel; by default the downmix of all. */
  constructor(
    arena: Arena,
    format: { sampleRateHz: number; channelCount: number },
    channel?: number,
    outputRateHz = ANALYSIS_RATE_HZ,
  ) {
    const { sampleRateHz, channelCount } = format;
    this.#channel = channel;
    this.#downmix = new Downmix(arena, sampleRateHz, channel ? 1 : channelCount);
    if (sampleRateHz !== outputRateHz) this.#resampler = new Resampler(arena, sampleRateHz, outputRateHz);
  }

  push(block: Block): Generator<Float32Array> {
    return this.#resample(this.#downmix.push(this.#channel ? [block[this.#channel - 1]!] : block));
  }

  *end(): Generator<Float32Array> {
    yield* this.#resample(this.#downmix.end());
    if (this.#resampler) yield this.#resampler.end();
  }

  *#resample(sums: Iterable<Float32Array>): Generator<Float32Array> {
    for (const sum of sums) yield this.#resampler?.push(sum) ?? sum.slice();
  }
}

/**
 * Returns the engines' `Recording` for `source`.
 * @param channel The 1-based channel; by default the downmix of all.
 */
export function toRecording(source: AudioSource, channel?: number) {
  const { sampleRateHz, channelCount } = source.format;
  if (channel !== undefined && !(Number.isInteger(channel) && channel >= 1 && channel <= channelCount)) {
    throw new VoxsceneError(
      "INVALID_OPTION",
      `channel is ${channel}; it must be from 1 to ${channelCount} for ${source.name}. Omit it to downmix all channels.`,
    );
  }
  return {
    bandwidthHz: Math.min(sampleRateHz, ANALYSIS_RATE_HZ) / 2,
    async *readBlocks(): AsyncGenerator<Float32Array> {
      using arena = new Arena();
      const converter = new AnalysisConverter(arena, source.format, channel);
      for await (const block of source.readBlocks()) yield* converter.push(block);
      yield* converter.end();
    },
  };
}

/** Reads all of `recording` into one array. Use it only for short audio. */
export async function readSamples(recording: {
  readBlocks(): AsyncIterable<Float32Array>;
}): Promise<Float32Array<ArrayBuffer>> {
  const queue = new SampleQueue();
  for await (const samples of recording.readBlocks()) queue.push(samples);
  return queue.takeArray();
}
