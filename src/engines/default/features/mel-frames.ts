/** The first pass's feature grid: 80 mel bands, with a 30 ms hop of two analysis frames. */
import { createLazy } from "../../../compute/lazy.ts";
import { Arena } from "../../../compute/matrix.ts";
import { computeMelCentresHz, createFilterbank } from "../../../dsp/bands.ts";
import { ANALYSIS_FRAMING, FRAME_SECONDS, type Framing } from "../../../dsp/framing.ts";

export const MEL_FRAMING: Framing = { ...ANALYSIS_FRAMING, hopSamples: 2 * ANALYSIS_FRAMING.hopSamples };
export const MEL_FRAME_SECONDS = 2 * FRAME_SECONDS;
export const MEL_BANDS = 80;
export const MEL_CENTRES_HZ = computeMelCentresHz(MEL_BANDS, 50, 7600);
export const getMelFilterbank = createLazy(() => createFilterbank(new Arena(), MEL_CENTRES_HZ));

export function secondsToMelFrames(seconds: number): number {
  return Math.round(seconds / MEL_FRAME_SECONDS);
}
