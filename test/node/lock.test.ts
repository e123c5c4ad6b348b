import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { acquireLock, tryLock } from "../../src/node/lock.ts";
import { createTestDirectory } from "../support/product.ts";

/** Simulates FAT32's 2 s timestamps. The calls are synchronous, so that only the fake clock orders them. */
function mockFat32() {
  vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"], now: 1_800_000_000_500 });
  vi.spyOn(fs, "stat").mockImplementation((path, callback) => callback(null, fs.statSync(path)));
  vi.spyOn(fs, "utimes").mockImplementation((path, atime, mtime, callback) => {
    fs.utimesSync(path, atime, new Date(Math.floor(mtime / 2000) * 2000));
    callback(null);
  });
  onTestFinished(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
}

test("a lock is held for a minute on a file system with 2 s timestamps, and a takeover is still detected", async () => {
  const path = join(createTestDirectory(), "library.npz");
  mockFat32();
  await using lock = await acquireLock(path, undefined);
  await vi.advanceTimersByTimeAsync(60_000);
  expect([lock.isLost, await tryLock(path, () => {})]).toEqual([false, undefined]);
  fs.utimesSync(`${path}.lock`, 0, 0);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(lock.isLost).toBe(true);
});
