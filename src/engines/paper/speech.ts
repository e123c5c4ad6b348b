/** VAD on the energy of the speech estimate: Algorithm 5's peaks, and the turns around them. */
import { sum, sumBy } from "../../compute/lists.ts";
import { Arena } from "../../compute/matrix.ts";
import { findNearestCentroids, runLloydIterations } from "../../dictionary/k-means.ts";
import { type FrameRange, secondsToFrames } from "../../dsp/framing.ts";

const MAX_ITERATIONS = 100;
const SMOOTHING_FRAMES = secondsToFrames(0.06);
const MAX_PAUSE_FRAMES = secondsToFrames(0.5);
/** The quantile of the smoothed energies that estimates the noise floor. */
const FLOOR_QUANTILE = 0.25;
/** The turn threshold, as a fraction of the distance in dB from the floor to the mean peak. */
const TURN_LEVEL = 0.3;
/** The minimum ratio of the floor to the mean peak. */
const MIN_FLOOR_RATIO = 1e-5;
/** Segmental SNR is clamped to ± this value. */
const SNR_LIMIT_DB = 60;

/** Clusters the local energy maxima, and returns the frames in the highest cluster; none for silence. */
export function findSpeechPeaks(energies: Float32Array, clusters: number): number[] {
  const maxima = [...energies.keys()].filter(
    (frame) => energies[frame]! > (energies[frame - 1] ?? 0) && energies[frame]! >= (energies[frame + 1] ?? 0),
  );
  if (maxima.length === 0) return [];
  const heights = Float32Array.from(maxima, (frame) => energies[frame]!);
  const maxHeight = heights.reduce((max, height) => Math.max(max, height));
  const minRatio = heights.reduce((min, height) => Math.min(min, height)) / maxHeight;
  using arena = new Arena();
  const points = arena.matrixFrom(
    heights.map((height) => height / maxHeight),
    1,
  );
  const starts = Float32Array.from({ length: clusters }, (_, index) => 1 - ((1 - minRatio) * index) / (clusters - 1));
  const centroids = arena.matrixFrom(starts, 1);
  runLloydIterations(points, centroids, MAX_ITERATIONS);
  const assignments = findNearestCentroids(points, centroids);
  return maxima.filter((_, index) => assignments[index] === 0);
}

/** Returns the high-energy ranges, including short pauses, that contain one of `peaks`. */
export function expandPeaksToTurns(energies: Float32Array, peaks: readonly number[]): FrameRange[] {
  if (peaks.length === 0) return [];
  const levels = energies.map((_, frame) => {
    const window = energies.subarray(Math.max(0, frame - SMOOTHING_FRAMES), frame + SMOOTHING_FRAMES + 1);
    return sum(window) / window.length;
  });
  const peakLevel = sumBy(peaks, (frame) => levels[frame]!) / peaks.length;
  const positiveLevels = levels.filter((level) => level > 0).sort();
  const floor = Math.max(
    MIN_FLOOR_RATIO * peakLevel,
    positiveLevels[Math.floor(FLOOR_QUANTILE * positiveLevels.length)]!,
  );
  const threshold = floor * (peakLevel / floor) ** TURN_LEVEL;
  const isPeak = new Set(peaks);
  const ranges: (FrameRange & { hasPeak: boolean })[] = [];
  levels.forEach((level, frame) => {
    if (level < threshold && !isPeak.has(frame)) return;
    if (frame - (ranges.at(-1)?.end ?? Number.NEGATIVE_INFINITY) > MAX_PAUSE_FRAMES) {
      ranges.push({ start: frame, end: frame, hasPeak: false });
    }
    const last = ranges.at(-1)!;
    last.end = frame + 1;
    last.hasPeak ||= isPeak.has(frame);
  });
  return ranges.filter((range) => range.hasPeak).map(({ start, end }) => ({ start, end }));
}

/** Equations 10 and 11, from the energies of the same frames of speech and of noise, not both silent. */
export function computeSegmentalSnrDb(speechEnergies: Float32Array, noiseEnergies: Float32Array): number {
  const snrDb = 10 * Math.log10(sum(speechEnergies) / sum(noiseEnergies));
  return Math.min(SNR_LIMIT_DB, Math.max(-SNR_LIMIT_DB, snrDb));
}
