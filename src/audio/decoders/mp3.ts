/**
 * MP3, through mpg123, which removes the encoder delay if the file declares it. Corrupt data is replaced by silent
 * frames, which preserves later timestamps.
 */
import { type ByteReader, type ByteSource, createFileReader, readTag, toDataView } from "../bytes.ts";
import { convertChannels } from "../conform.ts";
import type { DecodedBlock, Decoding } from "../decoding.ts";
import { decodeChunk, disposeCodec } from "./codec.ts";
import { FrameLossEstimator } from "./frame-loss.ts";
import { type FrameRun, FrameScanner, type FrameSyntax } from "./frames.ts";
import { hasEqualChannels } from "./mp3-channels.ts";
import { MP3_SYNTAX, type Mp3Header } from "./mp3-frames.ts";
import { createMp3Codec } from "./mpg123.ts";

/** Returns the counts in a Xing or Info tag in the first frame. `frameCount` excludes that frame. */
function readXingTag(frame: Uint8Array) {
  const offset = readTag(frame, 0, 44).search(/Xing|Info/);
  if (offset < 0 || offset + 16 > frame.length || (frame[offset + 7]! & 3) !== 3) return undefined;
  return { frameCount: toDataView(frame).getUint32(offset + 8), byteCount: toDataView(frame).getUint32(offset + 12) };
}

/**
 * Returns the number of lost frames per corrupt byte, from the frame count in the Xing tag of the stream at `start`;
 * `undefined` if no tag describes the whole stream.
 */
async function measureLostFramesPerByte(file: ByteSource, start: number, syntax: FrameSyntax) {
  const reader = createFileReader(file, start);
  const tag = readXingTag(await reader.peek(64));
  if (!tag) return undefined;
  let [lostFrames, corruptBytes, byteCount] = [tag.frameCount + 1, 0, 0];
  for await (const run of new FrameScanner(reader, syntax)) {
    lostFrames -= run.frameCount;
    corruptBytes += run.corruptBytes;
    byteCount += run.corruptBytes + run.bytes.length;
  }
  // Some encoders include leading tags in the declared size.
  const isComplete = tag.byteCount >= byteCount && tag.byteCount <= reader.position;
  return isComplete && lostFrames >= 0 && lostFrames <= corruptBytes ? lostFrames / corruptBytes : undefined;
}

/** Returns a frame with the first header of `run` and an all-zero payload. */
function createSilentFrame({ bytes, firstHeader }: FrameRun): Uint8Array {
  const frame = new Uint8Array(firstHeader.byteCount);
  frame.set(bytes.subarray(0, 4));
  return frame;
}

/** `reader` must be at a frame of `file`. */
export async function* decodeMp3(file: ByteSource, reader: ByteReader, syntax: FrameSyntax<Mp3Header>): Decoding {
  const start = reader.position;
  const head = await reader.peek(64);
  // mpg123 always outputs two channels. They differ if a file switches from mono to stereo.
  const channelCount = syntax.parseHeader(head, 0)!.isMono ? 1 : 2;
  const areChannelsEqual = await hasEqualChannels(file, start, syntax);
  const codec = await createMp3Codec({ isFreeFormat: syntax !== MP3_SYNTAX, areChannelsEqual });
  using _ = disposeCodec(codec);
  async function* decode(bytes: Uint8Array, isDamaged: boolean): AsyncGenerator<DecodedBlock> {
    const block = await decodeChunk(file.name, reader, () => codec.decode(bytes));
    if (block) yield { ...block, channels: convertChannels(block.channels, channelCount)!, isDamaged };
  }

  const scanner = new FrameScanner(reader, syntax);
  const estimator = new FrameLossEstimator(file.name);
  let measurement: Promise<number | undefined> | undefined;
  for await (const run of scanner) {
    if (run.corruptBytes > 0) measurement ??= measureLostFramesPerByte(file, start, syntax);
    const [estimate, framesPerByte] = [estimator.countLostFrames(run), await measurement];
    const lostFrames = framesPerByte === undefined ? estimate : Math.round(framesPerByte * run.corruptBytes);
    for (let index = 0; index < lostFrames; index++) yield* decode(createSilentFrame(run), true);
    yield* decode(run.bytes, false);
  }
  if ((await measurement) === undefined) estimator.checkAccuracy();
  return { isTruncated: scanner.isTruncated || reader.position < (readXingTag(head)?.byteCount ?? 0) };
}
