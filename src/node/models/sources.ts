/** Where `models install` reads a model's bytes: the hub, or a local directory. */
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { throwIfAborted, VoxsceneError } from "../../errors.ts";
import { readFileChunks } from "../file-platform.ts";
import type { CatalogEntry } from "./catalog.ts";
import { getModelPath } from "./directory.ts";

const DEFAULT_ENDPOINT = "https://huggingface.co";
const DOWNLOAD_REMEDY =
  'Check the connection, HF_ENDPOINT and the proxy variables, or download the file and run "voxscene models install --from DIRECTORY"';

export interface ModelSource {
  /** Opens the source. A chunk is valid only until the next one is requested. */
  readChunks(): AsyncIterable<Uint8Array>;
  /** `problem` completes a sentence whose subject is the source. */
  createContentError(problem: string): VoxsceneError;
}

function getHubUrl({ hubPath }: CatalogEntry): URL {
  const endpoint = process.env.HF_ENDPOINT || DEFAULT_ENDPOINT;
  const url = URL.parse(`${endpoint.replace(/\/+$/, "")}/${hubPath}`);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  const message = `HF_ENDPOINT is "${endpoint.replace(/[^/]*@/, "***@")}"; it must be an http or https URL without credentials. Correct it, or unset it.`;
  throw new VoxsceneError("INVALID_OPTION", message);
}

/** `fetch` reports "fetch failed" or "terminated", with the reason in `cause`. */
function describeNetworkError(error: NodeJS.ErrnoException): string {
  return error.cause instanceof Error ? describeNetworkError(error.cause) : error.message || String(error.code);
}

export function createHubSource(entry: CatalogEntry, signal: AbortSignal | undefined): ModelSource {
  const url = getHubUrl(entry);
  const createError = (problem: string, cause?: unknown) =>
    new VoxsceneError("DOWNLOAD_FAILED", `${url} ${problem}. ${DOWNLOAD_REMEDY}.`, { cause });
  return {
    createContentError: createError,
    async *readChunks() {
      let response: Response;
      try {
        response = await fetch(url, { signal });
        if (response.ok) return yield* response.body ?? [];
        await response.body?.cancel();
      } catch (error) {
        throwIfAborted(signal);
        throw createError(`cannot be downloaded: ${describeNetworkError(error as Error)}`, error);
      }
      throw createError(`returned HTTP ${response.status} ${response.statusText}`.trimEnd());
    },
  };
}

/** The file may have its name in a model directory, or its name on the hub. */
export function createDirectorySource({ stage, hubPath }: CatalogEntry, directory: string): ModelSource {
  const candidatePaths = [getModelPath(directory, stage), join(directory, basename(hubPath))];
  const path = candidatePaths.find((candidatePath) => existsSync(candidatePath));
  const remedy = `Download ${DEFAULT_ENDPOINT}/${hubPath} into that directory`;
  if (!path) {
    const problem = `${directory} contains neither ${candidatePaths.map((one) => basename(one)).join(" nor ")}`;
    throw new VoxsceneError("MODEL_NOT_FOUND", `${problem}. ${remedy}.`);
  }
  return {
    readChunks: () => readFileChunks(path),
    createContentError: (problem) =>
      new VoxsceneError("INVALID_MODEL", `${path} ${problem}. ${remedy}, or use your own model with --models.`),
  };
}
