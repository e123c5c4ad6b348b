/** The mask estimator's input features: gain-invariant log ratios of the mixture and its NMF estimates. */
import { kernels } from "../../../compute/kernels.ts";
import { Arena, type Matrix } from "../../../compute/matrix.ts";
import { computeNmfMagnitudes, FINE_BANDS } from "./bands.ts";
import { decomposeNmf } from "./nmf.ts";
import type { NoiseModel } from "./noise-model.ts";

export const MASK_FEATURE_PLANES = 5;
export const LEVEL_CONTEXT_FRAMES = 64;
/** The floor of a band's power, as a fraction of the local power. */
const POWER_FLOOR_RATIO = 1e-9;
const LOG_SCALE = 0.25;

/** The speech and noise models for a run of frames. */
export interface SourceModels {
  speechAtoms: Matrix;
  noise: NoiseModel;
  bandwidthHz: number;
}

/**
 * Fills `out`, `[frame][5 × band]`, from `[frame][band]` `powers` and their local `levels`. The planes are: mixture
 * over mean noise; mixture over local power; NMF speech over NMF noise; NMF noise over mean noise; and the noise's
 * spread.
 */
export function computeMaskFeatures(powers: Matrix, levels: Float64Array, models: SourceModels, out: Matrix): void {
  using arena = new Arena();
  const { speech, noise } = decomposeNmf(
    arena,
    computeNmfMagnitudes(arena, powers),
    models.speechAtoms,
    models.noise.atoms,
    models.bandwidthHz,
  );
  const logMean = arena.allocateMatrix(1, FINE_BANDS).pointer;
  const spread = models.noise.spread.pointer;
  const logMixture = arena.reserveMatrix(1, FINE_BANDS).pointer;
  function writePlane(
    frame: number,
    plane: number,
    first: number,
    firstWeight: number,
    second: number,
    secondWeight: number,
    offset: number,
  ): void {
    const pointer = out.rowPointer(frame) + plane * FINE_BANDS * 4;
    kernels.computeWeightedSum(first, firstWeight, second, secondWeight, offset, FINE_BANDS, pointer);
  }
  for (let frame = 0; frame < powers.rows; frame++) {
    const logSpeech = speech.rowPointer(frame >> 1);
    const logNoise = noise.rowPointer(frame >> 1);
    const powerFloor = levels[frame & ~1]! * POWER_FLOOR_RATIO;
    if (frame % 2 === 0) {
      kernels.computeLog(models.noise.meanPower.pointer, FINE_BANDS, powerFloor, logMean);
      kernels.computeLog(logSpeech, FINE_BANDS, Math.sqrt(powerFloor), logSpeech);
      kernels.computeLog(logNoise, FINE_BANDS, Math.sqrt(powerFloor), logNoise);
    }
    kernels.computeLog(powers.rowPointer(frame), FINE_BANDS, powerFloor, logMixture);
    writePlane(frame, 0, logMixture, LOG_SCALE, logMean, -LOG_SCALE, 0);
    writePlane(frame, 1, logMixture, LOG_SCALE, logMixture, 0, LOG_SCALE * (8 - Math.log(levels[frame]!)));
    writePlane(frame, 2, logSpeech, 2 * LOG_SCALE, logNoise, -2 * LOG_SCALE, 0);
    writePlane(frame, 3, logNoise, 2 * LOG_SCALE, logMean, -LOG_SCALE, 0);
    writePlane(frame, 4, spread, 0.5, spread, 0, -0.3);
  }
}
