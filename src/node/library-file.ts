/** A library file: replaced atomically, with owner-only permissions, under an inter-process lock. */
import { readSync } from "node:fs";
import { open, realpath, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { throwIfAborted, VoxsceneError } from "../errors.ts";
import { checkLibrarySize, encodeLibrary } from "../library/format.ts";
import { Library } from "../library/library.ts";
import { PendingFile, removePartialFiles } from "./atomic-write.ts";
import { createDirectory, readBytes, rethrowReadError } from "./files.ts";
import { acquireLock } from "./lock.ts";
import { toSystemPath } from "./paths.ts";

const OWNER_ONLY = 0o600;

/** Opens a library file. */
export async function readLibrary(path: string): Promise<Library> {
  checkLibrarySize(path, (await stat(path).catch(rethrowReadError(path))).size);
  return Library.fromBytes(await readBytes(path), path);
}

/**
 * Calls `use` with the library at `path`, which is read on demand, so that its audio takes no memory. The library is
 * valid only until `use` completes. A pipe is read whole.
 */
export async function withLibraryFile<Output>(
  path: string,
  use: (library: Library) => Promise<Output>,
): Promise<Output> {
  if (!(await stat(path).catch(rethrowReadError(path))).isFile()) return use(await readLibrary(path));
  await using file = await open(toSystemPath(path)).catch(rethrowReadError(path));
  const { size } = await file.stat();
  checkLibrarySize(path, size);
  function subarray(start: number, end: number): Uint8Array {
    const bytes = new Uint8Array(Math.max(0, Math.min(size, end) - start));
    return bytes.subarray(0, readSync(file.fd, bytes, { position: start }));
  }
  return await use(Library.fromArchive({ length: size, subarray }, path));
}

/** Acquires the lock, calls `create`, and writes its result to `path`. */
export async function replaceLibrary(
  path: string,
  create: () => Promise<Library>,
  signal: AbortSignal | undefined,
): Promise<Library> {
  const realPath = await realpath(path).catch(() => path);
  await createDirectory(dirname(realPath));
  await using lock = await acquireLock(realPath, signal);
  await removePartialFiles([realPath]);
  const library = await create();
  await using file = new PendingFile(realPath, OWNER_ONLY);
  for (const chunk of encodeLibrary(library.contents)) {
    throwIfAborted(signal);
    await file.write(chunk);
  }
  throwIfAborted(signal);
  if (lock.isLost) {
    const message = `The lock on ${path} was lost to another process, so nothing was saved. Try again.`;
    throw new VoxsceneError("LIBRARY_BUSY", message);
  }
  await file.commit(true);
  return library;
}

/** Returns the library at `path`, or an empty one if the file is missing or has size 0. */
export async function readLibraryOrEmpty(path: string): Promise<Library> {
  const stats = await stat(path).catch((error) =>
    error.code === "ENOENT" ? undefined : rethrowReadError(path)(error),
  );
  return stats?.size ? readLibrary(path) : Library.empty();
}

/**
 * Updates or creates a library file. Concurrent updates, from any process, are serialised by a lock. If `change` throws
 * or the process is killed, the file is unchanged.
 */
export function updateLibrary(
  path: string,
  change: (library: Library) => Library | Promise<Library>,
  { signal }: { signal?: AbortSignal | undefined } = {},
): Promise<Library> {
  return replaceLibrary(path, async () => change(await readLibraryOrEmpty(path)), signal);
}
