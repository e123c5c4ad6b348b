/** A model directory: `segmentation.onnx`, `speaker.onnx` and `speaker.json`, each optional. The cache is one too. */
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import envPaths from "env-paths";
import { createModelFile } from "../../api/models.ts";
import { VoxsceneError } from "../../errors.ts";
import type { ModelFile } from "../../inference/onnx-session.ts";
import type { ModelFiles } from "../../inference/pretrained.ts";
import { rethrowReadError } from "../files.ts";
import type { ModelStage } from "./catalog.ts";

/** Where `models install` writes. */
export function getCacheDirectory(): string {
  return resolve(process.env.VOXSCENE_CACHE || envPaths("voxscene", { suffix: "" }).cache, "models");
}

export function getModelPath(directory: string, stage: ModelStage): string {
  return join(directory, `${stage}.onnx`);
}

export function getSpeakerConfigPath(directory: string): string {
  return join(directory, "speaker.json");
}

function readOptionalFile(path: string): Promise<Uint8Array | undefined> {
  return readFile(path).catch((error) =>
    error.code === "ENOENT" || error.code === "ENOTDIR" ? undefined : rethrowReadError(path)(error),
  );
}

/** Returns `undefined` if the file does not exist. */
export async function readModelFile(directory: string, stage: ModelStage): Promise<ModelFile | undefined> {
  const path = getModelPath(directory, stage);
  const bytes = await readOptionalFile(path);
  return bytes && createModelFile(path, bytes);
}

async function readSpeakerConfig(directory: string): Promise<unknown> {
  const path = getSpeakerConfigPath(directory);
  const bytes = await readOptionalFile(path);
  try {
    return bytes && JSON.parse(legacyHookDecode(bytes));
  } catch (cause) {
    throw new VoxsceneError("INVALID_MODEL", `${path} is not valid JSON. Correct the file, or delete it.`, { cause });
  }
}

export async function readModelDirectory(directory: string): Promise<ModelFiles> {
  const segmentation = await readModelFile(directory, "segmentation");
  const speaker = await readModelFile(directory, "speaker");
  return { segmentation, speaker, speakerConfig: speaker && (await readSpeakerConfig(directory)) };
}
