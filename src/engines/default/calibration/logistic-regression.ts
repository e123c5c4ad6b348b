/** Prior-weighted logistic regression (Brümmer and du Preez, 2006), by Newton's method. */
import { solveLinearSystem } from "../../../compute/linear-system.ts";

export interface Trial {
  /** The first must be the constant 1. */
  features: number[];
  isTarget: boolean;
}

const ITERATION_COUNT = 25;
/** Keeps the weights finite when the trials are separable, or a feature never varies. */
const RIDGE = 1e-6;

/** The weights whose dot product with the features is a natural log likelihood ratio, best near `targetPrior`. */
export function fitLogLikelihoodRatio(trials: readonly Trial[], targetPrior: number): number[] {
  const size = trials[0]!.features.length;
  const targetCount = trials.filter(({ isTarget }) => isTarget).length;
  const [targetWeight, otherWeight] = [targetPrior / targetCount, (1 - targetPrior) / (trials.length - targetCount)];
  let weights: number[] = Array(size).fill(0);
  for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
    const rows = weights.map((weight, row) => [
      ...weights.map((_, column) => RIDGE * Number(row === column)),
      RIDGE * weight,
    ]);
    for (const { features, isTarget } of trials) {
      const posterior =
        1 / (1 + Math.exp(-features.reduce((total, value, index) => total + value * weights[index]!, 0)));
      const trialWeight = isTarget ? targetWeight : otherWeight;
      const curvature = trialWeight * posterior * (1 - posterior);
      for (let row = 0; row < size; row++) {
        for (let column = 0; column < size; column++)
          rows[row]![column]! += curvature * features[row]! * features[column]!;
        rows[row]![size]! += trialWeight * (posterior - Number(isTarget)) * features[row]!;
      }
    }
    const step = solveLinearSystem(rows);
    weights = weights.map((weight, index) => weight - step[index]!);
  }
  return weights.with(0, weights[0]! - Math.log(targetPrior / (1 - targetPrior)));
}
