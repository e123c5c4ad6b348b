/** Binary logistic regression with an L2 penalty, by Newton's method. */
import { solveLinearSystem } from "../../src/compute/linear-system.ts";

export interface Trial {
  features: number[];
  isPositive: boolean;
}

const L2_PENALTY = 0.3;
const ITERATION_COUNT = 12;

/**
 * Returns the weights, and the mean loss in nats. With `isLikelihoodRatio` the trials' prior log odds are an offset
 * during the fit, so that the weights give a log likelihood ratio (Brümmer and du Preez, 2006).
 */
export function fitLogisticModel(trials: readonly Trial[], isLikelihoodRatio: boolean) {
  const positiveCount = trials.filter(({ isPositive }) => isPositive).length;
  const offset = isLikelihoodRatio ? Math.log(positiveCount / (trials.length - positiveCount)) : 0;
  let weights = trials[0]!.features.map(() => 0);
  const size = weights.length;
  let loss = 0;
  for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
    const system = weights.map((weight, row) => {
      const equation = new Float64Array(size + 1);
      equation[row] = L2_PENALTY;
      equation[size] = -L2_PENALTY * weight;
      return equation;
    });
    loss = 0;
    for (const { features, isPositive } of trials) {
      const logOdds = features.reduce((sum, value, index) => sum + value * weights[index]!, offset);
      const probability = 1 / (1 + Math.exp(-logOdds));
      loss += Math.log1p(Math.exp(isPositive ? -logOdds : logOdds)) / trials.length;
      for (let row = 0; row < size; row++) {
        const equation = system[row]!;
        const curvature = probability * (1 - probability) * features[row]!;
        for (let column = 0; column < size; column++) equation[column]! += curvature * features[column]!;
        equation[size]! += (Number(isPositive) - probability) * features[row]!;
      }
    }
    weights = solveLinearSystem(system).map((step, index) => weights[index]! + step);
  }
  return { weights, loss };
}
