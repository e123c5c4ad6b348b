/** The activity network: for each mel frame, a ratio mask and the posteriors of speech and music. */
import { kernels } from "../../../compute/kernels.ts";
import { Arena } from "../../../compute/matrix.ts";
import type { FrameRange } from "../../../dsp/framing.ts";
import { MaskNetwork } from "../../../inference/mask-network.ts";
import type { Weights } from "../../../inference/weights.ts";
import { MEL_BANDS } from "../features/mel-frames.ts";
import { computeActivityFeatures, FEATURE_CONTEXT_FRAMES } from "./features.ts";

export interface Activity {
  /** `[mel frame][band]`: the mixture. */
  powers: Float32Array;
  /** `[mel frame][band]`: speech power over mixture power. */
  mask: Float32Array;
  /** `[mel frame]` */
  speechPosteriors: Float32Array;
  musicPosteriors: Float32Array;
}

export class ActivityNetwork {
  readonly #network: MaskNetwork;

  constructor(arena: Arena, weights: Weights) {
    this.#network = new MaskNetwork(arena, weights, MEL_BANDS, 1);
  }

  /** The mel frames on each side that can change a frame's output. */
  get contextFrames(): number {
    return FEATURE_CONTEXT_FRAMES + this.#network.contextFrames;
  }

  /** The activity in a range of `[mel frame][band]` powers. The other frames are context. */
  detectActivity(powers: Float32Array, { start, end }: FrameRange): Activity {
    using arena = new Arena();
    const first = Math.max(0, start - this.#network.contextFrames);
    const last = Math.min(powers.length / MEL_BANDS, end + this.#network.contextFrames);
    const features = computeActivityFeatures(arena, arena.matrixFrom(powers, MEL_BANDS), { start: first, end: last });
    const { mask, logits } = this.#network.run(arena, features, start - first, end - first);
    const posteriors = logits.slice(0, end - start);
    kernels.computeSigmoid(posteriors.pointer, posteriors.rows * posteriors.stride, posteriors.pointer);
    const { data, stride } = posteriors;
    const readColumn = (column: number) =>
      Float32Array.from({ length: end - start }, (_, frame) => data[frame * stride + column]!);
    return {
      powers: powers.slice(start * MEL_BANDS, end * MEL_BANDS),
      mask: mask.toArray(),
      speechPosteriors: readColumn(0),
      musicPosteriors: readColumn(1),
    };
  }
}
