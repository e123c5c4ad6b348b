/** AMR, narrow- and wide-band, in its storage format (RFC 4867). ffmpeg's decoder would drop the silence frames. */
import { type ByteReader, encodeTag, joinBytes, readTag } from "../bytes.ts";
import { createSilence, type Decoding } from "../decoding.ts";
import { decodeChunk, disposeCodec } from "./codec.ts";
import { FrameLossEstimator } from "./frame-loss.ts";
import { FrameScanner, type FrameSyntax } from "./frames.ts";

const FRAME_SECONDS = 0.02;
/** `frameBytes` includes the header byte, and is indexed by frame type; 0 marks a reserved type. */
const BANDS = {
  narrow: { signature: "#!AMR\n", frameBytes: [13, 14, 16, 18, 20, 21, 27, 32, 6, 0, 0, 0, 0, 0, 0, 1] },
  wide: { signature: "#!AMR-WB\n", frameBytes: [18, 24, 33, 37, 41, 47, 51, 59, 61, 6, 0, 0, 0, 0, 1, 1] },
};
const PADDING_BITS = 0x83;
const NO_DATA_HEADER = 0x7c;

export type AmrBand = keyof typeof BANDS;

/** Returns a decoder of whole frames, without the signature. */
export async function createAmrCodec(band: AmrBand) {
  const codec = await (await import("@audio/decode-amr")).decoder();
  // The decoder waits for 9 bytes before it reads the signature. The output of these empty frames is discarded.
  codec.decode(joinBytes([encodeTag(BANDS[band].signature), new Uint8Array(3).fill(NO_DATA_HEADER)]));
  return codec;
}

function createSyntax(band: AmrBand): FrameSyntax {
  function parseHeader(bytes: Uint8Array, offset: number) {
    const header = bytes[offset];
    // A zero byte would be a frame that is marked as bad, but is far more often zero fill.
    const byteCount = header && (header & PADDING_BITS) === 0 && BANDS[band].frameBytes[header >> 3];
    return byteCount ? { byteCount, seconds: FRAME_SECONDS, formatKey: 0 } : undefined;
  }
  return { parseHeader, syncFrames: 8 };
}

export async function* decodeAmr(name: string, reader: ByteReader): Decoding {
  const band = readTag(await reader.peek(9), 0, 9) === BANDS.wide.signature ? "wide" : "narrow";
  await reader.skip(BANDS[band].signature.length);
  const codec = await createAmrCodec(band);
  using _ = disposeCodec(codec);
  const scanner = new FrameScanner(reader, createSyntax(band));
  const estimator = new FrameLossEstimator(name);
  for await (const run of scanner) {
    const lostSeconds = estimator.countLostFrames(run) * FRAME_SECONDS;
    const block = await decodeChunk(name, reader, () => codec.decode(run.bytes));
    if (!block) continue;
    yield* createSilence(block, Math.round(lostSeconds * block.sampleRateHz), true);
    yield block;
  }
  estimator.checkAccuracy();
  return { isTruncated: scanner.isTruncated };
}
