/** What a library stores for a speaker: embeddings for identification, and NMF atoms for enhancement. */

import { concatenate } from "../../../compute/concatenate.ts";
import type { FloatArray } from "../../../library/source.ts";
import { detectClipActivity } from "../activity/clip.ts";
import { learnSpeakerAtoms } from "../enhancement/speaker-atoms.ts";
import { isTelephone } from "../features/bandwidth.ts";
import { MEL_FRAMING } from "../features/mel-frames.ts";
import type { ModelLoader } from "../models.ts";
import { type Enrolment, embedEnrolment } from "./enrolment.ts";

/** Pauses are kept this far from speech, as they are inside a segment. */
const SPEECH_MARGIN_FRAMES = 5;

export type SpeakerProfile = {
  /** `[atom][fine band]` */
  atoms: FloatArray;
  /** `[2][dimension]`: wide-band, then narrow-band. */
  embeddings: FloatArray;
  /** `[2]`: the seconds of speech embedded, and the bandwidth in Hz. */
  conditions: FloatArray;
};

/** The speech in `samples` without its long pauses, or all of them if none is detected, and its bandwidth. */
export async function selectSpeech(models: ModelLoader, samples: Float32Array, nominalBandwidthHz: number) {
  const { speechPosteriors, bandwidthHz } = detectClipActivity(
    await models.loadActivityNetwork(),
    samples,
    nominalBandwidthHz,
  );
  const frames = [...speechPosteriors.keys()].filter((frame) =>
    speechPosteriors
      .subarray(Math.max(0, frame - SPEECH_MARGIN_FRAMES), frame + SPEECH_MARGIN_FRAMES)
      .some((it) => it > 0.5),
  );
  const { hopSamples } = MEL_FRAMING;
  const speech = concatenate(frames.map((frame) => samples.subarray(frame * hopSamples, (frame + 1) * hopSamples)));
  return {
    speech: speech.length > 0 ? speech : samples,
    bandwidthHz,
  };
}

export async function learnSpeakerProfile(
  models: ModelLoader,
  samples: Float32Array,
  nominalBandwidthHz: number,
): Promise<SpeakerProfile> {
  const { speech, bandwidthHz } = await selectSpeech(models, samples, nominalBandwidthHz);
  const embedder = await models.loadEmbedder();
  const { wideband, narrowband, seconds } = await embedEnrolment(embedder, speech, isTelephone(bandwidthHz));
  return {
    atoms: learnSpeakerAtoms(samples),
    embeddings: { shape: [2, wideband.length], values: concatenate([wideband, narrowband]) },
    conditions: { shape: [2], values: Float32Array.of(seconds, bandwidthHz) },
  };
}

export function toEnrolment({ embeddings: { shape, values }, conditions }: SpeakerProfile): Enrolment {
  return {
    wideband: values.subarray(0, shape[1]),
    narrowband: values.subarray(shape[1]),
    seconds: conditions.values[0]!,
    isNarrowband: isTelephone(conditions.values[1]!),
  };
}
