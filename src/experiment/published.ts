/** The figures published in the paper and the poster. */
import { LEARNER_NAMES, type LearnerName } from "../dictionary/learner-names.ts";
import type { MeasureName, Query } from "./measures.ts";
import { PAPER_SNRS_DB } from "./scenes.ts";
import type { Case } from "./trial.ts";

const ZEROS = Array<number>(10).fill(0);

/** Tables II to VI: a row for each SNR, and in it the five learners; where there are ten values, male then female. */
const TABLES: Partial<Record<MeasureName, Partial<Record<Case, number[][]>>>> = {
  "noise-accuracy": {
    complete: [
      [93.33, 93.33, 93.33, 93.33, 98, 99.33, 98.67, 99.33, 86.67, 86.67],
      [93.33, 93.33, 93.33, 93.33, 97.33, 100, 99.33, 98, 86.67, 86.67],
      [93.33, 93.33, 93.33, 93.33, 98.67, 99.33, 99.33, 96.67, 86.67, 86.67],
      [93.33, 93.33, 93.33, 93.33, 100, 100, 100, 98.67, 86.67, 86.67],
    ],
  },
  "speaker-accuracy": {
    complete: [
      [25.33, 29.33, 27.33, 27.33, 21.33, 22, 26.67, 18, 22, 18.67],
      [67.33, 63.33, 72, 58, 57.33, 48.67, 57.33, 26, 74.67, 65.33],
      [86.67, 78.67, 98, 75.33, 78.67, 70, 79.33, 34, 96, 72.67],
      [100, 80, 100, 72.67, 100, 76.67, 90, 40, 100, 88],
    ],
    "unknown-noise": [
      [16, 12.67, 14.67, 12.67, 14, 11.33, 14, 8, 13.33, 10.67],
      [43.33, 49.33, 42.67, 44.67, 38.67, 36.67, 36, 23.33, 45.33, 35.33],
      [83.33, 76.67, 92, 72.67, 78, 68.67, 78.67, 32.67, 92, 72],
      [100, 80, 100, 72.67, 100, 76.67, 90, 41.33, 100, 86],
    ],
    "updated-noise": [
      [29.33, 30, 29.33, 29.33, 19.33, 21.33, 27.33, 18, 23.33, 22],
      [70, 60.67, 76.67, 60.67, 55.33, 44.67, 56.67, 25.33, 74.67, 60.67],
      [88, 80, 96.67, 72.67, 79.33, 70.67, 78, 35.33, 98, 76],
      [100, 80, 100, 74.67, 100, 78, 90, 40.67, 100, 87.33],
    ],
  },
  "speaker-top-3": {
    complete: [
      [42, 50, 46.67, 50.67, 39.33, 48.67, 38.67, 42, 39.33, 40],
      [86, 90.67, 88, 80.67, 80, 72, 74.67, 69.33, 92, 91.33],
      [100, 99.33, 100, 88.67, 100, 86, 97.33, 82, 100, 98.67],
      [100, 100, 100, 92, 100, 89.33, 100, 85.33, 100, 100],
    ],
  },
  "change-error-mean-absolute": {
    complete: [
      [0.2, 0.21, 0.25, 0.16, 0.22],
      [0.2, 0.22, 0.25, 0.17, 0.23],
      [0.21, 0.22, 0.26, 0.19, 0.24],
      [0.21, 0.22, 0.25, 0.18, 0.23],
    ],
  },
  "change-error-deviation": {
    complete: [
      [0.28, 0.34, 0.42, 0.24, 0.28],
      [0.29, 0.34, 0.42, 0.26, 0.28],
      [0.29, 0.34, 0.43, 0.28, 0.3],
      [0.29, 0.35, 0.42, 0.27, 0.29],
    ],
  },
  "miss-rate-k2": {
    complete: [[12, 1.33, 12, 0, 12, 3.33, 9.33, 3.33, 11.33, 1.33], ZEROS, ZEROS, ZEROS],
    "ground-truth": [[10.67, 2, 10, 2, 12.67, 4, 12, 2, 10.67, 2.67], ZEROS, ZEROS, ZEROS],
    "unknown-noise": [
      [0, 0, 2, 0, 2.67, 3.33, 3.33, 3.33, 3.33, 4.67],
      [0, 2, 0, 1.33, 0, 1.33, 0, 2, 0, 0.67],
      [0, 2, 0, 1.33, 0, 1.33, 0, 2, 0, 0.67],
      [0, 2.67, 0, 1.33, 0, 1.33, 0, 2, 0, 0.67],
    ],
    "unknown-speaker": [[10.67, 0.67, 9.33, 0, 11.33, 4, 11.33, 2.67, 9.33, 2.67], ZEROS, ZEROS, ZEROS],
  },
  "miss-rate-k4": {
    complete: [[14.67, 5.33, 15.33, 8, 19.33, 18, 20, 8, 17.33, 8.67], [0, 0, 0, 0, 0, 0, 0, 0, 1.33, 0], ZEROS, ZEROS],
    "ground-truth": [[14.67, 8.67, 13.33, 9.33, 16.67, 16, 20.67, 6.67, 13.33, 5.33], ZEROS, ZEROS, ZEROS],
    "unknown-noise": [
      [6.67, 9.33, 6, 11.33, 9.33, 10.67, 8.67, 14, 11.33, 16],
      [0, 1.33, 0, 1.33, 0, 1.33, 0, 3.33, 0, 0.67],
      [0, 1.33, 0, 1.33, 0, 1.33, 0, 2.67, 0, 0.67],
      [0, 1.33, 0, 1.33, 0, 1.33, 0, 2.67, 0, 0.67],
    ],
    "unknown-speaker": [[14, 6.67, 14, 8, 21.33, 15.33, 20, 8, 16.67, 8.67], ZEROS, ZEROS, ZEROS],
  },
  "false-alarm-rate-k2": {
    complete: [
      [48.99, 33.36, 50.94, 36.23, 50.78, 33.77, 41.24, 31.16, 49.21, 39.58],
      [7.85, 4.66, 9.76, 4.33, 6.02, 0.45, 4.46, 0, 10.99, 6.43],
      ZEROS,
      ZEROS,
    ],
    "ground-truth": [
      [35.28, 25.6, 40.89, 24.4, 46.2, 28.61, 37.15, 27.34, 33.67, 24.13],
      [5, 0.36, 5.24, 0.09, 5.15, 0.52, 6, 0.26, 5.13, 0.09],
      ZEROS,
      ZEROS,
    ],
    "unknown-noise": [
      [53.78, 49.45, 53.85, 48.72, 55.95, 49.75, 53.8, 47.91, 53.88, 49.77],
      [0.17, 2.91, 0.57, 3.86, 0.39, 3.77, 0.19, 1.81, 0.53, 6.83],
      [0, 2.98, 0, 2.41, 0, 3.24, 0, 2.16, 0, 3.1],
      ZEROS,
    ],
    "unknown-speaker": [
      [47.6, 33.02, 49.45, 36.97, 49.7, 33.09, 40.79, 31.93, 49.62, 39.39],
      [9.23, 6.9, 11.67, 6.98, 5.28, 0.1, 7.07, 0, 13.94, 8.01],
      ZEROS,
      ZEROS,
    ],
  },
  "false-alarm-rate-k4": {
    complete: [
      [27.42, 24.1, 31.19, 20.96, 41.67, 28.57, 35.94, 17.73, 36.87, 29.75],
      [1.11, 0, 2.15, 1.08, 1.71, 0, 1.14, 0, 2.16, 0.37],
      ZEROS,
      ZEROS,
    ],
    "ground-truth": [
      [25, 15.33, 23.08, 14.51, 32.75, 20.85, 27.68, 14.67, 19.92, 15.56],
      [1.62, 0, 2.05, 0, 2.2, 0, 1.67, 0, 1.63, 0],
      ZEROS,
      ZEROS,
    ],
    "unknown-noise": [
      [36.15, 30.97, 35.62, 34.74, 36.5, 36.88, 34.55, 34.54, 34.99, 30.97],
      [0, 3.65, 0, 1.82, 0, 4.42, 0, 1.49, 0, 4.48],
      [0, 3.23, 0, 1.87, 0, 1.84, 0, 1.13, 0, 4.09],
      ZEROS,
    ],
    "unknown-speaker": [
      [28.25, 24.63, 30.12, 20.85, 40.38, 29.1, 34.72, 18.61, 36.9, 27.66],
      [3.07, 0.79, 1.2, 0, 1.7, 0, 1.21, 0, 4.32, 0.39],
      ZEROS,
      ZEROS,
    ],
  },
};

const POSTER: Partial<Record<MeasureName, number[]>> = {
  "speaker-accuracy": [37, 83, 99, 100],
  "noise-accuracy": [100, 100, 100, 100],
};

/** Section V-A: TDCS-0.8 at 10 dB. */
const SPEAKER_ACCURACY_BY_NOISE = new Map([
  ["babble", 80],
  ["white", 90],
]);

/** Figure 5's summary in the text, per SNR: the mean over learners and over all cases except unknown noise. */
export const PUBLISHED_SDRS_DB = [1, 9, 16, 23];

/** Without `sex`, returns the mean of the male and female values. */
export function getPublishedValue({ measure, learner, case: name, snrDb, sex, noise }: Query): number | undefined {
  const snr = PAPER_SNRS_DB.indexOf(snrDb);
  if (name === "poster") return sex ? undefined : POSTER[measure]?.[snr];
  if (noise) {
    const isQuoted = measure === "speaker-accuracy" && learner === "tdcs-0.8" && snrDb === 10;
    return isQuoted ? SPEAKER_ACCURACY_BY_NOISE.get(noise.toLowerCase()) : undefined;
  }
  const row = TABLES[measure]?.[name]?.[snr];
  const column = LEARNER_NAMES.indexOf(learner as LearnerName);
  if (!row || column < 0) return undefined;
  if (row.length === LEARNER_NAMES.length) return row[column];
  const [male, female] = row.slice(2 * column) as [number, number];
  return sex ? { male, female }[sex] : (male + female) / 2;
}
