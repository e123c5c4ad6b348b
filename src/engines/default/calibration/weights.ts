/** Fits the weights of `calibrateCosine` to trials. */
import type { CalibrationWeights, QualityTerms } from "../embedding/calibration.ts";
import { fitLogLikelihoodRatio, type Trial } from "./logistic-regression.ts";

/** A candidate's typical prior, near which the fit is most accurate. */
const TARGET_PRIOR = 0.1;

export function createTrial(qualityTerms: QualityTerms, cosine: number, isTarget: boolean): Trial {
  const terms = Object.values(qualityTerms);
  return { features: [...terms, ...terms.map((term) => term * cosine)], isTarget };
}

function toTerms(weights: readonly number[]): QualityTerms {
  const [constant, shortness, noise, narrowband] = weights.map((weight) => Number(weight.toFixed(3)));
  return { constant: constant!, shortness: shortness!, noise: noise!, narrowband: narrowband! };
}

export function fitWeights(trials: readonly Trial[]): CalibrationWeights {
  const weights = fitLogLikelihoodRatio(trials, TARGET_PRIOR);
  return { scale: toTerms(weights.slice(weights.length / 2)), offset: toTerms(weights) };
}

/** Paired comparisons (Bradley and Terry, 1952). A margin is the true speaker's score less another's. */
export function fitMarginScale(comparisons: readonly { terms: QualityTerms; margin: number }[]): QualityTerms {
  const trials = comparisons.map(({ terms, margin }, index) => {
    const isTarget = index % 2 === 0;
    return { features: [1, ...Object.values(terms).map((term) => term * (isTarget ? margin : -margin))], isTarget };
  });
  return toTerms(fitLogLikelihoodRatio(trials, 0.5).slice(1));
}
