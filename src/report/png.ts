/** PNG files with a palette and a byte for each pixel. */
import crc32 from "crc-32";
import { strToU8, zlibSync } from "fflate";

const SIGNATURE = [0x89, ...strToU8("PNG\r\n\x1a\n")];
/** Eight bits, indexed colour, and the standard compression and filters, not interlaced. */
const PIXEL_FORMAT = [8, 3, 0, 0, 0];

function encodeUint32(value: number): number[] {
  return [24, 16, 8, 0].map((shift) => (value >>> shift) & 255);
}

function encodeChunk(type: string, data: ArrayLike<number>): Uint8Array {
  const bytes = new Uint8Array(data.length + 12);
  bytes.set([...encodeUint32(data.length), ...strToU8(type)]);
  bytes.set(data, 8);
  bytes.set(encodeUint32(crc32.buf(bytes.subarray(4, -4))), data.length + 8);
  return bytes;
}

/**
 * @param rows `[row][column]` palette indices, top row first; at least one row and one column.
 * @param palette `[index][red, green, blue]`.
 */
export function toPng(rows: readonly Uint8Array[], palette: Uint8Array): Uint8Array {
  const width = rows[0]!.length;
  // Each scanline starts with filter type 0 (none).
  const scanlines = new Uint8Array(rows.length * (width + 1));
  for (const [index, row] of rows.entries()) scanlines.set(row, index * (width + 1) + 1);
  return new Uint8Array([
    ...SIGNATURE,
    ...encodeChunk("IHDR", [...encodeUint32(width), ...encodeUint32(rows.length), ...PIXEL_FORMAT]),
    ...encodeChunk("PLTE", palette),
    ...encodeChunk("IDAT", zlibSync(scanlines, { level: 1 })),
    ...encodeChunk("IEND", []),
  ]);
}
