/** Calibrates a speaker model on recordings of known speakers. */
import { ANALYSIS_RATE_HZ } from "../../../dsp/framing.ts";
import { VoxsceneError } from "../../../errors.ts";
import type { Calibration } from "../embedding/calibration.ts";
import { isTelephone } from "../features/bandwidth.ts";
import { selectSpeech } from "../identification/profile.ts";
import type { ModelLoader } from "../models.ts";
import { type CalibrationRecording, embedRecording, MIN_SPEECH_SECONDS } from "./samples.ts";
import { fitCalibration } from "./trials.ts";

/** With fewer speakers recorded twice, the same-speaker scores have no usable distribution. */
const MIN_REPEATED_SPEAKERS = 5;

export interface LabelledRecording {
  speaker: string;
  /** Mono, at the analysis rate. */
  samples: Float32Array;
  bandwidthHz: number;
}

/**
 * Recordings with less than `MIN_SPEECH_SECONDS` of speech are not used; `recordingCount` counts the others.
 * @throws `INVALID_INPUT` if too few speakers have two such recordings.
 */
export async function calibrateEmbedder(
  models: ModelLoader,
  sources: AsyncIterable<LabelledRecording> | Iterable<LabelledRecording>,
  reportProgress: (progress: number) => void,
): Promise<{ calibration: Calibration; recordingCount: number }> {
  const recordings: CalibrationRecording[] = [];
  for await (const source of sources) {
    const { speech, bandwidthHz } = await selectSpeech(models, source.samples, source.bandwidthHz);
    if (speech.length >= MIN_SPEECH_SECONDS * ANALYSIS_RATE_HZ)
      recordings.push({ speaker: source.speaker, speech, isNarrowband: isTelephone(bandwidthHz) });
  }
  const groups = [...Map.groupBy(recordings, ({ speaker }) => speaker).values()];
  const repeatedCount = groups.filter((group) => group.length > 1).length;
  if (repeatedCount < MIN_REPEATED_SPEAKERS) {
    const cause = `${repeatedCount} speakers have two recordings with ${MIN_SPEECH_SECONDS} s of speech each`;
    throw new VoxsceneError(
      "INVALID_INPUT",
      `${cause}; calibration requires ${MIN_REPEATED_SPEAKERS}. Add recordings.`,
    );
  }
  const embedder = await models.loadEmbedder();
  const embedded = await Array.fromAsync(recordings.keys(), (index) => {
    reportProgress(index / recordings.length);
    return embedRecording(embedder, recordings, index);
  });
  return { calibration: fitCalibration(embedded, models.embedderSha256), recordingCount: recordings.length };
}
