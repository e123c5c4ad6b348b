/** Uncompressed WAV. */
import type { ByteReader } from "../bytes.ts";
import type { Decoding } from "../decoding.ts";
import { decodeSampleChunk } from "./sample-chunk.ts";
import { readChunkMetadata, readWavHeader } from "./wav-header.ts";

export async function* decodeWav(name: string, reader: ByteReader): Decoding {
  const { metadata, ...chunk } = await readWavHeader(name, reader);
  const summary = yield* decodeSampleChunk(name, reader, chunk, (tag, fields) =>
    Object.assign(metadata, readChunkMetadata(tag, fields, chunk.isLittleEndian)),
  );
  return { ...summary, ...metadata };
}
