/** pyannote segmentation 3.0, or an ONNX model with its contract: `[1][1][sample]` to `[1][frame][class]`. */

import { multiplyElementwise } from "../../../compute/elementwise.ts";
import { sum } from "../../../compute/lists.ts";
import { Arena } from "../../../compute/matrix.ts";
import { VoxsceneError } from "../../../errors.ts";
import type { OnnxSession } from "../../../inference/pretrained.ts";
import { computeLocalPowers } from "../features/local-power.ts";
import { MEL_BANDS, MEL_FRAMING } from "../features/mel-frames.ts";
import { decodePowerset, POWERSET, type SegmentationWindow, type Segmenter } from "./segmenter.ts";

const MODEL_HOP_SAMPLES = 270;
const RECEPTIVE_FIELD_SAMPLES = 991;
/** Shorter windows are padded with zeros. */
const MIN_SAMPLES = 16_000;

/** Automatic gain control: a level difference in dB shrinks by this fraction, down to the floor below the mean power. */
const COMPRESSION = 0.6;
const LEVEL_FLOOR = 0.002;
const LEVEL_CONTEXT_FRAMES = 16;

/**
 * The model normalises a whole window, and misses a quiet party beside a loud one. Noise is not raised, or the model
 * would take distant babble for speech.
 */
function compressLevel(samples: Float32Array, { powers, mask }: SegmentationWindow): void {
  using arena = new Arena();
  const mixture = arena.matrixFrom(powers, MEL_BANDS);
  const speech = multiplyElementwise(arena, mixture, arena.matrixFrom(mask, MEL_BANDS));
  const levels = computeLocalPowers(mixture, LEVEL_CONTEXT_FRAMES);
  const speechLevels = computeLocalPowers(speech, LEVEL_CONTEXT_FRAMES);
  const meanLevel = sum(levels) / levels.length;
  const { hopSamples } = MEL_FRAMING;
  const gains = levels.map(
    (level, frame) => (level / meanLevel + LEVEL_FLOOR) ** ((-COMPRESSION / 2) * (speechLevels[frame]! / level)),
  );
  for (const [frame, gain] of gains.entries()) {
    const step = ((gains[frame + 1] ?? gain) - gain) / hopSamples;
    for (let index = 0; index < hopSamples; index++) samples[frame * hopSamples + index]! *= gain + step * index;
  }
}

export function createPretrainedSegmenter(session: OnnxSession): Segmenter {
  return {
    async segmentWindow(window: SegmentationWindow) {
      const { samples } = window;
      const input = new Float32Array(Math.max(MIN_SAMPLES, samples.length));
      input.set(samples);
      compressLevel(input, window);
      const { values, shape } = await session.run(input, [1, 1, input.length]);
      if (shape.length !== 3 || shape[2] !== POWERSET.length) {
        const rule = `it must be [1, frames, ${POWERSET.length}]. Use pyannote segmentation 3.0, or remove the file.`;
        throw new VoxsceneError("INVALID_MODEL", `The output of segmentation.onnx has shape [${shape}]; ${rule}`);
      }
      return decodePowerset(samples.length / MEL_FRAMING.hopSamples, (frame) => {
        const index = Math.round(
          ((frame + 0.5) * MEL_FRAMING.hopSamples - RECEPTIVE_FIELD_SAMPLES / 2) / MODEL_HOP_SAMPLES,
        );
        return values.subarray(Math.max(0, Math.min(shape[1]! - 1, index)) * POWERSET.length);
      });
    },
  };
}
