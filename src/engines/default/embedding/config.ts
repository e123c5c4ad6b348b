/** `speaker.json`: a preset, or the filterbank settings and calibration of a speaker model. */
import * as z from "zod";
import campplusCalibration from "../../../../models/campplus-calibration.json" with { type: "json" };
import { VoxsceneError } from "../../../errors.ts";
import type { FilterbankSettings } from "../features/kaldi-filterbank.ts";
import { type Calibration, calibrationSchema } from "./calibration.ts";

/** The defaults are CAM++'s. */
const filterbankSchema = z.strictObject({
  frameSamples: z.int().min(160).max(512).multipleOf(8).default(400),
  window: z.enum(["povey", "hamming"]).default("povey"),
  bandCount: z.int().min(8).max(128).multipleOf(8).default(80),
  lowHz: z.number().min(0).max(1000).default(20),
  highHz: z.number().min(2000).max(8000).default(8000),
});

const configSchema = z.strictObject({
  preset: z.literal("campplus").optional(),
  filterbank: filterbankSchema.prefault({}),
  calibration: calibrationSchema.optional(),
});

interface SpeakerModel {
  sha256: string;
  /** The parsed `speaker.json`, or `undefined` without one. */
  config: unknown;
}

function parseConfig({ config }: SpeakerModel): z.output<typeof configSchema> {
  const { data, error } = configSchema.safeParse(config ?? {});
  if (data) return data;
  const { path, message } = error.issues[0]!;
  throw new VoxsceneError("INVALID_MODEL", `speaker.json is invalid at "${path.join(".")}": ${message}. Correct it.`);
}

export function getFilterbankSettings(model: SpeakerModel): FilterbankSettings {
  return parseConfig(model).filterbank;
}

/** @throws `INVALID_MODEL` unless the configuration has a preset, or a calibration of this very model. */
export function getCalibration(model: SpeakerModel): Calibration {
  const { preset, calibration } = parseConfig(model);
  if (calibration?.modelSha256 === model.sha256) return calibration;
  if (preset && !calibration) return campplusCalibration;
  const cause = calibration ? "speaker.json holds the calibration of another model" : "speaker.onnx has no calibration";
  throw new VoxsceneError(
    "INVALID_MODEL",
    `${cause}, so scores would not be probabilities. Run voxscene models calibrate.`,
  );
}
