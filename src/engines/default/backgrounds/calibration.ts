/** The logistic models of this stage. `training/calibration/noise.ts` fits them. */
import fittedWeights from "../../../../models/noise-calibration.json" with { type: "json" };

export type NamedWeights = Readonly<Record<string, number>>;

/**
 * `sameClass`: log likelihood ratio of two embeddings.
 * `boundary`: log odds of a change, from the windows on its two sides.
 * `transition`: log odds of a change at a boundary, given also the background before it and the segment after it.
 */
export const NOISE_CALIBRATION: Record<"sameClass" | "boundary" | "transition", NamedWeights> = fittedWeights;

export function applyWeights(weights: NamedWeights, names: readonly string[], features: readonly number[]): number {
  let logOdds = 0;
  for (let index = 0; index < names.length; index++) logOdds += weights[names[index]!]! * features[index]!;
  return logOdds;
}
