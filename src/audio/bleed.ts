/**
 * Finds bleed (crosstalk): the ranges in which a channel carries only a weaker, possibly delayed copy of another. As in
 * Pfau, Ellis and Stolcke (2001), the tests are relative energy and peak normalised cross-correlation. They use
 * spectrograms less each bin's mean, which ignore steady noise and tolerate reverberation and codecs. Magnitudes are
 * compressed by a square root, so that loud noise in a few bins does not decide.
 */
import { kernels } from "../compute/kernels.ts";
import { Arena, type Matrix } from "../compute/matrix.ts";
import { computeMeanRow } from "../compute/rows.ts";
import { computeBinLevels, STFT_BATCH_FRAMES, Stft } from "../dsp/stft.ts";
import type { GainRange } from "./envelope.ts";
import { selectFraming } from "./mask-map.ts";
import type { AudioSource } from "./source.ts";

/** The compared bins: about 130 Hz to 3.9 kHz. */
const [FIRST_BIN, BAND_BINS] = [8, 224];
/** Each step of 0.12 s is decided from the 0.6 s around it. */
const [STEP_FRAMES, WINDOW_FRAMES] = [8, 40];
const MARGIN_FRAMES = (WINDOW_FRAMES - STEP_FRAMES) / 2;
/** The copy may lag by up to 0.3 s, as a telephone's echo does, or lead by 0.06 s in a misaligned session. */
const [MAX_LAG_FRAMES, MAX_LEAD_FRAMES] = [20, 4];
const BUFFER_FRAMES = MAX_LAG_FRAMES + WINDOW_FRAMES + MAX_LEAD_FRAMES;
/** The original is at least 10 dB louder, which compression halves. */
const MIN_ENERGY_RATIO = Math.sqrt(10);
/** Bleed starts above the first correlation, and continues above the second. */
const [ONSET_CORRELATION, OFFSET_CORRELATION] = [0.5, 0.4];
/** A copied sound is in at least this many windows. Fewer result from voices that start at the same time. */
const MIN_COPY_STEPS = 4;
/** Bleed also continues through a pause of up to 1.5 s, whose energy is below this fraction of the bleed's mean. */
const [MAX_PAUSE_STEPS, MAX_PAUSE_ENERGY_RATIO] = [12, 0.5];

/** One channel's latest `[frame][bin]` compressed magnitudes, which start with silence. */
class Spectrogram {
  readonly frames: Matrix;
  frameCount = MAX_LAG_FRAMES + MARGIN_FRAMES;
  readonly stft: Stft;
  readonly #magnitudes: Matrix;

  constructor(arena: Arena, sampleRateHz: number) {
    const framing = selectFraming(sampleRateHz);
    this.stft = new Stft(arena, framing);
    this.frames = arena.allocateMatrix(BUFFER_FRAMES + STFT_BATCH_FRAMES, BAND_BINS);
    this.#magnitudes = arena.allocateMatrix(STFT_BATCH_FRAMES, framing.windowSamples / 2 + 1);
  }

  append(spectra: Matrix): void {
    const magnitudes = this.#magnitudes.slice(0, spectra.rows);
    computeBinLevels(spectra, "magnitude", magnitudes);
    kernels.computeSqrt(magnitudes.pointer, magnitudes.rows * magnitudes.stride, magnitudes.pointer);
    for (let frame = 0; frame < spectra.rows; frame++)
      this.frames.row(this.frameCount++).set(this.#magnitudes.row(frame).subarray(FIRST_BIN, FIRST_BIN + BAND_BINS));
  }

  advance(): void {
    this.frames.data.copyWithin(0, STEP_FRAMES * this.frames.stride);
    this.frameCount -= STEP_FRAMES;
  }

  /** Returns the window `lagFrames` before the current one, less each bin's mean, and its energy. */
  getCentredWindow(arena: Arena, lagFrames: number): { values: Matrix; energy: number } {
    const start = MAX_LAG_FRAMES - lagFrames;
    const values = arena.clone(this.frames.slice(start, start + WINDOW_FRAMES));
    const size = values.rows * values.stride;
    kernels.addRepeated(computeMeanRow(arena, values).scale(-1).pointer, values.stride, size, values.pointer);
    return { values, energy: kernels.computeDotProduct(values.pointer, values.pointer, size) };
  }
}

/** Returns the peak correlation of `copy` with a louder window of another channel, at any lag; 0 if none is louder. */
function computePeakCorrelation(copy: { values: Matrix; energy: number }, others: readonly Spectrogram[]): number {
  const size = copy.values.rows * copy.values.stride;
  const correlations = others.map((other) => {
    // `copy` has zero mean, so this product equals the one with the centred window.
    const products = Array.from({ length: MAX_LAG_FRAMES + MAX_LEAD_FRAMES + 1 }, (_, row) =>
      kernels.computeDotProduct(copy.values.pointer, other.frames.rowPointer(row), size),
    );
    const product = Math.max(...products);
    using arena = new Arena();
    const { energy } = other.getCentredWindow(arena, MAX_LAG_FRAMES - products.indexOf(product));
    return energy > MIN_ENERGY_RATIO * copy.energy && product > 0 ? product / Math.sqrt(energy * copy.energy) : 0;
  });
  return Math.max(...correlations);
}

/** Collects one channel's decisions, which are in steps. */
class BleedTracker {
  readonly runs: { start: number; end: number; copySteps: number }[] = [];
  #step = 0;
  #meanEnergy = 0;
  #pauseSteps = 0;

  push(correlation: number, energy: number): void {
    const step = this.#step++;
    const isOpen = this.runs.at(-1)?.end === step;
    const isCopy = correlation > (isOpen ? OFFSET_CORRELATION : ONSET_CORRELATION);
    this.#pauseSteps = isCopy ? 0 : this.#pauseSteps + 1;
    if (isCopy) this.#meanEnergy += (energy - this.#meanEnergy) / (isOpen ? MAX_PAUSE_STEPS : 1);
    const isPause = this.#pauseSteps <= MAX_PAUSE_STEPS && energy < MAX_PAUSE_ENERGY_RATIO * this.#meanEnergy;
    if (isOpen && (isCopy || isPause)) this.runs.at(-1)!.end++;
    else if (isCopy) this.runs.push({ start: step, end: step + 1, copySteps: 0 });
    if (isCopy) this.runs.at(-1)!.copySteps++;
  }
}

/** Reads `source` once, and returns the sorted, disjoint ranges of bleed for each of the 1-based `channels`. */
export async function findBleed(source: AudioSource, channels: readonly number[]): Promise<GainRange[][]> {
  const { sampleRateHz, channelCount } = source.format;
  if (source.hasEqualChannels) return channels.map(() => []);
  using arena = new Arena();
  const spectrograms = Array.from({ length: channelCount }, () => new Spectrogram(arena, sampleRateHz));
  const trackers = channels.map(() => new BleedTracker());
  function decideStep(): void {
    for (const [index, channel] of channels.entries()) {
      using scratch = new Arena();
      const copy = spectrograms[channel - 1]!.getCentredWindow(scratch, 0);
      trackers[index]!.push(computePeakCorrelation(copy, spectrograms.toSpliced(channel - 1, 1)), copy.energy);
    }
    for (const spectrogram of spectrograms) spectrogram.advance();
  }
  /** Advances all channels in lockstep, one batch of frames at a time. */
  function pushBlock(block: readonly Float32Array[]): void {
    const batches = spectrograms.map(({ stft }, index) => stft.push(block[index]!));
    for (;;) {
      const spectra: (Matrix | undefined)[] = batches.map((batch) => batch.next().value);
      if (!spectra[0]) return;
      for (const [index, spectrogram] of spectrograms.entries()) spectrogram.append(spectra[index]!);
      while (spectrograms[0]!.frameCount >= BUFFER_FRAMES) decideStep();
    }
  }
  for await (const block of source.readBlocks()) pushBlock(block);
  const { hopSamples } = selectFraming(sampleRateHz);
  pushBlock(spectrograms.map(() => new Float32Array(WINDOW_FRAMES * hopSamples)));
  const stepSeconds = (STEP_FRAMES * hopSamples) / sampleRateHz;
  return trackers.map(({ runs }) =>
    runs
      .filter(({ copySteps }) => copySteps >= MIN_COPY_STEPS)
      .map(({ start, end }) => ({ startSeconds: start * stepSeconds, endSeconds: end * stepSeconds })),
  );
}
