/** The state of the model cache, and exclusive access to it. */
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { VoxsceneError } from "../../errors.ts";
import { removePartialFiles } from "../atomic-write.ts";
import { computeFileSha256 } from "../file-platform.ts";
import { createDirectory, rethrowWriteError } from "../files.ts";
import { STALE_LOCK_MS, tryLock } from "../lock.ts";
import { CATALOG, type CatalogEntry, MODEL_STAGES } from "./catalog.ts";
import { getCacheDirectory, getModelPath, getSpeakerConfigPath } from "./directory.ts";

export interface ModelStatus extends CatalogEntry {
  path: string;
  status: "installed" | "not installed" | "corrupt";
}

function listCachePaths(directory: string): string[] {
  return [...MODEL_STAGES.map((stage) => getModelPath(directory, stage)), getSpeakerConfigPath(directory)];
}

export async function getModelStatus(entry: CatalogEntry): Promise<ModelStatus> {
  const path = getModelPath(getCacheDirectory(), entry.stage);
  if (!existsSync(path)) return { ...entry, path, status: "not installed" };
  return { ...entry, path, status: (await computeFileSha256(path)) === entry.sha256 ? "installed" : "corrupt" };
}

export function listModels(): Promise<ModelStatus[]> {
  return Promise.all(CATALOG.map(getModelStatus));
}

/**
 * Runs `action` under the cache's lock, after deleting the partial files of killed processes.
 * @throws `MODELS_BUSY` if another process holds the lock.
 */
export async function withCacheLock<Output>(action: (directory: string) => Promise<Output>): Promise<Output> {
  const directory = getCacheDirectory();
  await createDirectory(directory);
  // A lost lock is harmless: only verified files are renamed into place.
  const unlock = await tryLock(directory, () => {});
  if (!unlock) {
    const remedy = `Run the command again when it ends; after a crash, the lock expires in ${STALE_LOCK_MS / 1000} s`;
    throw new VoxsceneError(
      "MODELS_BUSY",
      `Another process is installing or removing models in ${directory}. ${remedy}.`,
    );
  }
  try {
    await removePartialFiles(listCachePaths(directory));
    return await action(directory);
  } finally {
    await unlock().catch(() => {});
  }
}

/** Deletes the installed models and `speaker.json`, and returns their paths. */
export async function removeModels(): Promise<string[]> {
  if (!existsSync(getCacheDirectory())) return [];
  return withCacheLock(async (directory) => {
    const paths = listCachePaths(directory).filter((path) => existsSync(path));
    for (const path of paths) await rm(path).catch(rethrowWriteError(path));
    return paths;
  });
}
