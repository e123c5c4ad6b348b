/** The mask estimator and the universal dictionary, which are embedded in the bundle. */
import { createLazy } from "../../../compute/lazy.ts";
import { Arena } from "../../../compute/matrix.ts";
import * as maskEstimatorModel from "../../../generated/refiner-model.ts";
import { MaskNetwork } from "../../../inference/mask-network.ts";
import { decodeWeights, toMatrix } from "../../../inference/weights.ts";
import { FINE_BANDS } from "./bands.ts";

/** They stay in kernel memory until the thread ends. */
export const getEnhancementModels = createLazy(() => {
  const [arena, weights] = [new Arena(), decodeWeights(maskEstimatorModel)];
  return {
    maskEstimator: new MaskNetwork(arena, weights, FINE_BANDS, 2),
    /** `[atom][fine band]`: the NMF dictionary for unidentified speakers. */
    universalAtoms: toMatrix(arena, weights.universalAtoms!),
  };
});
