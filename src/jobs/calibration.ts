/** Calibration of the thread's speaker model, on audio files. */
import { readSamples, toRecording } from "../audio/recording.ts";
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import { calibrateEmbedder, type LabelledRecording } from "../engines/default/calibration/calibrate.ts";
import { modelLoader } from "../engines/index.ts";
import type { JobContext } from "../engines/task.ts";
import { openPostedAudio, type PostedAudio } from "./input.ts";

/** Only this much of the start of each recording is read. */
const MAX_RECORDING_SECONDS = 100;

export interface CalibrationInput {
  speaker: string;
  audio: PostedAudio;
}

async function* limitBlocks(blocks: AsyncIterable<Float32Array>): AsyncGenerator<Float32Array> {
  let remainingCount = MAX_RECORDING_SECONDS * ANALYSIS_RATE_HZ;
  for await (const block of blocks) {
    yield block.subarray(0, remainingCount);
    remainingCount -= block.length;
    if (remainingCount <= 0) return;
  }
}

async function* readRecordings(inputs: readonly CalibrationInput[]): AsyncGenerator<LabelledRecording> {
  for (const { speaker, audio } of inputs) {
    await using source = await openPostedAudio(audio);
    const { bandwidthHz, readBlocks } = toRecording(source);
    yield { speaker, bandwidthHz, samples: await readSamples({ readBlocks: () => limitBlocks(readBlocks()) }) };
  }
}

export function calibrateSpeakerModel(inputs: readonly CalibrationInput[], context: JobContext) {
  return calibrateEmbedder(modelLoader, readRecordings(inputs), context.reportProgress);
}
