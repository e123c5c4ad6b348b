/** Opens an audio file by its path, with ffmpeg for the formats that are not built in. */
import { type FileHandle, open } from "node:fs/promises";
import type { ByteSource } from "../audio/bytes.ts";
import { decodeFile } from "../audio/decoders/detect.ts";
import { AudioSource } from "../audio/source.ts";
import { createDiskCache } from "./disk-cache.ts";
import { rethrowReadError } from "./files.ts";

async function createFileByteSource(handle: FileHandle, name: string): Promise<ByteSource> {
  const { size } = await handle.stat();
  return {
    name,
    size,
    async read(start, end) {
      const bytes = Buffer.allocUnsafeSlow(Math.max(0, Math.min(end, size) - start));
      const { bytesRead } = await handle
        .read(bytes, 0, bytes.length, Math.min(start, size))
        .catch(rethrowReadError(name));
      return new Uint8Array(bytes.buffer, 0, bytesRead);
    },
  };
}

/**
 * `path` must be a regular file, since it is read more than once. The caller disposes of the source.
 */
export async function openNodeAudio(path: string, name = path, track?: number): Promise<AudioSource> {
  const handle = await open(path).catch(rethrowReadError(name));
  const file = await createFileByteSource(handle, name);
  const loadDecoder = async () => (await import("./ffmpeg/decode.ts")).createFfmpegDecoder(path, file, track);
  return AudioSource.open(name, () => decodeFile(file, loadDecoder, track), {
    cleanUp: () => handle.close(),
    createDiskCache: (sampleCount) => createDiskCache(sampleCount, file.size),
  });
}
