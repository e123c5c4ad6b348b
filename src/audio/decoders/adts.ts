/**
 * Bare AAC. The platform decodes each segment of intact frames of one format separately, since its own demuxer would
 * drop corrupt data, and derive every timestamp from the first sample rate.
 */
import type { ByteReader } from "../bytes.ts";
import { createSilence, type DecodedBlock, type Decoding, getBlockSeconds, type PlatformDecoder } from "../decoding.ts";
import { ADTS_SYNTAX } from "./adts-frames.ts";
import { FrameLossEstimator } from "./frame-loss.ts";
import { FrameScanner } from "./frames.ts";

/** `reader` must be at a frame. */
export async function* decodeAdts(name: string, reader: ByteReader, platform: PlatformDecoder): Decoding {
  const scanner = new FrameScanner(reader, ADTS_SYNTAX);
  const estimator = new FrameLossEstimator(name);
  let run = await scanner.readRun();
  /** The duration of the frames that have been read or lost, less that of the output. */
  let pendingSeconds = 0;
  let byteCount = 0;
  let frameSeconds = 0;

  async function* readSegment(): AsyncGenerator<Uint8Array> {
    const { formatKey } = run!.firstHeader;
    do {
      const { bytes, frameCount, firstHeader } = run!;
      byteCount += bytes.length;
      frameSeconds += frameCount * firstHeader.seconds;
      pendingSeconds += frameCount * firstHeader.seconds;
      run = await scanner.readRun();
      if (run) pendingSeconds += estimator.countLostFrames(run) * run.firstHeader.seconds;
      yield bytes;
    } while (run?.corruptBytes === 0 && run.firstHeader.formatKey === formatKey);
  }

  if (run) estimator.countLostFrames(run);
  let last: DecodedBlock | undefined;
  let outputSeconds = 0;
  while (run) {
    const toleranceSeconds = run.firstHeader.seconds / 2;
    for await (const block of platform.decodeAdts(readSegment())) {
      pendingSeconds -= getBlockSeconds(block);
      outputSeconds += getBlockSeconds(block);
      // The platform reads ahead, so `reader.progress` would be too high.
      last = { ...block, progress: Math.min(1, (outputSeconds * byteCount) / frameSeconds / reader.size) };
      yield last;
    }
    if (!last || pendingSeconds < toleranceSeconds) continue;
    yield* createSilence(last, Math.round(pendingSeconds * last.sampleRateHz), true);
    pendingSeconds = 0;
  }
  estimator.checkAccuracy();
  return { isTruncated: scanner.isTruncated };
}
