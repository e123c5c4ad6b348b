/** Installs models into the cache. A file gets its final name only after its size and SHA-256 are verified. */
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { throwIfAborted, VoxsceneError } from "../../errors.ts";
import { type Control, splitProgress } from "../../workers/progress.ts";
import { PendingFile, writeFileAtomically } from "../atomic-write.ts";
import { rethrowWriteError } from "../files.ts";
import { getModelStatus, withCacheLock } from "./cache.ts";
import { CATALOG, CATALOG_SPEAKER_CONFIG, type CatalogEntry } from "./catalog.ts";
import { getSpeakerConfigPath } from "./directory.ts";
import { createDirectorySource, createHubSource, type ModelSource } from "./sources.ts";

const SNIFFED_BYTES = 256;

export interface InstallOptions extends Control {
  /** A directory to copy from, in place of the hub. */
  from?: string | undefined;
}

async function writeVerified(source: ModelSource, entry: CatalogEntry, file: PendingFile, control: Control) {
  for await (const chunk of source.readChunks()) {
    throwIfAborted(control.signal);
    if (
      file.byteCount === 0 &&
      /^\s*<(!doctype|html)/i.test(new TextDecoder().decode(chunk.subarray(0, SNIFFED_BYTES)))
    ) {
      throw source.createContentError("is an HTML page, not an ONNX model");
    }
    if (file.byteCount + chunk.length > entry.byteCount) {
      throw source.createContentError(`is not ${entry.title}: it has more than ${entry.byteCount} bytes`);
    }
    await file.write(chunk);
    control.onProgress?.(file.byteCount / entry.byteCount);
  }
  if (file.byteCount < entry.byteCount) {
    const sizes = `it has ${file.byteCount} bytes, and must have ${entry.byteCount}`;
    throw source.createContentError(`is truncated, or is not ${entry.title}: ${sizes}`);
  }
  const { sha256 } = file;
  if (sha256 !== entry.sha256) {
    throw source.createContentError(`is corrupt: its SHA-256 is ${sha256}, and must be ${entry.sha256}`);
  }
}

async function installModel(entry: CatalogEntry, directory: string, { from, ...control }: InstallOptions) {
  const { path, status } = await getModelStatus(entry);
  if (status === "corrupt") await rm(path).catch(rethrowWriteError(path));
  if (status !== "installed") {
    const source = from === undefined ? createHubSource(entry, control.signal) : createDirectorySource(entry, from);
    await using file = new PendingFile(path);
    await writeVerified(source, entry, file, control);
    await file.commit(true);
  }
  // With it, a copy of the cache is a complete model directory. An existing file may hold the user's calibration.
  const configPath = getSpeakerConfigPath(directory);
  if (entry.stage === "speaker" && !existsSync(configPath)) {
    await writeFileAtomically(configPath, `${JSON.stringify(CATALOG_SPEAKER_CONFIG)}\n`, { durable: true });
  }
}

/**
 * Installs each model of `catalog` that is absent or corrupt. Returns one error for each model that failed; the others
 * stay installed.
 */
export function installModels({ from, ...control }: InstallOptions = {}, catalog = CATALOG): Promise<VoxsceneError[]> {
  const controls = splitProgress(
    control,
    catalog.map(({ byteCount }) => byteCount),
  );
  return withCacheLock(async (directory) => {
    const errors: VoxsceneError[] = [];
    for (const [index, entry] of catalog.entries()) {
      await installModel(entry, directory, { from, ...controls[index] }).catch((error) => {
        // These two codes apply to every model.
        if (!(error instanceof VoxsceneError) || ["ABORTED", "INVALID_OPTION"].includes(error.code)) throw error;
        errors.push(error);
      });
      controls[index]!.onProgress?.(1);
    }
    return errors;
  });
}
