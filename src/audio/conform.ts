/** Converts the later parts of a concatenated recording to the sample rate and channel count of its first part. */
import { Arena } from "../compute/matrix.ts";
import { VoxsceneError } from "../errors.ts";
import { type DecodedBlock, type Decoding, getBlockSeconds, transformBlocks } from "./decoding.ts";
import { type Block, checkLayout } from "./format.ts";
import { Resampler } from "./resampler.ts";

/** Averages to mono, or copies from mono. Returns `undefined` if neither side is mono. */
export function convertChannels(channels: Block, channelCount: number): Block | undefined {
  if (channels.length === channelCount) return channels;
  if (channels.length === 1) return Array.from({ length: channelCount }, () => channels[0]!.slice());
  if (channelCount > 1) return undefined;
  const mean = new Float32Array(channels[0]!.length);
  const weight = 1 / channels.length;
  for (const samples of channels)
    for (let index = 0; index < mean.length; index++) mean[index]! += weight * samples[index]!;
  return [mean];
}

class FormatConverter {
  readonly #name: string;
  readonly #arena = new Arena();
  #format: { sampleRateHz: number; channelCount: number } | undefined;
  #previous: DecodedBlock | undefined;
  /** One per output channel; empty while the input has the output's rate. */
  #resamplers: Resampler[] = [];
  #seconds = 0;

  constructor(name: string) {
    this.#name = name;
  }

  *push(block: DecodedBlock): Generator<DecodedBlock> {
    checkLayout(this.#name, block.sampleRateHz, block.channels.length);
    this.#format ??= { sampleRateHz: block.sampleRateHz, channelCount: block.channels.length };
    const { sampleRateHz, channelCount } = this.#format;
    const channels = convertChannels(block.channels, channelCount);
    if (!channels) {
      const change = `changes from ${channelCount} to ${block.channels.length} channels near ${this.#seconds.toFixed(0)} s`;
      const message = `${this.#name} ${change}; a change must be from or to mono. Analyse its parts separately.`;
      throw new VoxsceneError("UNDECODABLE_AUDIO", message);
    }
    if (block.sampleRateHz !== this.#previous?.sampleRateHz) {
      yield* this.flush();
      if (block.sampleRateHz !== sampleRateHz)
        this.#resamplers = channels.map(() => new Resampler(this.#arena, block.sampleRateHz, sampleRateHz));
    }
    this.#previous = block;
    this.#seconds += getBlockSeconds(block);
    yield* this.#emit(channels.map((samples, index) => this.#resamplers[index]?.push(samples) ?? samples));
  }

  *flush(): Generator<DecodedBlock> {
    const channels = this.#resamplers.splice(0).map((resampler) => resampler.end());
    this.#arena[Symbol.dispose]();
    yield* this.#emit(channels);
  }

  [Symbol.dispose](): void {
    this.#arena[Symbol.dispose]();
  }

  *#emit(channels: Block): Generator<DecodedBlock> {
    if (channels[0]?.length) yield { ...this.#previous!, channels, sampleRateHz: this.#format!.sampleRateHz };
  }
}

/** Yields the blocks of `decoding`, all in the validated format of its first. */
export async function* conformFormat(name: string, decoding: Decoding): Decoding {
  using converter = new FormatConverter(name);
  const summary = yield* transformBlocks(decoding, (block) => converter.push(block));
  yield* converter.flush();
  return summary;
}
