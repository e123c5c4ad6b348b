/** Recognises mono that was saved as stereo MP3, from the frames' side information (ISO/IEC 11172-3 and 13818-3). */
import { type ByteSource, createFileReader, toDataView } from "../bytes.ts";
import { FrameScanner, type FrameSyntax } from "./frames.ts";
import type { Mp3Header } from "./mp3-frames.ts";

/** The mode and its extension: joint stereo, with mid/side coding and without intensity coding. */
const MID_SIDE_MODE = 0b0110;
/** In bits. Each granule has one record for each channel. */
const LAYOUTS = {
  mpeg1: { granuleCount: 2, firstRecord: 20, recordLength: 59, windowField: 33 },
  mpeg2: { granuleCount: 1, firstRecord: 10, recordLength: 63, windowField: 38 },
};
/** `part2_3_length` and `big_values`, which start a record. Both are 0 if its spectrum is. */
const SIZE_BITS = 21;
/** The flag `window_switching`, above the `block_type` and `mixed_block_flag` that follow it if it is set. */
const SWITCHED_WINDOW = 0b1000;

/** True if each granule of the stereo frame is silent, or has an empty side channel and one window for both channels. */
function isMonoFrame(frame: DataView): boolean {
  const header = frame.getUint32(0);
  const { granuleCount, firstRecord, recordLength, windowField } = header & (1 << 19) ? LAYOUTS.mpeg1 : LAYOUTS.mpeg2;
  const headerBits = header & (1 << 16) ? 32 : 48;
  const readBits = (position: number, count: number) =>
    (frame.getUint32(position >> 3) << (position & 7)) >>> (32 - count);
  const readWindow = (record: number) => Math.max(SWITCHED_WINDOW - 1, readBits(record + windowField, 4));
  const end = headerBits + firstRecord + 2 * granuleCount * recordLength;
  if (8 * frame.byteLength < end + 32) return false;
  for (let mid = headerBits + firstRecord; mid < end; mid += 2 * recordLength) {
    const side = mid + recordLength;
    const isMidSide = ((header >> 4) & 15) === MID_SIDE_MODE && readWindow(mid) === readWindow(side);
    if (readBits(side, SIZE_BITS) !== 0 || !(isMidSide || readBits(mid, SIZE_BITS) === 0)) return false;
  }
  return true;
}

/** True if the stereo stream at `start` is sure to decode to equal channels. It stops at the first frame that may not. */
export async function hasEqualChannels(
  file: ByteSource,
  start: number,
  syntax: FrameSyntax<Mp3Header>,
): Promise<boolean> {
  for await (const { bytes } of new FrameScanner(createFileReader(file, start), syntax)) {
    for (let offset = 0; offset < bytes.length;) {
      const { byteCount, isMono } = syntax.parseHeader(bytes, offset)!;
      if (isMono || !isMonoFrame(toDataView(bytes.subarray(offset, offset + byteCount)))) return false;
      offset += byteCount;
    }
  }
  return true;
}
