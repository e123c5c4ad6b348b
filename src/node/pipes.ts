/**
 * Reads pipes, FIFOs and standard input through the event loop. A stalled read in the thread pool could not be aborted,
 * and would keep the process alive.
 */
import { constants, fstatSync, open, type Stats } from "node:fs";
import { Socket } from "node:net";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { rethrowReadError } from "./files.ts";
import { toSystemPath } from "./paths.ts";

export function isStandardInput({ dev, ino }: Stats): boolean {
  const input = fstatSync(0);
  return ino !== 0 && dev === input.dev && ino === input.ino;
}

/** Returns `undefined` unless `stats` describes a pipe, a FIFO or standard input. The caller destroys the stream. */
export async function openPipe(path: string, stats: Stats): Promise<Readable | undefined> {
  if (isStandardInput(stats)) return process.stdin;
  if (!stats.isFIFO()) return undefined;
  // A blocking open would wait for a writer.
  const flags = constants.O_RDONLY | constants.O_NONBLOCK;
  const fd = await promisify(open)(toSystemPath(path), flags).catch(rethrowReadError(path));
  return new Socket({ fd, readable: true, writable: false });
}

export async function* readPipeChunks(path: string, pipe: Readable): AsyncGenerator<Uint8Array> {
  try {
    yield* pipe;
  } catch (error) {
    rethrowReadError(path)(error as Error);
  }
}
