/**
 * Summary statistics with 95 % confidence intervals. Scenes reuse speakers and noises, so samples are not independent:
 * intervals use a cluster jackknife, omitting all samples of one speaker or noise at a time.
 */
import { sum } from "../compute/lists.ts";

/** A percentage is the mean of values from 0 to 100, and points are the mean of differences between such values. */
export type Statistic = "mean" | "mean absolute" | "deviation" | "percentage" | "points";

export interface Sample {
  value: number;
  cluster: number;
}

/** `low` and `high` are NaN where there are fewer than three clusters. */
export interface Figure {
  value: number;
  low: number;
  high: number;
  count: number;
}

const NORMAL_QUANTILE = 1.96;
/** Student's t quantiles for up to five degrees of freedom; NaN below two, where the interval is uninformative. */
const FIRST_QUANTILES = [Number.NaN, Number.NaN, 4.3, 3.18, 2.78, 2.57];

const computeMean = (values: readonly number[]) => sum(values) / values.length;

function computeDeviation(values: readonly number[]): number {
  const mean = computeMean(values);
  return Math.sqrt(computeMean(values.map((value) => (value - mean) ** 2)));
}

function getStudentQuantile(degrees: number): number {
  return FIRST_QUANTILES[degrees] ?? NORMAL_QUANTILE + 2.4 / degrees + 3 / degrees ** 2;
}

/** The Wilson score interval, which has non-zero width even when the jackknife variance is zero. */
function computeWilsonInterval(percentage: number, count: number): [number, number] {
  const fraction = percentage / 100;
  const weight = NORMAL_QUANTILE ** 2 / count;
  const spread = Math.sqrt(weight * fraction * (1 - fraction) + weight ** 2 / 4);
  return [
    (100 * (fraction + weight / 2 - spread)) / (1 + weight),
    (100 * (fraction + weight / 2 + spread)) / (1 + weight),
  ];
}

/** Returns `undefined` if `samples` is empty. */
export function summarizeSamples(samples: readonly Sample[], statistic: Statistic): Figure | undefined {
  if (samples.length === 0) return undefined;
  function compute(subset: readonly Sample[]): number {
    const values = subset.map(({ value }) => (statistic === "mean absolute" ? Math.abs(value) : value));
    return statistic === "deviation" ? computeDeviation(values) : computeMean(values);
  }
  const clusters = [...new Set(samples.map(({ cluster }) => cluster))];
  const partials = clusters.map((omitted) => compute(samples.filter(({ cluster }) => cluster !== omitted)));
  const error = Math.sqrt(clusters.length - 1) * computeDeviation(partials);
  // The rule of three: with no events in n trials, the 95 % upper bound is 3 / n.
  const minMargin = statistic === "points" ? 300 / samples.length : 0;
  const margin = Math.max(minMargin, getStudentQuantile(clusters.length - 1) * error);
  const value = compute(samples);
  const figure = { value, low: value - margin, high: value + margin, count: samples.length };
  if (statistic === "mean" || statistic === "points") return figure;
  if (statistic !== "percentage") return { ...figure, low: Math.max(0, figure.low) };
  const [low, high] = computeWilsonInterval(value, samples.length);
  return { ...figure, low: Math.max(0, Math.min(low, figure.low)), high: Math.min(100, Math.max(high, figure.high)) };
}
