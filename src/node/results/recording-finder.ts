/** Finds the audio of stored results, and verifies it by its SHA-256. */
import { basename } from "node:path";
import * as z from "zod";
import { VoxsceneError } from "../../errors.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { findRecording } from "../archive/recording-location.ts";
import { hasRecordedHash, type WrittenResult } from "../archive/stored-result.ts";
import { expandAudioPath } from "../directories.ts";
import { computeFileSha256 } from "../file-platform.ts";
import { stripExtension } from "./find-results.ts";

export const recordingOptions = z.strictObject({
  recordings: z.string().min(1).optional().describe("the file or directory to search for recordings that have moved"),
});

export class RecordingFinder {
  readonly #searchPath: string | undefined;
  readonly #signal: AbortSignal | undefined;
  readonly #hashes = new Map<string, Promise<string | undefined>>();
  #candidates: Promise<string[]> | undefined;

  /** @param searchPath A file or a directory in which a recording is found by its hash, whatever its name. */
  constructor(searchPath: string | undefined, signal: AbortSignal | undefined) {
    this.#searchPath = searchPath;
    this.#signal = signal;
  }

  /** @throws `FILE_NOT_FOUND` if no file has the bytes that were analysed. */
  async find(resultPath: string, result: AnalysisResult): Promise<string> {
    const path = (await findRecording(resultPath, result)) ?? (await this.#search(result.input));
    if (path) return path;
    const problem = `The recording ${result.input.name} of ${resultPath} has moved or changed since it was analysed`;
    const remedy = this.#searchPath
      ? `, and no file at ${this.#searchPath} has its SHA-256. Restore it, or analyse the new version`
      : ". Pass its path or its directory with --recordings";
    throw new VoxsceneError("FILE_NOT_FOUND", `${problem}${remedy}.`);
  }

  async #search({ name, sha256 }: AnalysisResult["input"]): Promise<string | undefined> {
    if (!this.#searchPath) return undefined;
    this.#candidates ??= expandAudioPath(this.#searchPath);
    const candidates = await this.#candidates;
    // Files with the same name come first, so that a moved directory is not hashed whole.
    for (const path of [...candidates.filter((path) => basename(path) === name), ...candidates]) {
      const hash = await this.#hashes.getOrInsertComputed(path, () => computeFileSha256(path, this.#signal));
      if (hash === sha256) return path;
    }
    return undefined;
  }
}

/** Returns the path of the separated `track` that was written with the result, if that file is unchanged. */
export async function findSeparatedTrack(
  resultPath: string,
  result: AnalysisResult,
  track: "speech" | "noise",
  signal: AbortSignal | undefined,
): Promise<string | undefined> {
  if (!result.files) return undefined;
  for (const format of ["wav", "flac"]) {
    const path = `${stripExtension(resultPath)}.${track}.${format}`;
    if (await hasRecordedHash(result as WrittenResult, path, signal)) return path;
  }
  return undefined;
}
