/** Atomic file writes: a file has a hidden `.partial` name until it is complete. */
import { createHash, randomBytes } from "node:crypto";
import { type FileHandle, open, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createDirectory, readBytes, rethrowWriteError } from "./files.ts";
import { MAX_NAME_BYTES, shortenName } from "./paths.ts";

const PARTIAL_NAME = /^\.(.+)\.[0-9a-f]{8}\.partial$/s;
/** On Windows, a virus scanner or an indexer holds a new file open for a moment, and a rename fails with these codes. */
const BUSY_CODES = ["EBUSY", "EPERM", "EACCES"];
const RENAME_RETRY_DELAYS_MS = [20, 80, 300];

/** The part of a partial file's name that identifies its target. */
function getPartialKey(path: string): string {
  return shortenName(basename(path), MAX_NAME_BYTES - "..01234567.partial".length);
}

function createPartialPath(path: string): string {
  return join(dirname(path), `.${getPartialKey(path)}.${randomBytes(4).toString("hex")}.partial`);
}

async function renameWithRetries(from: string, to: string): Promise<void> {
  for (const delayMs of RENAME_RETRY_DELAYS_MS) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (!BUSY_CODES.includes((error as NodeJS.ErrnoException).code!)) throw error;
      await setTimeout(delayMs);
    }
  }
  await rename(from, to);
}

/**
 * A file that is written under a hidden temporary name until `commit`. Its directory must exist. Disposal deletes it if
 * uncommitted.
 */
export class PendingFile {
  readonly path: string;
  byteCount = 0;
  readonly #partialPath: string;
  readonly #mode: number | undefined;
  readonly #hash = createHash("sha256");
  #handle: Promise<FileHandle> | undefined;
  #isCommitted = false;

  constructor(path: string, mode?: number) {
    this.path = path;
    this.#partialPath = createPartialPath(path);
    this.#mode = mode;
  }

  /** The hash of the bytes written so far, in hexadecimal. */
  get sha256(): string {
    return this.#hash.copy().digest("hex");
  }

  async write(data: Uint8Array | string): Promise<void> {
    await (await this.#open()).writeFile(data).catch(rethrowWriteError(this.path));
    this.#hash.update(data);
    this.byteCount += Buffer.byteLength(data);
  }

  /** The stream takes ownership of each chunk's buffer, and frees it once written, which spares full collections. */
  toStream(close?: () => Promise<void>): WritableStream<Uint8Array> {
    const write = async (bytes: Uint8Array) => {
      await this.write(bytes);
      (bytes.buffer as ArrayBuffer).transfer(0);
    };
    return new WritableStream({ write, ...(close && { close }) });
  }

  /** Returns the bytes written so far. */
  read(): Promise<Uint8Array> {
    return readBytes(this.#partialPath);
  }

  /** Releases the file descriptor of a complete file that is committed later. */
  async close(): Promise<void> {
    await (await this.#open()).close().catch(rethrowWriteError(this.path));
  }

  /** If `durable`, calls fsync before the rename, so that a power failure leaves either the old or the new file. */
  async commit(durable = false): Promise<void> {
    const handle = await this.#open();
    if (durable) await handle.sync().catch(rethrowWriteError(this.path));
    await this.close();
    await renameWithRetries(this.#partialPath, this.path).catch(rethrowWriteError(this.path));
    this.#isCommitted = true;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const handle = await this.#handle?.catch(() => undefined);
    if (!handle || this.#isCommitted) return;
    await handle.close();
    await rm(this.#partialPath, { force: true });
  }

  #open(): Promise<FileHandle> {
    this.#handle ??= open(this.#partialPath, "wx", this.#mode).catch(rethrowWriteError(this.path));
    return this.#handle;
  }
}

/**
 * Replaces the files at `oldPaths` by `files`, each list in its order. The old files are renamed, and deleted only when
 * every new file is committed; if any rename fails, they are restored.
 */
export async function replaceFiles(oldPaths: readonly string[], files: readonly PendingFile[]): Promise<void> {
  const backupPaths = oldPaths.map(createPartialPath);
  const rollbackSteps: (() => Promise<void>)[] = [];
  try {
    for (const [index, path] of oldPaths.entries()) {
      await renameWithRetries(path, backupPaths[index]!).catch(rethrowWriteError(path));
      rollbackSteps.push(() => renameWithRetries(backupPaths[index]!, path));
    }
    for (const file of files) {
      await file.commit();
      rollbackSteps.push(() => rm(file.path));
    }
  } catch (error) {
    for (const step of rollbackSteps.reverse()) await step().catch(() => {});
    throw error;
  }
  // A backup that cannot be deleted now is deleted by the next run, like any partial file.
  await Promise.allSettled(backupPaths.map((path) => rm(path)));
}

/** Creates the parent directory if it is missing. */
export async function writeFileAtomically(
  path: string,
  data: Uint8Array | string,
  { mode, durable }: { mode?: number; durable?: boolean } = {},
): Promise<void> {
  await createDirectory(dirname(path));
  await using file = new PendingFile(path, mode);
  await file.write(data);
  await file.commit(durable);
}

/** The names of each directory's partial files, by partial key. */
export type PartialFileIndex = Map<string, Promise<Map<string | undefined, string[]>>>;

async function listPartialFiles(directory: string) {
  const names = (await readdir(directory).catch(() => [])).filter((name) => PARTIAL_NAME.test(name));
  return Map.groupBy(names, (name) => PARTIAL_NAME.exec(name)![1]);
}

/** Deletes the `.partial` files that killed runs left for `paths`. Calls that share `index` list a directory once. */
export async function removePartialFiles(paths: readonly string[], index: PartialFileIndex = new Map()): Promise<void> {
  for (const path of paths) {
    const directory = dirname(path);
    const names = (await index.getOrInsertComputed(directory, listPartialFiles)).get(getPartialKey(path)) ?? [];
    await Promise.allSettled(names.map((name) => rm(join(directory, name))));
  }
}
