/** Selects a decoder by a file's content, never by its name. Concatenated files are decoded in sequence. */
import { VoxsceneError } from "../../errors.ts";
import { type ByteReader, type ByteSource, createFileReader, readTag } from "../bytes.ts";
import type { Decoding, DecodingSummary, PlatformDecoder } from "../decoding.ts";
import { readTags } from "../tags/read.ts";
import { decodeAdts } from "./adts.ts";
import { ADTS_SYNTAX } from "./adts-frames.ts";
import { decodeAiff } from "./aiff.ts";
import { decodeAmr } from "./amr.ts";
import { decodeFlac } from "./flac.ts";
import { FRAME_WINDOW_BYTES, findSync } from "./frames.ts";
import { decodeMp3 } from "./mp3.ts";
import { findFreeFormatSyntax, MP3_SYNTAX } from "./mp3-frames.ts";
import { decodeOgg } from "./ogg.ts";
import { isAiff, isAmr, isFlac, isOgg, isTrailingTag, isWav, skipId3Tags } from "./signatures.ts";
import { checkSingleTrack } from "./tracks.ts";
import { checkForUnreadAudio, createConcatenationError } from "./unread-audio.ts";
import { decodeWav } from "./wav.ts";

const TEXT_BYTES = 64;
/** Fewer unrecognised bytes after the last part are ignored. */
const MAX_PADDING_BYTES = 1 << 13;
/** Containers that may interleave MP3 or ADTS frames with other data: AVI, CAF, FLV, Matroska, ASF, MPEG and MP4. */
const CONTAINER = /^(RIFF|caff|FLV|.E\xdf\xa3|0&\xb2u|\0\0.\xba|.{4}(ftyp|moov|mdat|wide|free))/s;
/** The packet sizes of MPEG transport streams, without and with a timestamp. */
const TRANSPORT_PACKET_BYTES = [188, 192];

type DecoderLoader = () => Promise<PlatformDecoder>;

function isContainer(head: Uint8Array): boolean {
  const hasSyncBytes = (offset: number, stride: number) =>
    [0, 1, 2, 3, 4].every((index) => head[offset + index * stride] === 0x47);
  return (
    CONTAINER.test(readTag(head, 0, 8)) ||
    TRANSPORT_PACKET_BYTES.some((stride) => head.subarray(0, stride).some((_, offset) => hasSyncBytes(offset, stride)))
  );
}

/** Returns the decoding of the single-track file at the position of `reader`, unless its format is unknown. */
async function startDecoding(
  file: ByteSource,
  reader: ByteReader,
  loadDecoder: DecoderLoader,
): Promise<Decoding | undefined> {
  const { name } = file;
  const head = await reader.peek(FRAME_WINDOW_BYTES);
  if (isWav(head)) return decodeWav(name, reader);
  if (isAiff(head)) return decodeAiff(name, reader);
  if (isFlac(head)) return decodeFlac(name, reader);
  if (isAmr(head)) return decodeAmr(name, reader);
  if (isContainer(head)) return undefined;
  const mp3Syntax = findFreeFormatSyntax(head) ?? MP3_SYNTAX;
  const [mp3Offset, adtsOffset] = [findSync(head, mp3Syntax), findSync(head, ADTS_SYNTAX)];
  if (mp3Offset < 0 && adtsOffset < 0) return undefined;
  const isMp3 = mp3Offset >= 0 && (adtsOffset < 0 || mp3Offset < adtsOffset);
  await reader.skip(isMp3 ? mp3Offset : adtsOffset);
  return isMp3 ? decodeMp3(file, reader, mp3Syntax) : decodeAdts(name, reader, await loadDecoder());
}

/** Decodes the file at the position of `reader`. Returns `undefined` if that needs the platform's `decodeFile`. */
async function* decodePart(
  file: ByteSource,
  reader: ByteReader,
  loadDecoder: DecoderLoader,
  track: number | undefined,
) {
  try {
    if (isOgg(await reader.peek(5))) return yield* decodeOgg(file.name, reader, track);
    const decoding = await startDecoding(file, reader, loadDecoder);
    if (decoding) checkSingleTrack(file.name, track);
    return decoding && (yield* decoding);
  } catch (error) {
    if (error instanceof VoxsceneError && error.code === "FFMPEG_NEEDED") return undefined;
    throw error;
  }
}

async function* decodeParts(file: ByteSource, loadDecoder: DecoderLoader, track: number | undefined): Decoding {
  const { name, size } = file;
  if (size === 0)
    throw new VoxsceneError("NO_AUDIO", `${name} is empty. Check that it was recorded and copied completely.`);
  const reader = createFileReader(file);
  await skipId3Tags(reader);
  if (/^\s*<(!doctype|html|head|\?xml)/i.test(readTag(await reader.peek(TEXT_BYTES), 0, TEXT_BYTES))) {
    throw new VoxsceneError("UNDECODABLE_AUDIO", `${name} is an HTML or XML document, not audio. Download it again.`);
  }
  const summary: DecodingSummary | undefined = yield* decodePart(file, reader, loadDecoder, track);
  if (!summary) {
    await checkForUnreadAudio(file);
    return yield* (await loadDecoder()).decodeFile();
  }
  for (;;) {
    await skipId3Tags(reader);
    const [start, head] = [reader.position, await reader.peek(TEXT_BYTES)];
    if (head.length === 0 || isTrailingTag(head)) return summary;
    const next = yield* decodePart(file, reader, loadDecoder, track);
    if (next) summary.isTruncated ||= next.isTruncated;
    else if (size - start < MAX_PADDING_BYTES) return summary;
    else throw createConcatenationError(name, start);
  }
}

/** @param track The 1-based audio track; by default the file's default track. */
export async function* decodeFile(file: ByteSource, loadDecoder: DecoderLoader, track?: number): Decoding {
  return { ...(yield* decodeParts(file, loadDecoder, track)), readTags: () => readTags(file) };
}
