/** Each measure of the tables: its extraction from an outcome, and its summary statistic. */

import type { Sex } from "./corpus.ts";
import type { Side } from "./scenes.ts";
import type { Statistic } from "./statistics.ts";
import type { Case, Outcome } from "./trial.ts";

export interface Measure {
  unit: "%" | "s" | "dB";
  statistic: Statistic;
  /** The source kind that dominates its variance; the jackknife clusters by it. */
  cluster: "speaker" | "noise";
  /** A non-finite or undefined value means that the measure does not apply to `outcome`. */
  read(outcome: Outcome, side: Side): number | undefined;
}

const definePercentage = (
  cluster: Measure["cluster"],
  readFraction: (outcome: Outcome, side: Side) => number | boolean | undefined,
): Measure => ({
  unit: "%",
  statistic: "percentage",
  cluster,
  read: (outcome, side) => 100 * Number(readFraction(outcome, side)),
});

const defineQuantity = (unit: Measure["unit"], read: Measure["read"], statistic: Statistic = "mean"): Measure => ({
  unit,
  statistic,
  cluster: "noise",
  read,
});

const isCorrect = (predicted: number | undefined, truth: number) =>
  predicted === undefined ? undefined : predicted === truth;

export const MEASURES = {
  "noise-accuracy": definePercentage("noise", ({ namedNoise }, side) => isCorrect(namedNoise, side.noise)),
  "change-found": definePercentage("noise", (outcome) =>
    outcome.side === 0 && (outcome.case === "complete" || outcome.case === "unknown-noise")
      ? outcome.changeErrorSeconds !== undefined
      : undefined,
  ),
  "change-error-mean-absolute": defineQuantity("s", ({ changeErrorSeconds }) => changeErrorSeconds, "mean absolute"),
  "change-error-deviation": defineQuantity("s", ({ changeErrorSeconds }) => changeErrorSeconds, "deviation"),
  "speaker-accuracy": definePercentage(
    "speaker",
    ({ rankedSpeakers }, side) => rankedSpeakers && rankedSpeakers[0] === side.speaker,
  ),
  "speaker-top-3": definePercentage("speaker", ({ rankedSpeakers }, side) =>
    rankedSpeakers?.slice(0, 3).includes(side.speaker),
  ),
  "speaker-accuracy-fac-of-sum": definePercentage("speaker", ({ speakerBySum }, side) =>
    isCorrect(speakerBySum, side.speaker),
  ),
  "speaker-accuracy-without-fac": definePercentage("speaker", ({ speakerByAllFrames }, side) =>
    isCorrect(speakerByAllFrames, side.speaker),
  ),
  "frames-kept": definePercentage("noise", ({ keptShare }) => keptShare),
  sdr: defineQuantity("dB", ({ sdrDb }) => sdrDb),
  "sdr-equation-8": defineQuantity("dB", ({ literalSdrDb }) => literalSdrDb),
  "snr-error-mean-absolute": defineQuantity("dB", ({ snrErrorDb }) => snrErrorDb, "mean absolute"),
  "snr-error-deviation": defineQuantity("dB", ({ snrErrorDb }) => snrErrorDb, "deviation"),
  "miss-rate-k2": definePercentage("noise", ({ missRates }) => missRates?.[0]),
  "miss-rate-k4": definePercentage("noise", ({ missRates }) => missRates?.[1]),
  "false-alarm-rate-k2": definePercentage("noise", ({ falseAlarmRates }) => falseAlarmRates?.[0]),
  "false-alarm-rate-k4": definePercentage("noise", ({ falseAlarmRates }) => falseAlarmRates?.[1]),
};

export type MeasureName = keyof typeof MEASURES;

/** Selects one table cell. An omitted `sex` or `noise` matches all values. */
export interface Query {
  measure: MeasureName;
  learner: string;
  case: Case;
  snrDb: number;
  sex?: Sex | undefined;
  noise?: string | undefined;
}

/** Change measures apply to the whole scene, so they are not split by speaker sex. */
export function dependsOnSex(measure: MeasureName): boolean {
  return !measure.startsWith("change");
}
