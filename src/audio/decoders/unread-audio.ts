/**
 * Rejects a file of which the platform's decoder would silently read only a part: MP4, Matroska or compressed WAV that
 * is followed by another file, and compressed WAV with samples after its declared size.
 */
import { VoxsceneError } from "../../errors.ts";
import { type ByteSource, readTag, toDataView } from "../bytes.ts";
import { EBML_HEADER_ID, MAX_ELEMENT_HEADER_BYTES, parseElementHeader } from "./ebml.ts";
import { isFileStart } from "./file-start.ts";
import { MIN_SAMPLE_BYTES, parseChunkSize } from "./sample-chunk.ts";
import { hasSignature, isTrailingTag, isWav } from "./signatures.ts";

export function createConcatenationError(name: string, offset: number): VoxsceneError {
  const message = `${name} continues with another file at byte ${offset}, and these formats cannot be concatenated. Split it there, and analyse the parts separately.`;
  return new VoxsceneError("UNDECODABLE_AUDIO", message);
}

/** A fragmented file may repeat its header, so the search ends at the first fragment. */
async function checkMp4({ name, size, read }: ByteSource): Promise<void> {
  for (let offset = 0; offset + 16 <= size;) {
    const header = await read(offset, offset + 16);
    const type = readTag(header, 4);
    if (type === "ftyp" && offset > 0) throw createConcatenationError(name, offset);
    const shortSize = toDataView(header).getUint32(0);
    const boxBytes = shortSize === 1 ? Number(toDataView(header).getBigUint64(8)) : shortSize;
    if (boxBytes < 8 || type === "moof") return;
    offset += boxBytes;
  }
}

/** A file is two elements: the EBML header and a segment. */
async function checkMatroska({ name, size, read }: ByteSource): Promise<void> {
  for (let offset = 0, index = 0; index < 3 && offset + MAX_ELEMENT_HEADER_BYTES <= size; index++) {
    const element = parseElementHeader(await read(offset, offset + MAX_ELEMENT_HEADER_BYTES));
    if (element.id === EBML_HEADER_ID && index > 0) throw createConcatenationError(name, offset);
    offset += element.headerBytes + element.size;
  }
}

async function checkWav({ name, size, read }: ByteSource): Promise<void> {
  let previous = { tag: "", bodyBytes: 0 };
  for (let offset = 12; offset + MIN_SAMPLE_BYTES <= size;) {
    const bytes = await read(offset, offset + MIN_SAMPLE_BYTES);
    // Not every writer pads a chunk of odd size.
    const paddingBytes = previous.bodyBytes % 2 === 1 && bytes[0] === 0 ? 1 : 0;
    const head = bytes.subarray(paddingBytes);
    offset += paddingBytes;
    if (hasSignature(head)) throw createConcatenationError(name, offset);
    const bodyBytes = parseChunkSize(head, size - offset, true);
    if (bodyBytes === undefined) {
      // ffmpeg reads a data chunk of size 0 to the end of the file.
      const isAfterSamples = previous.tag === "data" && previous.bodyBytes > 0;
      if (!isAfterSamples || isFileStart(head) || isTrailingTag(head) || head.every((byte) => byte === 0)) return;
      const problem = `has ${size - offset} bytes of compressed audio after the length that its header declares`;
      throw new VoxsceneError(
        "UNDECODABLE_AUDIO",
        `${name} ${problem}. Repair it with "ffmpeg -ignore_length 1 -i INPUT OUTPUT.wav".`,
      );
    }
    previous = { tag: readTag(head, 0), bodyBytes };
    offset += 8 + bodyBytes;
  }
}

/** @throws `UNDECODABLE_AUDIO`. */
export async function checkForUnreadAudio(file: ByteSource): Promise<void> {
  const head = await file.read(0, MAX_ELEMENT_HEADER_BYTES);
  if (readTag(head, 4) === "ftyp") await checkMp4(file);
  else if (parseElementHeader(head).id === EBML_HEADER_ID) await checkMatroska(file);
  else if (isWav(head) && readTag(head, 0) === "RIFF") await checkWav(file);
}
