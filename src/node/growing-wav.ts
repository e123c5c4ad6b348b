/** A WAV file of live audio. It is written in place, so that it plays while it grows, and after a crash. */
import { type FileHandle, open, stat } from "node:fs/promises";
import { extname } from "node:path";
import type { OutputStream } from "../api/platform.ts";
import { RAW_WAV_HEADER_BYTES, setWavSizes } from "../audio/raw.ts";
import { VoxsceneError } from "../errors.ts";
import { rethrowWriteError } from "./files.ts";
import { isStandardInput } from "./pipes.ts";

/**
 * The stream's first chunk must be a header from `createRawWavHeader`, whose sizes are set on disposal. The file is
 * created at that chunk, so that unreadable input replaces nothing.
 */
export async function openGrowingWav(path: string, canReplace: boolean): Promise<OutputStream> {
  const stats = await stat(path).catch(() => undefined);
  const throwWriteError = (problem: string) => {
    throw new VoxsceneError("CANNOT_WRITE", `${path} ${problem}.`);
  };
  if (![".wav", ""].includes(extname(path).toLowerCase()))
    throwWriteError("would be a WAV file. Give it the extension .wav");
  if (stats?.isFile() && isStandardInput(stats)) throwWriteError("is the input. Choose another name");
  if (stats?.isFile() && !canReplace) throwWriteError("exists. Choose another name, or add --force");
  let file: FileHandle | undefined;
  let header: Uint8Array | undefined;
  async function write(bytes: Uint8Array): Promise<void> {
    file ??= await open(path, stats || canReplace ? "w" : "wx");
    header ??= bytes;
    await file.writeFile(bytes);
  }
  async function close(): Promise<void> {
    await using handle = file;
    const finalStats = await handle?.stat();
    // A FIFO cannot seek.
    if (finalStats?.isFile() && finalStats.size > 0)
      await handle!.write(setWavSizes(header!, finalStats.size - RAW_WAV_HEADER_BYTES), 0, RAW_WAV_HEADER_BYTES, 0);
  }
  return {
    stream: new WritableStream({ write: (bytes) => write(bytes).catch(rethrowWriteError(path)) }),
    [Symbol.asyncDispose]: () => close().catch(rethrowWriteError(path)),
  };
}
