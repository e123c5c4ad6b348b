/** The paper's metrics. Each takes the ground truth first, and returns NaN for empty input. */
import { VoxsceneError } from "../errors.ts";
import type { TimeRange } from "../result/ranges.ts";

/** Speech and noise over the same time range, as samples or as frame magnitudes. */
export interface SpeechAndNoise {
  speech: ArrayLike<number>;
  noise: ArrayLike<number>;
}

export function computeEnergy(values: ArrayLike<number>): number {
  let energy = 0;
  for (let index = 0; index < values.length; index++) energy += values[index]! ** 2;
  return energy;
}

/**
 * Signal-to-distortion ratio (equation 9), which is neither scale- nor shift-invariant. Infinite for an exact estimate.
 */
export function sdrDb(speech: ArrayLike<number>, estimate: ArrayLike<number>): number {
  if (speech.length !== estimate.length) {
    throw new VoxsceneError(
      "INVALID_INPUT",
      `speech has ${speech.length} samples and estimate has ${estimate.length}; they must match. Crop both to the utterance.`,
    );
  }
  let distortion = 0;
  for (let index = 0; index < speech.length; index++) distortion += (speech[index]! - estimate[index]!) ** 2;
  return 10 * Math.log10(computeEnergy(speech) / distortion);
}

/** The true segmental SNR minus the estimated one (equations 10 and 11). */
export function snrErrorDb(truth: SpeechAndNoise, estimate: SpeechAndNoise): number {
  const computeSnrDb = ({ speech, noise }: SpeechAndNoise) =>
    10 * Math.log10(computeEnergy(speech) / computeEnergy(noise));
  return computeSnrDb(truth) - computeSnrDb(estimate);
}

const contains = (range: TimeRange, seconds: number) => seconds >= range.startSeconds && seconds <= range.endSeconds;

/** The fraction of `utterances`, 0 to 1, that contain no detection. */
export function missRate(utterances: readonly TimeRange[], detectedSeconds: readonly number[]): number {
  return (
    utterances.filter((range) => !detectedSeconds.some((seconds) => contains(range, seconds))).length /
    utterances.length
  );
}

/** The fraction of `detectedSeconds`, 0 to 1, that are outside every utterance. */
export function falseAlarmRate(utterances: readonly TimeRange[], detectedSeconds: readonly number[]): number {
  return (
    detectedSeconds.filter((seconds) => !utterances.some((range) => contains(range, seconds))).length /
    detectedSeconds.length
  );
}

/** The nearest of `reportedSeconds` minus `trueSeconds`, the time of the true background change. */
export function changeErrorSeconds(trueSeconds: number, reportedSeconds: readonly number[]): number {
  const errors = reportedSeconds.map((seconds) => seconds - trueSeconds);
  return errors.sort((first, second) => Math.abs(first) - Math.abs(second))[0] ?? Number.NaN;
}
