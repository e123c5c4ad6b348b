/** Scores one scene's estimates against its truth, for either engine. */

import { concatenate } from "../compute/concatenate.ts";
import { Arena } from "../compute/matrix.ts";
import { computeRowEnergies } from "../compute/rows.ts";
import { type Spectra, toSpectra, viewRows } from "../dictionary/spectra.ts";
import { ANALYSIS_FRAMING, BIN_COUNT, FRAME_SECONDS, type FrameRange } from "../dsp/framing.ts";
import { applyGains, computeSpectrogram, InverseStft, Stft } from "../dsp/stft.ts";
import { findSpeechPeaks } from "../engines/paper/speech.ts";
import { changeErrorSeconds, falseAlarmRate, missRate, sdrDb, snrErrorDb } from "./metrics.ts";
import { type SampleRange, type Scene, type Side, toTimeRange } from "./scenes.ts";
import { CLUSTER_COUNTS, type Outcome } from "./trial.ts";

const { hopSamples, windowSamples } = ANALYSIS_FRAMING;

/** A separation of consecutive frames, beginning at `start`. */
export interface Estimate {
  start: number;
  /** `[frame][bin]` gains for the mixture's STFT. */
  gains: Float32Array;
  speechEnergies: Float32Array;
  noiseEnergies: Float32Array;
}

export function computeMagnitudes(samples: Float32Array): { spectra: Spectra; energies: Float32Array } {
  using arena = new Arena();
  const magnitudes = computeSpectrogram(arena, samples, "magnitude");
  return { spectra: toSpectra(magnitudes), energies: computeRowEnergies(magnitudes) };
}

/** The frames whose centres lie in the range. */
export function getFramesWithin({ start, end }: SampleRange): FrameRange {
  return { start: Math.ceil(start / hopSamples), end: Math.ceil(end / hopSamples) };
}

/** Returns the frames required to resynthesise `range` exactly. */
export function getFramesAround(range: SampleRange): FrameRange {
  return getFramesWithin({
    start: range.start - windowSamples - hopSamples,
    end: range.end + windowSamples + hopSamples,
  });
}

function applyMask(samples: Float32Array, gains: Spectra): Float32Array {
  using arena = new Arena();
  const rows = arena.matrixFrom(gains.values, gains.bins);
  const stft = new Stft(arena);
  const inverse = new InverseStft(arena);
  const blocks: Float32Array[] = [];
  let frame = 0;
  for (const batches of [stft.push(samples), stft.end()]) {
    for (const spectra of batches) {
      applyGains(spectra, rows.slice(frame, frame + spectra.rows));
      frame += spectra.rows;
      blocks.push(inverse.push(spectra));
    }
  }
  return concatenate([...blocks, inverse.end(samples.length)]);
}

export class Scorer {
  readonly scene: Scene;
  readonly mixture: { spectra: Spectra; energies: Float32Array };
  readonly speechEnergies: Float32Array;
  readonly #noiseEnergies: Float32Array;

  constructor(scene: Scene) {
    this.scene = scene;
    this.mixture = computeMagnitudes(scene.mixture);
    this.speechEnergies = computeMagnitudes(scene.speech).energies;
    this.#noiseEnergies = computeMagnitudes(scene.noise).energies;
  }

  /** The change is scored once, with the first side. */
  scoreChange(side: Side, reportedSeconds: readonly number[]): Partial<Outcome> {
    if (side.background.start > 0 || reportedSeconds.length === 0) return {};
    return { changeErrorSeconds: changeErrorSeconds(toTimeRange(side.background).endSeconds, reportedSeconds) };
  }

  /** The gains must cover the frames around the utterance. */
  computeSdrDb({ turn }: Side, { start, gains }: Pick<Estimate, "start" | "gains">): number {
    const frames = getFramesAround(turn);
    const first = frames.start * hopSamples;
    const rows = viewRows({ bins: BIN_COUNT, values: gains }, frames.start - start, frames.end - start);
    const speech = applyMask(this.scene.mixture.subarray(first, (frames.end - 1) * hopSamples), rows);
    return sdrDb(
      this.scene.speech.subarray(turn.start, turn.end),
      speech.subarray(turn.start - first, turn.end - first),
    );
  }

  scoreSeparation(side: Side, estimate: Estimate): Partial<Outcome> {
    const { start, end } = getFramesWithin(side.turn);
    const toNorms = (energies: Float32Array, first: number) =>
      energies.subarray(start - first, end - first).map(Math.sqrt);
    return {
      sdrDb: this.computeSdrDb(side, estimate),
      snrErrorDb: snrErrorDb(
        { speech: toNorms(this.speechEnergies, 0), noise: toNorms(this.#noiseEnergies, 0) },
        {
          speech: toNorms(estimate.speechEnergies, estimate.start),
          noise: toNorms(estimate.noiseEnergies, estimate.start),
        },
      ),
    };
  }

  /** Runs Algorithm 5 on the whole estimate. */
  scoreDetection(side: Side, estimate: Estimate): Partial<Outcome> {
    const detections = findPeakFrames(estimate).map((frames) => frames.map((frame) => frame * FRAME_SECONDS));
    const utterances = this.scene.sides.map(({ turn }) => toTimeRange(turn));
    return {
      missRates: detections.map((seconds) => missRate([toTimeRange(side.turn)], seconds)),
      falseAlarmRates: detections.map((seconds) => falseAlarmRate(utterances, seconds) || 0),
    };
  }
}

/** Returns the scene frames that Algorithm 5 detects, for each cluster count. */
export function findPeakFrames({ start, speechEnergies }: Estimate): number[][] {
  return CLUSTER_COUNTS.map((clusters) => findSpeechPeaks(speechEnergies, clusters).map((frame) => start + frame));
}
