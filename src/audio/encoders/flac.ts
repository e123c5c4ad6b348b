/** FLAC (RFC 9639) at 16 or 24 bits. Floats are rounded to 24. */
import { getKernelBytes, kernels } from "../../compute/kernels.ts";
import { Arena } from "../../compute/matrix.ts";
import { VoxsceneError } from "../../errors.ts";
import { joinBytes, toDataView } from "../bytes.ts";
import { CODED_RATES_HZ } from "../decoders/flac-frame-format.ts";
import { encodeComments } from "../flac-comments.ts";
import type { AudioFormat, AudioMetadata } from "../format.ts";
import { SampleQueue } from "../queue.ts";
import type { AudioEncoder } from "./encoder.ts";

const FRAME_SAMPLES = 4096;
const MAX_FLAC_CHANNELS = 8;

/** The signature, the STREAMINFO block and any comments. Frame byte sizes and the MD5 are set to unknown. */
function createHeader(
  { sampleRateHz, channelCount }: AudioFormat,
  bitDepth: number,
  sampleCount: number,
  metadata: AudioMetadata,
) {
  const comments = encodeComments(metadata, channelCount);
  const header = new Uint8Array(42);
  const fields = toDataView(header);
  header.set(new TextEncoder().encode("fLaC"));
  fields.setUint32(4, (comments ? 0 : 0x8000_0000) + 34);
  fields.setUint16(8, FRAME_SAMPLES);
  fields.setUint16(10, FRAME_SAMPLES);
  const layout = sampleRateHz * 256 + (channelCount - 1) * 32 + (bitDepth - 1);
  fields.setBigUint64(18, (BigInt(layout) << 36n) | BigInt(sampleCount));
  return comments ? joinBytes([header, comments]) : header;
}

export function createFlacEncoder(format: AudioFormat, sampleCount: number, metadata: AudioMetadata): AudioEncoder {
  const { channelCount } = format;
  if (channelCount > MAX_FLAC_CHANNELS) {
    const message = `The audio has ${channelCount} channels; FLAC supports at most ${MAX_FLAC_CHANNELS}. Write WAV instead.`;
    throw new VoxsceneError("INVALID_OPTION", message);
  }
  const bitDepth = Math.min(format.bitDepth, 24);
  const rateCode = CODED_RATES_HZ.indexOf(format.sampleRateHz) + 1;
  const queues = Array.from({ length: channelCount }, () => new SampleQueue());
  let frameNumber = 0;

  /** Encodes frames while at least `minCount` samples are queued. */
  function encode(minCount: number): Uint8Array<ArrayBuffer> {
    using arena = new Arena();
    const samples = arena.allocateMatrix(channelCount, FRAME_SAMPLES);
    const out = arena.allocateBytes(channelCount * (5 * FRAME_SAMPLES + 64));
    const frames: Uint8Array[] = [];
    while (queues[0]!.length >= minCount) {
      const count = Math.min(FRAME_SAMPLES, queues[0]!.length);
      for (const [channel, queue] of queues.entries()) {
        queue.takeInto(samples.row(channel), count);
        kernels.quantizeSamples(samples.rowPointer(channel), count, bitDepth);
      }
      const { pointer, stride } = samples;
      const size = kernels.encodeFlacFrame(
        pointer,
        stride * 4,
        channelCount,
        count,
        bitDepth,
        rateCode,
        frameNumber++,
        out,
      );
      frames.push(getKernelBytes(out, size).slice());
    }
    return joinBytes(frames);
  }

  return {
    header: createHeader(format, bitDepth, sampleCount, metadata),
    push(block) {
      for (const [channel, queue] of queues.entries()) queue.push(block[channel]!);
      return encode(FRAME_SAMPLES);
    },
    end: () => encode(1),
  };
}
