/** The platform decoders of a browser. */
import type { ByteSource } from "../bytes.ts";
import type { Decoding, PlatformDecoder } from "../decoding.ts";
import { Timeline } from "../timeline.ts";
import { ADTS_SYNTAX } from "./adts-frames.ts";
import { createUndecodableError, decodeContainer } from "./container.ts";
import { decodeWithWebCodecs, type Packet } from "./webcodecs.ts";

async function* decodeAdtsChunks(name: string, chunks: AsyncIterable<Uint8Array>): Decoding {
  const iterator = chunks[Symbol.asyncIterator]();
  let chunk = await iterator.next();
  const { sampleRateHz, channelConfiguration } = ADTS_SYNTAX.parseHeader(chunk.value, 0)!;
  async function* splitFrames(): AsyncGenerator<Packet> {
    for (let timestamp = 0; !chunk.done; chunk = await iterator.next()) {
      for (let offset = 0; offset < chunk.value.length;) {
        const { byteCount, seconds } = ADTS_SYNTAX.parseHeader(chunk.value, offset)!;
        yield { data: chunk.value.subarray(offset, offset + byteCount), timestamp };
        offset += byteCount;
        timestamp += seconds;
      }
    }
  }
  // Without a description, the decoder takes the profile and the layout from the ADTS headers.
  const numberOfChannels = channelConfiguration === 7 ? 8 : channelConfiguration || 2;
  const config = { codec: "mp4a.40.2", sampleRate: sampleRateHz, numberOfChannels };
  const timeline = new Timeline();
  try {
    for await (const { block, startSeconds } of decodeWithWebCodecs(config, splitFrames()))
      yield* timeline.push(block, startSeconds);
  } catch (cause) {
    throw createUndecodableError(name, cause);
  }
  yield* timeline.end();
  return { isTruncated: false };
}

export function createBrowserDecoder(file: ByteSource, track: number | undefined): PlatformDecoder {
  return {
    decodeFile: () => decodeContainer(file, track),
    decodeAdts: (chunks) => decodeAdtsChunks(file.name, chunks),
  };
}
