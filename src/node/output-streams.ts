/** Web streams that write to a path, atomically, or to a Node.js stream. */
import { realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Writable } from "node:stream";
import type { FilePlatform, OutputStream } from "../api/platform.ts";
import { VoxsceneError } from "../errors.ts";
import { PendingFile } from "./atomic-write.ts";

/** Resolves symbolic links, also for a file that does not exist yet. */
function resolvePath(path: string): Promise<string> {
  return realpath(path)
    .catch(async () => join(await realpath(dirname(path)), basename(path)))
    .catch(() => path);
}

async function openOutputFile(path: string, reservedPaths: readonly string[]): Promise<OutputStream> {
  const [resolvedPath, ...resolvedReservedPaths] = await Promise.all([path, ...reservedPaths].map(resolvePath));
  if (resolvedReservedPaths.includes(resolvedPath!)) {
    const message = `${path} is also the input or another output of this call. Give each output its own path.`;
    throw new VoxsceneError("INVALID_OPTION", message);
  }
  const stats = await stat(resolvedPath!).catch(() => undefined);
  if (stats && !stats.isFile())
    throw new VoxsceneError("CANNOT_WRITE", `"${path}" is not a regular file. Pass a file's path, or a stream.`);
  const file = new PendingFile(resolvedPath!, stats?.mode);
  // Creates the file now, so that a wrong path fails before the analysis.
  await file.write("");
  return {
    stream: file.toStream(() => file.commit()),
    [Symbol.asyncDispose]: () => file[Symbol.asyncDispose](),
  };
}

export const openOutput: FilePlatform["openOutput"] = async (target, reservedPaths) => {
  if (typeof target === "string") return openOutputFile(target, reservedPaths);
  return { stream: Writable.toWeb(target as Writable), async [Symbol.asyncDispose]() {} };
};
