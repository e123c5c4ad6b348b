/** Incremental SHA-256 on the calling thread, which yields to the event loop between slices. */
import { throwIfAborted } from "../errors.ts";
import { filePlatform } from "./platform.ts";

const SLICE_BYTES = 2 ** 20;
const MAX_BLOCKING_MS = 8;

/** Returns the digest in hexadecimal. */
export async function computeSha256(
  chunks: AsyncIterable<Uint8Array> | Iterable<ArrayBufferView>,
  signal?: AbortSignal,
): Promise<string> {
  const hasher = await filePlatform.createSha256();
  let lastYieldMs = performance.now();
  for await (const { buffer, byteOffset, byteLength } of chunks) {
    for (let offset = 0; offset < byteLength; offset += SLICE_BYTES) {
      throwIfAborted(signal);
      hasher.update(new Uint8Array(buffer, byteOffset + offset, Math.min(SLICE_BYTES, byteLength - offset)));
      if (performance.now() - lastYieldMs < MAX_BLOCKING_MS) continue;
      await new Promise((resolve) => setTimeout(resolve));
      lastYieldMs = performance.now();
    }
  }
  return hasher.digest("hex");
}
