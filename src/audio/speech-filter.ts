/** Applies streamed masks to a group of channels, at their native rate. */
import type { Arena, Matrix } from "../compute/matrix.ts";
import { applyGains, InverseStft, STFT_BATCH_FRAMES, Stft } from "../dsp/stft.ts";
import type { Block } from "./format.ts";
import { HighBandSuppressor } from "./high-band.ts";
import { type ChannelMasks, MaskInterpolator } from "./mask-map.ts";
import { SampleQueue } from "./queue.ts";

/** The DC offset is averaged over about this many frames. */
const OFFSET_FRAMES = 128;

class ChannelFilter {
  readonly pending = new SampleQueue();
  readonly speech = new SampleQueue();
  readonly stft: Stft;
  readonly inverse: InverseStft;
  /** `[frame][bin]`, for one batch. */
  readonly gains: Matrix;
  readonly #highBand: HighBandSuppressor | undefined;
  #frameCount = 0;
  #offset = 0;

  constructor(arena: Arena, { framing, mappedBins }: MaskInterpolator, strength: number) {
    const binCount = framing.windowSamples / 2 + 1;
    if (mappedBins < binCount) this.#highBand = new HighBandSuppressor(arena, mappedBins, binCount, strength);
    this.stft = new Stft(arena, framing);
    this.inverse = new InverseStft(arena, framing);
    this.gains = arena.allocateMatrix(STFT_BATCH_FRAMES, binCount);
  }

  /** Applies the first rows of `gains` to `spectra`, and enqueues the speech. */
  filterSpectra(spectra: Matrix): void {
    const gains = this.gains.slice(0, spectra.rows);
    this.#highBand?.scaleGains(spectra, gains);
    this.#removeOffset(spectra);
    applyGains(spectra, gains);
    this.speech.push(this.inverse.push(spectra));
  }

  /**
   * Removes DC, which a time-varying mask would turn into transients. A Hann window maps it to bins 0 and 1, with gains
   * 1 and −½.
   */
  #removeOffset(spectra: Matrix): void {
    const values = spectra.data;
    for (let index = 0; index < values.length; index += spectra.stride) {
      this.#offset += (values[index]! - this.#offset) / Math.min(++this.#frameCount, OFFSET_FRAMES);
      values[index]! -= this.#offset;
      values[index + 2]! += this.#offset / 2;
    }
  }
}

export class SpeechFilter {
  /** `[channel]`: the filtered samples, for the caller to dequeue. */
  readonly speech: SampleQueue[];
  readonly #interpolator: MaskInterpolator;
  readonly #channels: ChannelFilter[];
  #inputCount = 0;

  /** `strength` applies to the noise above the mask's bandwidth. */
  constructor(arena: Arena, sampleRateHz: number, channelCount: number, strength: number) {
    this.#interpolator = new MaskInterpolator(arena, sampleRateHz, channelCount);
    this.#channels = Array.from({ length: channelCount }, () => new ChannelFilter(arena, this.#interpolator, strength));
    this.speech = this.#channels.map(({ speech }) => speech);
  }

  pushSamples(block: Block): void {
    for (const [index, { pending }] of this.#channels.entries()) pending.push(block[index]!);
  }

  pushMasks(masks: ChannelMasks): void {
    const { hopSamples, windowSamples } = this.#interpolator.framing;
    this.#interpolator.push(masks);
    this.#consume(this.#interpolator.readyFrames * hopSamples + windowSamples / 2 - 1 - this.#inputCount);
  }

  end(): void {
    this.#consume(Number.POSITIVE_INFINITY);
    this.#filter(this.#channels.map(({ stft }) => stft.end()));
    for (const { speech, inverse } of this.#channels) speech.push(inverse.end(this.#inputCount));
  }

  #consume(maxCount: number): void {
    const count = Math.min(maxCount, this.#channels[0]!.pending.length);
    this.#inputCount += count;
    this.#filter(this.#channels.map(({ pending, stft }) => pending.take(count).flatMap((part) => stft.push(part))));
  }

  /** The channels' batches have equal sizes. */
  #filter(channelBatches: Iterator<Matrix>[]): void {
    for (;;) {
      const batches: Matrix[] = channelBatches.map((iterator) => iterator.next().value);
      if (!batches[0]) return;
      this.#interpolator.fill(this.#channels.map(({ gains }) => gains.slice(0, batches[0]!.rows)));
      for (const [index, channel] of this.#channels.entries()) channel.filterSpectra(batches[index]!);
    }
  }
}
