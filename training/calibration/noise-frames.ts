/** Runs the activity network on a whole clip, to give the input of the backgrounds stage. */
import { ANALYSIS_RATE_HZ } from "../../src/dsp/framing.ts";
import { type ClipActivity, detectClipActivity } from "../../src/engines/default/activity/clip.ts";
import { modelLoader } from "../../src/engines/index.ts";

export type Recording = ClipActivity;

export async function computeNoiseFrames(samples: Float32Array, nominalHz = ANALYSIS_RATE_HZ / 2): Promise<Recording> {
  return detectClipActivity(await modelLoader.loadActivityNetwork(), samples, nominalHz);
}
