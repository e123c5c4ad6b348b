/**
 * Locates the frames of MP3, ADTS and AMR among tags and corrupt data, which a decoder would turn into noise bursts.
 * These formats have no timestamps: a frame's time is its index.
 */
import type { ByteReader } from "../bytes.ts";
import { hasSignature, isTrailingTag, skipId3Tags } from "./signatures.ts";

export interface FrameHeader {
  byteCount: number;
  seconds: number;
  /** Equal for frames that one decoder instance can decode in sequence. */
  formatKey: number;
}

export interface FrameSyntax<Header extends FrameHeader = FrameHeader> {
  /** Returns `undefined` unless a valid header is at `offset`. */
  parseHeader(bytes: Uint8Array, offset: number): Header | undefined;
  /** The number of consecutive valid headers that is improbable in other data. */
  syncFrames: number;
}

/** Consecutive, complete frames of one format. */
export interface FrameRun<Header extends FrameHeader = FrameHeader> {
  bytes: Uint8Array;
  frameCount: number;
  firstHeader: Header;
  /** The number of corrupt bytes between the previous run and this one. */
  corruptBytes: number;
}

const RUN_FRAMES = 64;
/** Sync search range: stream captures start mid-frame, and tag editors leave padding. */
const SEARCH_BYTES = 1 << 13;
/** Large enough for a run at any offset within the search range, at usual frame sizes. */
export const FRAME_WINDOW_BYTES = 1 << 17;

/** Scans up to `maxFrames` consecutive, complete frames of one format from `start`. */
function scanFrames(bytes: Uint8Array, start: number, maxFrames: number, syntax: FrameSyntax) {
  let header = syntax.parseHeader(bytes, start);
  const formatKey = header?.formatKey;
  let [end, frameCount] = [start, 0];
  while (header && header.formatKey === formatKey && frameCount < maxFrames && end + header.byteCount <= bytes.length) {
    end += header.byteCount;
    frameCount++;
    header = syntax.parseHeader(bytes, end);
  }
  return { end, frameCount };
}

/** True if `syncFrames` frames start at `offset`, or if all of `bytes` is frames. */
export function isSynchronized(bytes: Uint8Array, offset: number, syntax: FrameSyntax): boolean {
  if (!syntax.parseHeader(bytes, offset)) return false;
  const { end, frameCount } = scanFrames(bytes, offset, syntax.syncFrames, syntax);
  return frameCount === syntax.syncFrames || (offset === 0 && end === bytes.length);
}

/** Returns the first synchronised offset within the search range, or −1. */
export function findSync(bytes: Uint8Array, syntax: FrameSyntax): number {
  return bytes.subarray(0, SEARCH_BYTES).findIndex((_, offset) => isSynchronized(bytes, offset, syntax));
}

export class FrameScanner<Header extends FrameHeader> {
  /** True if the frames ended mid-frame, or before undecodable data. */
  isTruncated = false;
  readonly #reader: ByteReader;
  readonly #syntax: FrameSyntax<Header>;
  #formatKey: number | undefined;

  constructor(reader: ByteReader, syntax: FrameSyntax<Header>) {
    this.#reader = reader;
    this.#syntax = syntax;
  }

  /** Returns `undefined` at the end of the file, or at the signature of a concatenated one. */
  async readRun(): Promise<FrameRun<Header> | undefined> {
    const reader = this.#reader;
    await skipId3Tags(reader);
    const head = await reader.peek(FRAME_WINDOW_BYTES);
    if (hasSignature(head)) return undefined;
    const start = reader.position;
    const bytes = await this.#seekFrame();
    const corruptBytes = isTrailingTag(head) ? 0 : reader.position - start;
    const { end, frameCount } = scanFrames(bytes, 0, RUN_FRAMES, this.#syntax);
    if (frameCount === 0) {
      this.isTruncated ||= bytes.length > 0 || corruptBytes > SEARCH_BYTES;
      await reader.skip(bytes.length);
      return undefined;
    }
    const firstHeader = this.#syntax.parseHeader(bytes, 0)!;
    this.#formatKey = firstHeader.formatKey;
    return { bytes: await reader.read(end), frameCount, firstHeader, corruptBytes };
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<FrameRun<Header>> {
    for (let run = await this.readRun(); run; run = await this.readRun()) yield run;
  }

  /** Skips to the next frame, and returns the buffered bytes without consuming them; empty at the end of the file. */
  async #seekFrame(): Promise<Uint8Array> {
    const reader = this.#reader;
    const header = this.#syntax.parseHeader(await reader.peek(FRAME_WINDOW_BYTES), 0);
    let isAtFrame = header !== undefined && header.formatKey === (this.#formatKey ?? header.formatKey);
    for (;;) {
      const bytes = await reader.peek(FRAME_WINDOW_BYTES);
      if (isAtFrame || bytes.length === 0) return bytes;
      const offset = findSync(bytes, this.#syntax);
      isAtFrame = offset >= 0;
      await reader.skip(isAtFrame ? offset : SEARCH_BYTES);
    }
  }
}
