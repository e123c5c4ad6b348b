/** Speaker identification in a segment: Algorithm 3, and the poster's rule. Speakers are indices. */

import { sum, sumBy } from "../../compute/lists.ts";
import { secondsToFrames } from "../../dsp/framing.ts";
import { sortByEnergy } from "./frames.ts";

/** The fraction of a segment's frames, by highest energy, that is used for identification. */
export const LOUD_FRACTIONS = { paper: 0.3, poster: 0.6 };
const INITIAL_FAC = 4;
const MIN_FRAMES = secondsToFrames(0.7);

/**
 * The reference for the noise activation in step 7: `fac` times the speakers' mean activation, as in the paper's
 * formula, or times their sum, which matches its stated rationale. "none" retains every frame, as in the poster.
 */
export type FacRule = "mean" | "sum" | "none";

/** Returns the indices of the highest-energy `fraction` of the frames, in time order. */
export function selectLoudFrames(energies: Float32Array, fraction: number): number[] {
  const frames = sortByEnergy(energies);
  return frames.slice(Math.floor((1 - fraction) * frames.length)).sort((first, second) => first - second);
}

/** Steps 7 and 8. Each element of `weights` has one activation sum per speaker, then the noise's. */
export function selectSpeechFrames(weights: readonly Float32Array[], rule: FacRule): readonly Float32Array[] {
  if (rule === "none" || weights.length <= MIN_FRAMES) return weights;
  const ratios = weights.map((sums) => {
    const speakers = sums.subarray(0, -1);
    return sums.at(-1)! / (sum(speakers) / (rule === "mean" ? speakers.length : 1));
  });
  const fac = Math.max(INITIAL_FAC, Math.floor(Float64Array.from(ratios).sort()[MIN_FRAMES - 1]!) + 1);
  return weights.filter((_, frame) => ratios[frame]! < fac);
}

/** Step 9: returns each speaker's activation, summed over frames. */
export function sumSpeakerActivations(weights: readonly Float32Array[], speakerCount: number): number[] {
  return Array.from({ length: speakerCount }, (_, speaker) => sumBy(weights, (sums) => sums[speaker]!));
}
