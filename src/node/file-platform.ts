/** Opens paths and hashes natively. */
import { createHash } from "node:crypto";
import { mkdtempDisposable, open, stat, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { computeSha256 } from "../api/hash.ts";
import type { FilePlatform, SeekableFile } from "../api/platform.ts";
import { type ByteStream, iterateChunks } from "../api/streams.ts";
import { VoxsceneError } from "../errors.ts";
import { rethrowReadError, rethrowWriteError } from "./files.ts";
import { resolveNativeRuntime } from "./models/native-path.ts";
import { readModelFiles } from "./models/selection.ts";
import { openOutput } from "./output-streams.ts";
import { toPrintablePath, toSystemPath } from "./paths.ts";
import { openPipe, readPipeChunks } from "./pipes.ts";

const CHUNK_BYTES = 2 ** 19;

/** The chunks share one buffer: each overwrites the previous one. */
export async function* readFileChunks(path: string): AsyncGenerator<Uint8Array> {
  await using file = await open(toSystemPath(path)).catch(rethrowReadError(path));
  const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  for (;;) {
    const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES).catch(rethrowReadError(path));
    if (bytesRead === 0) return;
    yield buffer.subarray(0, bytesRead);
  }
}

function createSeekableFile(path: string, dispose = async () => {}): SeekableFile & { file: string } {
  return { file: path, readChunks: () => readFileChunks(path), [Symbol.asyncDispose]: dispose };
}

/** Calls `create` with a path in an owner-only temporary directory. */
async function createTemporaryFile(create: (path: string) => Promise<void>, name = "audio") {
  const directory = await mkdtempDisposable(join(tmpdir(), "voxscene-")).catch(rethrowWriteError(tmpdir()));
  const path = join(directory.path, name);
  try {
    await create(path);
    return createSeekableFile(path, directory.remove);
  } catch (error) {
    await directory.remove();
    throw error;
  }
}

/** Copies `stream` to a file, in which ffmpeg can seek. */
function spoolToDisk(stream: ByteStream, signal: AbortSignal | undefined, name?: string) {
  return createTemporaryFile((path) => writeFile(path, iterateChunks(stream, signal)), name);
}

/**
 * Copies a pipe or a device, which can be read only once, to a temporary file of the same base name. Returns
 * `undefined` for a regular file.
 */
export async function spoolSpecialFile(path: string, signal: AbortSignal | undefined) {
  const stats = await stat(toSystemPath(path)).catch(rethrowReadError(path));
  if (stats.isDirectory()) throw new VoxsceneError("CANNOT_READ", `${path} is a directory. Pass a file in it.`);
  if (stats.isFile()) return undefined;
  const pipe = await openPipe(path, stats);
  using _ = { [Symbol.dispose]: () => void pipe?.destroy() };
  return await spoolToDisk(
    pipe ? readPipeChunks(path, pipe) : readFileChunks(path),
    signal,
    toPrintablePath(basename(path)),
  );
}

/** A path that is not UTF-8 cannot be an argument of ffmpeg, so it is opened through a symbolic link. */
async function openRegularFile(path: string): Promise<SeekableFile> {
  if (toSystemPath(path) === path) return createSeekableFile(path);
  return createTemporaryFile((linkPath) => symlink(toSystemPath(resolve(path)), linkPath));
}

/** Returns `undefined` unless `path` is a regular file: hashing a pipe would consume it. */
export async function computeFileSha256(path: string, signal?: AbortSignal): Promise<string | undefined> {
  if (!(await stat(toSystemPath(path)).catch(rethrowReadError(path))).isFile()) return undefined;
  return computeSha256(readFileChunks(path), signal);
}

export const nodeFilePlatform: FilePlatform = {
  createSha256: async () => createHash("sha256"),
  readModelFiles,
  resolveNativeRuntime,
  openOutput,
  async openSeekable(audio, signal) {
    if (typeof audio !== "string") return spoolToDisk(audio instanceof Blob ? audio.stream() : audio, signal);
    const file = (await spoolSpecialFile(audio, signal)) ?? (await openRegularFile(audio));
    return { ...file, name: toPrintablePath(basename(audio)) };
  },
};
