/** A lock between processes: the directory `<path>.lock`, which its holder refreshes. */
import fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { throwIfAborted } from "../errors.ts";
import { rethrowWriteError } from "./files.ts";

/** A lock that has not been refreshed for this long was left by a crash. */
export const STALE_LOCK_MS = 10_000;
const RETRY_MS = 100;

type Callback<Value = void> = (error: Error | null, value?: Value) => void;

/**
 * proper-lockfile treats a lock as stolen unless its mtime is exactly the one that it set, but FAT32 rounds to 2 s.
 * This file system reports the requested mtime for as long as the stored one is unchanged.
 */
function createExactMtimeFileSystem() {
  let lastWrite: { requested: Date; storedMs: number | undefined } | undefined;
  return {
    ...fs,
    utimes(path: string, atime: Date, mtime: Date, callback: Callback) {
      fs.utimes(path, atime, mtime, (writeError) =>
        fs.stat(path, (readError, stats) => {
          if (!writeError) lastWrite = { requested: mtime, storedMs: stats?.mtimeMs };
          callback(writeError ?? readError);
        }),
      );
    },
    stat(path: string, callback: Callback<{ mtime: Date }>) {
      fs.stat(path, (error, stats) =>
        callback(error, stats && stats.mtimeMs === lastWrite?.storedMs ? { mtime: lastWrite.requested } : stats),
      );
    },
  };
}

/**
 * Returns the function that releases the lock, or `undefined` if the lock is held.
 * `onLost` is called if another process later takes it over as stale.
 */
export async function tryLock(path: string, onLost: () => void): Promise<(() => Promise<void>) | undefined> {
  const { default: lockfile } = await import("proper-lockfile");
  return lockfile
    .lock(path, { realpath: false, stale: STALE_LOCK_MS, onCompromised: onLost, fs: createExactMtimeFileSystem() })
    .catch((error) => (error.code === "ELOCKED" ? undefined : rethrowWriteError(path)(error)));
}

/** A held lock, which disposal releases. */
export interface Lock extends AsyncDisposable {
  /** True once another process has taken it over as stale. */
  isLost: boolean;
}

/** Polls until the lock is acquired. */
export async function acquireLock(path: string, signal: AbortSignal | undefined): Promise<Lock> {
  for (;;) {
    throwIfAborted(signal);
    const unlock = await tryLock(path, () => {
      lock.isLost = true;
    });
    const lock: Lock = { isLost: false, [Symbol.asyncDispose]: async () => (lock.isLost ? undefined : unlock?.()) };
    if (unlock) return lock;
    await setTimeout(RETRY_MS);
  }
}
