/**
 * Splits a recording into speech and noise, which have its rate, channels and length, are aligned with it to the
 * sample, add up to it at its bit depth, and do not clip.
 */
import { kernels } from "../compute/kernels.ts";
import { Arena, type Matrix } from "../compute/matrix.ts";
import { Envelope, type GainRange } from "./envelope.ts";
import { type Block, getQuantizationStep } from "./format.ts";
import { SampleQueue } from "./queue.ts";
import { AnalysisConverter } from "./recording.ts";
import type { AudioSource } from "./source.ts";
import { SpeechFilter } from "./speech-filter.ts";

export interface SeparatedBlock {
  speech: Float32Array<ArrayBuffer>[];
  noise: Float32Array<ArrayBuffer>[];
}

/**
 * Converts a stream of samples at the analysis rate to a ratio mask: `[frame][bin]`, 0 to 1, unpadded, with one row
 * per STFT frame, in order. A call may return no rows.
 */
export interface Masker extends Disposable {
  push(samples: Float32Array): Float32Array | Promise<Float32Array>;
  /** Flushes the remaining rows. */
  end(): Float32Array | Promise<Float32Array>;
  /** Starts a masker for the channels of the analysed downmix. Without it, they all take the downmix's mask. */
  createChannelMasker?(channelCount: number): ChannelMasker;
}

/** As `Masker`, with one mask per channel, or one for all. `channels` have the length of `downmix`. */
export interface ChannelMasker extends Disposable {
  push(downmix: Float32Array, channels: Block): Promise<Float32Array[]>;
  end(): Promise<Float32Array[]>;
}

/** An analysis of the downmix, or of one channel. */
export interface MaskSource {
  createMasker(): Masker;
  /** The 1-based channel that was analysed, if only one was. */
  channel?: number | undefined;
  /** The sorted, disjoint ranges in which the mask is 0. */
  mutedRanges?: readonly GainRange[];
}

export interface SeparationOptions {
  /** The strength of the suppression above 8 kHz. The masker applies its own. */
  strength?: number;
  /** The limit, in dB, on the attenuation of any part of the mixture in the speech. */
  maxAttenuation?: number | undefined;
  /** The sorted, disjoint ranges in which the whole mixture is output as speech. */
  bypassRanges?: readonly GainRange[];
}

const OUTPUT_SAMPLES = 1 << 18;
const MUTE_FADE_SECONDS = 0.05;
const BYPASS_FADE_SECONDS = 0.5;
const [MIXTURE_ROW, SPEECH_ROW, GAIN_ROW, PRODUCT_ROW] = [0, 1, 2, 3];

/** Filters the channels that one analysis applies to. */
class ChannelGroup {
  readonly filter: SpeechFilter;
  /** The 0-based channels of `filter`. */
  readonly #indices: number[];
  readonly #masker: Masker;
  readonly #channelMasker: ChannelMasker | undefined;
  /** The analysed signal's converter, then one per channel for `#channelMasker`. */
  readonly #converters: AnalysisConverter[];

  constructor(
    arena: Arena,
    { format, hasEqualChannels }: AudioSource,
    analysis: MaskSource,
    indices: number[],
    strength: number,
  ) {
    this.filter = new SpeechFilter(arena, format.sampleRateHz, indices.length, strength);
    this.#indices = indices;
    this.#masker = analysis.createMasker();
    this.#channelMasker = indices.length > 1 ? this.#masker.createChannelMasker?.(indices.length) : undefined;
    // The downmix of equal channels differs from any one of them only in its level, on which no mask depends.
    const analysed = analysis.channel ?? (hasEqualChannels ? 1 : undefined);
    const channels = [analysed, ...(this.#channelMasker ? indices.map((index) => index + 1) : [])];
    this.#converters = channels.map((channel) => new AnalysisConverter(arena, format, channel));
  }

  async push(block: Block): Promise<void> {
    this.filter.pushSamples(this.#indices.map((index) => block[index]!));
    await this.#pushSignals(this.#converters.map((converter) => converter.push(block)));
  }

  async end(): Promise<void> {
    await this.#pushSignals(this.#converters.map((converter) => converter.end()));
    this.filter.pushMasks((await this.#channelMasker?.end()) ?? [await this.#masker.end()]);
    this.filter.end();
  }

  [Symbol.dispose](): void {
    this.#masker[Symbol.dispose]();
    this.#channelMasker?.[Symbol.dispose]();
  }

  /** The converters yield equal lengths in lockstep. */
  async #pushSignals([analysed, ...others]: Generator<Float32Array>[]): Promise<void> {
    const channelParts = others.map((parts) => [...parts]);
    for (const samples of analysed!) {
      const channels = channelParts.map((parts) => parts.shift()!);
      this.filter.pushMasks((await this.#channelMasker?.push(samples, channels)) ?? [await this.#masker.push(samples)]);
    }
  }
}

/** One channel's state. Without `masked`, the whole mixture is noise. */
interface ChannelOutput {
  mixture: SampleQueue;
  masked?: { speech: SampleQueue; mute: Envelope; bypass: Envelope };
}

/** Moves the speech row towards `targetWeight` × the mixture row, by the fraction in `gains` for each sample. */
function crossfadeSpeech(scratch: Matrix, targetWeight: number, gains: Float32Array | undefined): void {
  if (!gains) return;
  const [speech, product] = [scratch.rowPointer(SPEECH_ROW), scratch.rowPointer(PRODUCT_ROW)];
  scratch.row(GAIN_ROW).set(gains);
  kernels.computeWeightedSum(scratch.rowPointer(MIXTURE_ROW), targetWeight, speech, -1, 0, gains.length, product);
  kernels.multiplyElements(product, scratch.rowPointer(GAIN_ROW), gains.length, product);
  kernels.computeWeightedSum(speech, 1, product, 1, 0, gains.length, speech);
}

/** Yields all filtered samples. `channels` has one entry per channel, or a single entry if all are equal. */
function* drainSeparatedBlocks(
  { format, fullScale }: AudioSource,
  channels: ChannelOutput[],
  minGain: number,
  scratch: Matrix,
): Generator<SeparatedBlock> {
  const [mixturePointer, speechPointer] = [scratch.rowPointer(MIXTURE_ROW), scratch.rowPointer(SPEECH_ROW)];
  for (;;) {
    const count = Math.min(scratch.columns, ...channels.flatMap(({ masked }) => masked?.speech.length ?? []));
    if (count === 0) return;
    const block: SeparatedBlock = { speech: [], noise: [] };
    for (const { mixture, masked } of channels) {
      mixture.takeInto(scratch.row(MIXTURE_ROW), count);
      if (masked) {
        masked.speech.takeInto(scratch.row(SPEECH_ROW), count);
        crossfadeSpeech(scratch, 0, masked.mute.read(count));
        crossfadeSpeech(scratch, 1, masked.bypass.read(count));
        if (minGain > 0)
          kernels.computeWeightedSum(speechPointer, 1 - minGain, mixturePointer, minGain, 0, count, speechPointer);
      } else scratch.row(SPEECH_ROW).fill(0);
      kernels.subtractSpeech(mixturePointer, speechPointer, count, getQuantizationStep(format), fullScale);
      block.noise.push(scratch.row(MIXTURE_ROW).slice(0, count));
      block.speech.push(scratch.row(SPEECH_ROW).slice(0, count));
    }
    for (const part of [block.speech, block.noise]) while (part.length < format.channelCount) part.push(part[0]!);
    yield block;
  }
}

/**
 * Reads `source` again, and applies the masks of `analyses`: one of the downmix, or any number of distinct channels.
 * A channel without an analysis is output as noise.
 */
export async function* separate(
  source: AudioSource,
  analyses: MaskSource | readonly MaskSource[],
  { strength = 1, maxAttenuation = Number.POSITIVE_INFINITY, bypassRanges = [] }: SeparationOptions = {},
): AsyncGenerator<SeparatedBlock> {
  const { sampleRateHz, channelCount } = source.format;
  const maskSources = [analyses].flat();
  using cleanup = new DisposableStack();
  const arena = cleanup.use(new Arena());
  const distinctCount = source.hasEqualChannels && !maskSources[0]!.channel ? 1 : channelCount;
  const channels = Array.from({ length: distinctCount }, (): ChannelOutput => ({ mixture: new SampleQueue() }));
  const groups = maskSources.map((analysis) => {
    const indices = analysis.channel ? [analysis.channel - 1] : [...channels.keys()];
    const group = cleanup.use(new ChannelGroup(arena, source, analysis, indices, strength));
    for (const [position, index] of indices.entries()) {
      const speech = group.filter.speech[position]!;
      const mute = new Envelope(analysis.mutedRanges ?? [], sampleRateHz, MUTE_FADE_SECONDS);
      channels[index]!.masked = { speech, mute, bypass: new Envelope(bypassRanges, sampleRateHz, BYPASS_FADE_SECONDS) };
    }
    return group;
  });
  const scratch = arena.allocateMatrix(4, OUTPUT_SAMPLES);
  const minGain = 10 ** (-maxAttenuation / 20);
  for await (const block of source.readBlocks()) {
    for (const [index, { mixture }] of channels.entries()) mixture.push(block[index]!);
    for (const group of groups) await group.push(block);
    yield* drainSeparatedBlocks(source, channels, minGain, scratch);
  }
  for (const group of groups) await group.end();
  yield* drainSeparatedBlocks(source, channels, minGain, scratch);
}
