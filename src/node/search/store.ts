/**
 * The embeddings of an output directory, in files that only their owner can read. Each shard writes a file of its own,
 * and a run without `shard` joins them. They are a cache: what is missing from them is computed again.
 */
import { statSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { EmbeddingModel } from "../../engines/default/comparison/embeddings.ts";
import { VoxsceneError } from "../../errors.ts";
import { PendingFile, removePartialFiles } from "../atomic-write.ts";
import { readBytes } from "../files.ts";
import { toSystemPath } from "../paths.ts";
import { decodeStore, encodeStore, type StoredRecording } from "./store-format.ts";

const STORE_STEM = "voxscene-embeddings";
export const STORE_NAME_PATTERN = /^voxscene-embeddings(-\d+-of-\d+)?\.npz$/;
const OWNER_ONLY_MODE = 0o600;
/** A checkpoint follows the last one by at least this time, and by this multiple of the time that it took. */
const MIN_CHECKPOINT_INTERVAL_MS = 10_000;
const CHECKPOINT_INTERVAL_RATIO = 50;

/** A string that changes whenever the file does; `undefined` unless `path` is a regular file. */
export function getFileStamp(path: string): string | undefined {
  try {
    // Synchronous, since the thread pool's overhead would be most of the time of a search.
    const stats = statSync(toSystemPath(path));
    return stats.isFile() ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined;
  } catch {
    return undefined;
  }
}

export class EmbeddingStore {
  readonly #directory: string;
  readonly #modelId: string;
  readonly #shard: string | undefined;
  readonly #name: string;
  readonly #recordings = new Map<string, StoredRecording>();
  /** The stamp of each other file whose contents this one has taken over. */
  readonly #mergedStamps = new Map<string, string | undefined>();
  #isModified = false;
  #checkpointTimeMs = performance.now() + MIN_CHECKPOINT_INTERVAL_MS;

  private constructor(directory: string, modelId: string, shard: string | undefined) {
    [this.#directory, this.#modelId, this.#shard] = [directory, modelId, shard];
    this.#name = `${STORE_STEM}${shard ? `-${shard.replace("/", "-of-")}` : ""}.npz`;
  }

  /** Reads every file of embeddings in `directory`. One that is damaged or outdated is reported, and counts as empty. */
  static async open(
    directory: string,
    model: EmbeddingModel,
    shard: string | undefined,
    onWarning: (message: string) => void,
  ): Promise<EmbeddingStore> {
    const store = new EmbeddingStore(directory, model.id, shard);
    const names = (await readdir(directory).catch(() => [])).filter((name) => STORE_NAME_PATTERN.test(name));
    // A shard's file is newer than the joined one, which would otherwise have replaced it.
    for (const name of names.sort((first, second) => first.length - second.length)) {
      const path = join(directory, name);
      if (!shard && name !== store.#name) store.#mergedStamps.set(path, getFileStamp(path));
      const bytes = await readBytes(path);
      const remedy = "Its embeddings are computed again from the recordings.";
      try {
        const recordings = decodeStore(bytes, model, path);
        if (!recordings) onWarning(`${path} is from another model or version. ${remedy}`);
        for (const recording of recordings ?? []) store.#recordings.set(recording.result, recording);
      } catch (error) {
        if (error instanceof VoxsceneError) throw error;
        onWarning(`${path} is damaged: ${(error as Error).message}. ${remedy}`);
      }
    }
    store.#isModified = store.#mergedStamps.size > 0;
    return store;
  }

  listRecordings(): StoredRecording[] {
    return [...this.#recordings.values()];
  }

  /** @param result The result's path below the directory. */
  get(result: string): StoredRecording | undefined {
    return this.#recordings.get(result);
  }

  set(recording: StoredRecording): void {
    this.#recordings.set(recording.result, recording);
    this.#isModified = true;
  }

  delete({ result }: StoredRecording): void {
    this.#recordings.delete(result);
    this.#isModified = true;
  }

  /** Saves if enough time has passed, so that a killed run loses little. Calls may be concurrent. */
  async saveCheckpoint(): Promise<void> {
    const startTimeMs = performance.now();
    if (startTimeMs < this.#checkpointTimeMs) return;
    this.#checkpointTimeMs = Number.POSITIVE_INFINITY;
    await this.save();
    const intervalMs = CHECKPOINT_INTERVAL_RATIO * (performance.now() - startTimeMs);
    this.#checkpointTimeMs = performance.now() + Math.max(MIN_CHECKPOINT_INTERVAL_MS, intervalMs);
  }

  /** Writes the file atomically, if anything has changed. */
  async save(): Promise<void> {
    if (!this.#isModified) return;
    this.#isModified = false;
    const recordings = this.listRecordings().filter(({ shard }) => !this.#shard || shard === this.#shard);
    const path = join(this.#directory, this.#name);
    await removePartialFiles([path]);
    await using file = new PendingFile(path, OWNER_ONLY_MODE);
    for (const chunk of encodeStore(recordings, this.#modelId)) await file.write(chunk);
    await file.commit();
    // A shard that is still running may have written its file again.
    for (const [mergedPath, stamp] of this.#mergedStamps)
      if (getFileStamp(mergedPath) === stamp) await rm(mergedPath, { force: true });
  }
}
