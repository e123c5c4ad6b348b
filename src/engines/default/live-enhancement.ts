/**
 * The mask of live audio. The NMF and the mask estimator are those of the second pass, with the universal dictionary, a
 * noise model from past pauses, and a truncated look-ahead, which the estimator sees as the end of a recording.
 */
import type { Masker } from "../../audio/separate.ts";
import { Arena } from "../../compute/matrix.ts";
import { ANALYSIS_FRAMING } from "../../dsp/framing.ts";
import { FINE_BANDS, getFineFilterbank, toBinGains } from "./enhancement/bands.ts";
import { computeMaskFeatures, LEVEL_CONTEXT_FRAMES, MASK_FEATURE_PLANES } from "./enhancement/features.ts";
import { getEnhancementModels } from "./enhancement/models.ts";
import { FilterbankStream } from "./features/filterbank-stream.ts";
import { computeLocalPowers } from "./features/local-power.ts";
import { LiveNoiseTracker, NOISE_HISTORY_MEL_FRAMES } from "./live-noise.ts";

/** 105 ms. The STFT's window adds 60 ms of delay, the downmix up to 50 ms, and a change of rate up to 30 ms. */
const LOOK_AHEAD_FRAMES = 7;

/** Each `push` runs the estimator once, so the mask depends on the sizes of the blocks. */
export class LiveMasker implements Masker {
  readonly #strength: number;
  readonly #noise: LiveNoiseTracker;
  readonly #filterbank = new FilterbankStream(ANALYSIS_FRAMING, getFineFilterbank());
  #nextFrame = 0;

  constructor(bandwidthHz: number, strength: number) {
    this.#noise = new LiveNoiseTracker(bandwidthHz);
    this.#strength = strength;
  }

  push(samples: Float32Array): Float32Array {
    this.#filterbank.push(samples);
    this.#noise.push(samples);
    return this.#estimateMask(this.#filterbank.powers.end - LOOK_AHEAD_FRAMES);
  }

  end(): Float32Array {
    this.#filterbank.end();
    this.#noise.end();
    return this.#estimateMask(this.#filterbank.powers.end);
  }

  [Symbol.dispose](): void {
    this.#filterbank[Symbol.dispose]();
    this.#noise[Symbol.dispose]();
  }

  /** Returns the `[frame][bin]` mask of the frames from `#nextFrame` up to `end`. */
  #estimateMask(end: number): Float32Array {
    const { maskEstimator, universalAtoms } = getEnhancementModels();
    const [start, { powers }] = [this.#nextFrame, this.#filterbank];
    if (end <= start) return new Float32Array(0);
    using arena = new Arena();
    const noise = this.#noise.getModel(powers);
    // Even, since the NMF runs on pairs of frames.
    const featureStart = Math.max(0, start - maskEstimator.contextFrames) & ~1;
    const levelStart = Math.max(0, featureStart - LEVEL_CONTEXT_FRAMES);
    const levels = computeLocalPowers(powers.slice(levelStart, powers.end), LEVEL_CONTEXT_FRAMES);
    const features = arena.reserveMatrix(powers.end - featureStart, MASK_FEATURE_PLANES * FINE_BANDS);
    const models = { speechAtoms: universalAtoms, noise, bandwidthHz: this.#noise.bandwidthHz };
    computeMaskFeatures(
      powers.slice(featureStart, powers.end),
      levels.subarray(featureStart - levelStart),
      models,
      features,
    );
    const { mask } = maskEstimator.run(arena, features, start - featureStart, end - featureStart);
    this.#nextFrame = end;
    powers.dropBefore(end - 2 * NOISE_HISTORY_MEL_FRAMES - 2);
    return toBinGains(mask.toArray(), this.#strength);
  }
}
