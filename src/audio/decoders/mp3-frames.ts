/** The frame headers of MPEG audio layer III. */
import { toDataView } from "../bytes.ts";
import { type FrameHeader, type FrameSyntax, isSynchronized } from "./frames.ts";

const MPEG_1 = 3;
const KILOBITS_MPEG_1 = [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const KILOBITS_MPEG_2 = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
const RATES_HZ = [44_100, 48_000, 32_000];
/** The sample rate divisors of MPEG 2.5, the reserved version, MPEG 2 and MPEG 1. */
const RATE_DIVISORS = [4, 0, 2, 1];
/** The sizes that are tried for free-format frames. The maximum is mpg123's. */
const FREE_FORMAT_BYTES = { min: 24, max: 3456 };

export interface Mp3Header extends FrameHeader {
  isMono: boolean;
}

/** @param freeFormatBytes The unpadded size of frames with bit rate index 0; 0 if these are invalid. */
function createSyntax(freeFormatBytes: number): FrameSyntax<Mp3Header> {
  function parseHeader(bytes: Uint8Array, offset: number): Mp3Header | undefined {
    if (bytes[offset] !== 0xff || offset + 4 > bytes.length) return undefined;
    const header = toDataView(bytes).getUint32(offset);
    const version = (header >> 19) & 3;
    const kilobits = (version === MPEG_1 ? KILOBITS_MPEG_1 : KILOBITS_MPEG_2)[(header >> 12) & 15];
    const rateHz = RATES_HZ[(header >> 10) & 3]! / RATE_DIVISORS[version]!;
    const sampleCount = version === MPEG_1 ? 1152 : 576;
    const unpaddedBytes = kilobits === 0 ? freeFormatBytes : Math.floor((125 * kilobits! * sampleCount) / rateHz);
    const isLayer3 = header >>> 21 === 0x7ff && ((header >> 17) & 3) === 1;
    if (!isLayer3 || !unpaddedBytes || !Number.isFinite(rateHz)) return undefined;
    return {
      byteCount: unpaddedBytes + ((header >> 9) & 1),
      seconds: sampleCount / rateHz,
      formatKey: rateHz,
      isMono: ((header >> 6) & 3) === 3,
    };
  }
  return { parseHeader, syncFrames: 4 };
}

export const MP3_SYNTAX = createSyntax(0);

/**
 * Returns the syntax of the free-format stream that starts `head`, whose frame size is the distance between its
 * headers. Other offsets are not searched, since quiet PCM often resembles such headers.
 */
export function findFreeFormatSyntax(head: Uint8Array): FrameSyntax<Mp3Header> | undefined {
  if (head[0] !== 0xff || head[2]! >> 4 !== 0) return undefined;
  for (let size = FREE_FORMAT_BYTES.min; size <= FREE_FORMAT_BYTES.max; size++) {
    const syntax = createSyntax(size);
    if (isSynchronized(head, 0, syntax)) return syntax;
  }
  return undefined;
}
