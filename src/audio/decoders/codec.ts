/** Adapter for the third-party decoders, which convert bytes to planar floats. */
import type { ByteReader } from "../bytes.ts";
import type { DecodedBlock } from "../decoding.ts";
import { createCorruptionError } from "./errors.ts";

export interface CodecOutput {
  channelData: Float32Array[];
  sampleRate: number;
}

/** Frees `codec` on disposal. */
export function disposeCodec(codec: { free(): void }): Disposable {
  return { [Symbol.dispose]: () => codec.free() };
}

/** Runs `decode` on the bytes that precede the position of `reader`. Returns `undefined` if it outputs no samples. */
export async function decodeChunk(
  name: string,
  reader: Pick<ByteReader, "position" | "progress">,
  decode: () => CodecOutput | Promise<CodecOutput>,
): Promise<DecodedBlock | undefined> {
  try {
    const { channelData, sampleRate } = await decode();
    if (!channelData[0]?.length) return undefined;
    return { channels: channelData, sampleRateHz: sampleRate, bitDepth: 16, progress: reader.progress };
  } catch (cause) {
    throw createCorruptionError(name, reader.position, cause);
  }
}
