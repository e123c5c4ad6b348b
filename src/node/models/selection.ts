/** Resolves `auto`, `builtin`, `accurate` or a directory path to model files. */
import { existsSync } from "node:fs";
import { VoxsceneError } from "../../errors.ts";
import type { ModelFiles } from "../../inference/pretrained.ts";
import { CATALOG, CATALOG_SPEAKER_CONFIG } from "./catalog.ts";
import { getCacheDirectory, readModelDirectory } from "./directory.ts";

export function getDefaultSelection(): string {
  return process.env.VOXSCENE_MODELS || "auto";
}

/** Verifies each installed file against the catalog, so that one that was corrupted later is never run. */
async function readInstalledModels(requiresAll: boolean): Promise<ModelFiles> {
  const directory = getCacheDirectory();
  const files = await readModelDirectory(directory);
  for (const { stage, sha256 } of CATALOG) {
    const file = files[stage];
    if (!file && requiresAll) {
      const problem = `models is "accurate", but the ${stage} model is not installed in ${directory}`;
      throw new VoxsceneError("MODEL_NOT_FOUND", `${problem}. Run "voxscene models install", or use --models auto.`);
    }
    if (file && file.sha256 !== sha256) {
      const problem = `${file.name} is corrupt: its SHA-256 is ${file.sha256}, and must be ${sha256}`;
      throw new VoxsceneError("INVALID_MODEL", `${problem}. Run "voxscene models install", or use --models builtin.`);
    }
  }
  if (!files.speaker) return files;
  return { ...files, speakerConfig: files.speakerConfig ?? CATALOG_SPEAKER_CONFIG };
}

export async function readModelFiles(requestedSelection: string | undefined): Promise<ModelFiles> {
  const selection = requestedSelection ?? getDefaultSelection();
  if (selection === "builtin") return {};
  if (selection === "auto" || selection === "accurate") return readInstalledModels(selection === "accurate");
  const files = await readModelDirectory(selection);
  if (files.segmentation || files.speaker) return files;
  const value = `${requestedSelection === undefined ? "VOXSCENE_MODELS" : "models"} is "${selection}"`;
  const problem = existsSync(selection) ? "which contains no model" : "which does not exist";
  const rule = "auto, builtin, accurate, or a directory with segmentation.onnx or speaker.onnx";
  throw new VoxsceneError("MODEL_NOT_FOUND", `${value}, ${problem}; it must be ${rule}. Check the path.`);
}
