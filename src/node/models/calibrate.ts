/** Calibrates a speaker model on a directory of `<speaker>/<recording>` files. */
import { join } from "node:path";
import { loadModels } from "../../api/models.ts";
import { VoxsceneError } from "../../errors.ts";
import type { CalibrationInput } from "../../jobs/calibration.ts";
import type { ApiJobs } from "../../jobs/index.ts";
import { Pool } from "../../workers/pool.ts";
import type { Control } from "../../workers/progress.ts";
import { writeFileAtomically } from "../atomic-write.ts";
import { findAudioFiles, listDirectory } from "../directories.ts";
import { getSpeakerConfigPath, readModelDirectory } from "./directory.ts";

/** Their audio is held in memory together, up to 6.4 MB each. */
const MAX_RECORDING_COUNT = 500;

async function listRecordings(directory: string): Promise<CalibrationInput[]> {
  const inputs: CalibrationInput[] = [];
  for (const speaker of (await listDirectory(directory)).directories)
    for (const path of await findAudioFiles(join(directory, speaker)))
      inputs.push({ speaker, audio: { data: path, displayName: path } });
  if (inputs.length <= MAX_RECORDING_COUNT) return inputs;
  const message = `${directory} has ${inputs.length} recordings; the limit is ${MAX_RECORDING_COUNT}. Use a subset.`;
  throw new VoxsceneError("LIMIT_EXCEEDED", message);
}

/** Fits the calibration of the speaker model that `models` selects, and returns it. */
export async function fitModelCalibration(directory: string, models: string, control: Control = {}) {
  const inputs = await listRecordings(directory);
  using pool = new Pool<ApiJobs>(1, await loadModels(models));
  return { ...(await pool.run("calibrateSpeakerModel", inputs, control)), fileCount: inputs.length };
}

/**
 * Fits the scores of `speaker.onnx` in `modelDirectory` to the speakers in `directory`, and stores the calibration in
 * `speaker.json` beside it, whose other fields stay. `recordingCount` of `fileCount` files had enough speech.
 */
export async function calibrateModel(directory: string, modelDirectory: string, control: Control = {}) {
  const { speaker, speakerConfig } = await readModelDirectory(modelDirectory);
  if (!speaker) {
    const message = `${modelDirectory} has no speaker.onnx; calibration requires one. Give the model's directory.`;
    throw new VoxsceneError("MODEL_NOT_FOUND", message);
  }
  const { calibration, ...counts } = await fitModelCalibration(directory, modelDirectory, control);
  const path = getSpeakerConfigPath(modelDirectory);
  await writeFileAtomically(path, `${JSON.stringify({ ...(speakerConfig as object), calibration }, null, 2)}\n`);
  return { path, ...counts };
}
