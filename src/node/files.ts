/** File reads with a size limit, and conversion of file system errors to `VoxsceneError`. */
import { createReadStream } from "node:fs";
import { mkdir, readFile, stat } from "node:fs/promises";
import { getSystemErrorMap } from "node:util";
import { VoxsceneError } from "../errors.ts";
import { toSystemPath } from "./paths.ts";

function describeSystemError(error: NodeJS.ErrnoException): string {
  return getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message;
}

/** For `.catch`: rethrows a failure to read `path`. */
export function rethrowReadError(path: string): (cause: NodeJS.ErrnoException) => never {
  return (cause) => {
    if (cause.code === "ENOENT" && path.includes("\uFFFD")) {
      throw new VoxsceneError(
        "FILE_NOT_FOUND",
        `${path} does not exist, or its name is not UTF-8. Check it, or rename it.`,
      );
    }
    if (cause.code === "ENOENT") throw new VoxsceneError("FILE_NOT_FOUND", `${path} does not exist. Check the path.`);
    const message = `${path} cannot be read: ${describeSystemError(cause)}. Check the path and its permissions.`;
    throw new VoxsceneError("CANNOT_READ", message, { cause });
  };
}

/** For `.catch`: rethrows a failure to write `path`. */
export function rethrowWriteError(path: string): (cause: NodeJS.ErrnoException) => never {
  return (cause) => {
    const message = `${path} cannot be written: ${describeSystemError(cause)}. Check the path, its permissions and the free space.`;
    throw new VoxsceneError("CANNOT_WRITE", message, { cause });
  };
}

export function readBytes(path: string): Promise<Uint8Array> {
  return readFile(toSystemPath(path)).catch(rethrowReadError(path));
}

/**
 * Reads a file or a pipe of at most `maxBytes`. A larger file is rejected before it is read, and a pipe at the limit.
 * @param description Completes "the maximum for …" in the `LIMIT_EXCEEDED` error.
 */
export async function readLimitedBytes(path: string, maxBytes: number, description: string): Promise<Uint8Array> {
  const checkSize = (byteCount: number) => {
    if (byteCount <= maxBytes) return;
    const message = `${path} has more than ${maxBytes / 2 ** 20} MiB, the maximum for ${description}. Check the path.`;
    throw new VoxsceneError("LIMIT_EXCEEDED", message);
  };
  checkSize((await stat(toSystemPath(path)).catch(rethrowReadError(path))).size);
  // `end` is inclusive, so the stream yields one byte more than the limit if there is one.
  const chunks = await createReadStream(toSystemPath(path), { end: maxBytes }).toArray().catch(rethrowReadError(path));
  const bytes = Buffer.concat(chunks);
  checkSize(bytes.length);
  return bytes;
}

export async function createDirectory(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch(rethrowWriteError(path));
}
