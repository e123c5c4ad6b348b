/** An enrolled speaker's NMF dictionary, as a library stores it. */
import { Arena } from "../../../compute/matrix.ts";
import { ANALYSIS_FRAMING } from "../../../dsp/framing.ts";
import { toFloatArray } from "../../../inference/weights.ts";
import type { FloatArray } from "../../../library/source.ts";
import { computeBandPowers } from "../features/filterbank-stream.ts";
import { computeNmfMagnitudes, getFineFilterbank } from "./bands.ts";
import { learnSpeechAtoms } from "./nmf.ts";

/** `[atom][fine band]` */
export function learnSpeakerAtoms(samples: Float32Array): FloatArray {
  using arena = new Arena();
  const powers = computeBandPowers(arena, samples, ANALYSIS_FRAMING, getFineFilterbank());
  return toFloatArray(learnSpeechAtoms(arena, computeNmfMagnitudes(arena, powers)));
}
