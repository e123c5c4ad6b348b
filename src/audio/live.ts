/** Incremental decoding of audio from a pipe. */
import { VoxsceneError } from "../errors.ts";
import { ByteReader } from "./bytes.ts";
import { decodePcm } from "./decoders/pcm.ts";
import { isWav } from "./decoders/signatures.ts";
import { decodeWav } from "./decoders/wav.ts";
import { type DecodedBlock, type Decoding, transformBlocks } from "./decoding.ts";
import { RAW_ENCODINGS, type RawPcm } from "./raw.ts";
import { AudioSource } from "./source.ts";

async function* decodeLive(name: string, reader: ByteReader, raw: RawPcm | undefined): Decoding {
  try {
    if ((await reader.peek(1)).length === 0) return { isTruncated: false };
    while (isWav(await reader.peek(12))) {
      const summary = yield* decodeWav(name, reader);
      if ((await reader.peek(1)).length === 0) return summary;
    }
    const layout = raw && { ...raw, ...RAW_ENCODINGS[raw.encoding], bigEndian: false };
    if (layout) return yield* decodePcm(name, reader, layout, Number.POSITIVE_INFINITY);
  } catch (error) {
    if (!(error instanceof VoxsceneError && error.code === "FFMPEG_NEEDED")) throw error;
  } finally {
    await reader.close();
  }
  throw new VoxsceneError(
    "UNDECODABLE_AUDIO",
    `${name} is not uncompressed WAV. Pipe it through "ffmpeg -i INPUT -f wav -", or set the rate option if it is raw PCM.`,
  );
}

function* splitBlock(block: DecodedBlock, maxSeconds: number): Generator<DecodedBlock> {
  const maxSamples = Math.ceil(maxSeconds * block.sampleRateHz);
  for (let offset = 0; offset < block.channels[0]!.length; offset += maxSamples)
    yield { ...block, channels: block.channels.map((samples) => samples.subarray(offset, offset + maxSamples)) };
}

/**
 * Opens WAV, or PCM in the `raw` format, and resolves at the first sample. A WAV header takes precedence over `raw`, in
 * which case `rawFormat` is `undefined`. The source can be read only once.
 */
export async function openLiveAudio(
  stream: AsyncIterable<Uint8Array>,
  name: string,
  raw?: RawPcm,
  maxBlockSeconds = Number.POSITIVE_INFINITY,
): Promise<{ source: AudioSource; rawFormat: RawPcm | undefined }> {
  const reader = new ByteReader(stream);
  const rawFormat = isWav(await reader.peek(12)) ? undefined : raw;
  const decode = () =>
    transformBlocks(decodeLive(name, reader, rawFormat), (block) => splitBlock(block, maxBlockSeconds));
  return { source: await AudioSource.open(name, decode), rawFormat };
}
