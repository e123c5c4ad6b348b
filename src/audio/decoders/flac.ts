/** FLAC (RFC 9639). A corrupt frame is replaced by silence of equal length, which preserves later timestamps. */
import { getKernelBytes, kernels } from "../../compute/kernels.ts";
import { Arena } from "../../compute/matrix.ts";
import { VoxsceneError } from "../../errors.ts";
import { type ByteReader, toDataView } from "../bytes.ts";
import { createSilence, type DecodedBlock, type Decoding } from "../decoding.ts";
import { COMMENT_BLOCK_TYPE, parseComments } from "../flac-comments.ts";
import type { AudioMetadata } from "../format.ts";
import { SampleQueue } from "../queue.ts";
import { createHeaderError, createUnsupportedFormatError } from "./errors.ts";
import { isFileStart } from "./file-start.ts";
import { type FrameFormat, parseFrameFormat } from "./flac-frame-format.ts";
import { isFlac } from "./signatures.ts";

const BLOCK_SAMPLES = 1 << 16;
/** Maximum number of bytes that one `read` call scans for frames. */
const SCAN_BYTES = 1 << 16;
const MIN_FRAME_BYTES = 10;
const MAX_FRAME_SAMPLES = 65_535;

type StreamInfo = Awaited<ReturnType<typeof readMetadata>>;

async function readMetadata(name: string, reader: ByteReader) {
  await reader.skip(4);
  const info = toDataView((await reader.peek(38)).subarray(4, 38));
  let metadata: AudioMetadata = {};
  for (let isLast = false; !isLast;) {
    const header = await reader.read(4);
    if (header.length < 4 || info.byteLength < 34) throw createHeaderError(name, "FLAC");
    isLast = header[0]! >= 0x80;
    const size = toDataView(header).getUint32(0) & 0xff_ffff;
    if ((header[0]! & 0x7f) === COMMENT_BLOCK_TYPE) metadata = parseComments(await reader.read(size));
    else await reader.skip(size);
  }
  const layout = info.getUint32(10);
  const [channelCount, bits, maxFrameSamples] = [((layout >> 9) & 7) + 1, ((layout >> 4) & 31) + 1, info.getUint16(2)];
  if (bits > 24) throw createUnsupportedFormatError(name);
  return {
    metadata,
    sampleRateHz: layout >>> 12,
    channelCount,
    bits,
    maxFrameSamples,
    maxFrameBytes: channelCount * (4 * maxFrameSamples + 256),
    /** 0 if unknown. */
    sampleCount: Number(info.getBigUint64(10) & 0xf_ffff_ffffn),
  };
}

function formatLayout({ sampleRateHz, bits, channelCount }: FrameFormat): string {
  return `${channelCount} × ${bits} bits at ${sampleRateHz} Hz`;
}

class FrameReader {
  readonly decoded: SampleQueue[];
  /** The number of samples that are missing before `decoded`. */
  lostCount = 0;
  /** The number of bytes since the last valid frame. */
  skippedBytes = 0;
  readonly #name: string;
  readonly #info: StreamInfo;
  /** The expected first sample of the next frame. */
  #nextStart = 0;

  constructor(name: string, info: StreamInfo) {
    this.#name = name;
    this.#info = info;
    this.decoded = Array.from({ length: info.channelCount }, () => new SampleQueue());
  }

  /**
   * Decodes consecutive frames that start within `SCAN_BYTES`, until a block is full. Stops at the first invalid byte
   * after a frame, and at the signature of another file. Returns the number of bytes consumed.
   */
  read(bytes: Uint8Array): number {
    const { channelCount, bits, maxFrameSamples } = this.#info;
    using arena = new Arena();
    const start = arena.allocateBytes(bytes.length + 8);
    const out = arena.allocateMatrix(channelCount, maxFrameSamples);
    getKernelBytes(start, bytes.length).set(bytes);
    let offset = 0;
    while (offset < Math.min(bytes.length, SCAN_BYTES) && this.decoded[0]!.length < BLOCK_SAMPLES) {
      const [pointer, byteCount] = [start + offset, bytes.length - offset];
      const format = parseFrameFormat(bytes, offset, this.#info);
      if (format) this.#checkFormat(format, pointer, byteCount);
      const size = format
        ? kernels.decodeFlacFrame(pointer, byteCount, channelCount, bits, maxFrameSamples, out.pointer, out.stride * 4)
        : 0;
      if (size > 0)
        this.#appendFrame(this.decoded.map((_, channel) => out.row(channel).slice(0, kernels.getFlacFrameSamples())));
      else if (this.decoded[0]!.length > 0 || (offset > 0 && isFlac(bytes, offset))) break;
      else this.skippedBytes++;
      offset += size || 1;
    }
    return offset;
  }

  /** Rejects a valid frame whose format differs from STREAMINFO's. */
  #checkFormat(format: FrameFormat, pointer: number, byteCount: number): void {
    const { sampleRateHz, channelCount, bits } = format;
    const info = this.#info;
    if (sampleRateHz === info.sampleRateHz && channelCount === info.channelCount && bits === info.bits) return;
    using arena = new Arena();
    const out = arena.allocateMatrix(channelCount, MAX_FRAME_SAMPLES);
    if (
      !kernels.decodeFlacFrame(pointer, byteCount, channelCount, bits, MAX_FRAME_SAMPLES, out.pointer, out.stride * 4)
    )
      return;
    const change = `changes from ${formatLayout(info)} to ${formatLayout(format)} near ${(this.#nextStart / info.sampleRateHz).toFixed(0)} s`;
    const message = `${this.#name} ${change}; FLAC frames must have the format of their header. Convert it to WAV with ffmpeg.`;
    throw new VoxsceneError("UNDECODABLE_AUDIO", message);
  }

  #appendFrame(frame: Float32Array[]): void {
    const start = kernels.getFlacFrameStart();
    const lostCount = start - this.#nextStart;
    if (lostCount > 0 && lostCount <= (this.skippedBytes / MIN_FRAME_BYTES) * this.#info.maxFrameSamples)
      this.lostCount = lostCount;
    for (const [channel, queue] of this.decoded.entries()) queue.push(frame[channel]!);
    this.#nextStart = start + frame[0]!.length;
    this.skippedBytes = 0;
  }
}

/** Leaves `reader` at the end of the file, or at the start of a concatenated one. */
export async function* decodeFlac(name: string, reader: ByteReader): Decoding {
  const info = await readMetadata(name, reader);
  const frames = new FrameReader(name, info);
  const windowBytes = SCAN_BYTES + info.maxFrameBytes;
  let count = 0;
  for (;;) {
    const bytes = await reader.peek(windowBytes);
    if (bytes.length === 0 || isFlac(bytes, 0) || (frames.skippedBytes === 0 && isFileStart(bytes))) break;
    await reader.skip(frames.read(bytes.subarray(0, windowBytes)));
    const channels = frames.decoded.map((queue) => queue.takeArray());
    if (channels[0]!.length === 0) continue;
    count += frames.lostCount + channels[0]!.length;
    const progress = count < info.sampleCount ? count / info.sampleCount : reader.progress;
    const block: DecodedBlock = {
      channels,
      sampleRateHz: info.sampleRateHz,
      bitDepth: info.bits > 16 ? 24 : 16,
      progress,
    };
    yield* createSilence(block, frames.lostCount, true);
    frames.lostCount = 0;
    yield block;
  }
  return { isTruncated: count < info.sampleCount, ...info.metadata };
}
