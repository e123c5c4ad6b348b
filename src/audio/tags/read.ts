/** Reads the tags and markers that a recording's separated files keep. */
import { type ByteSource, readTag } from "../bytes.ts";
import type { AudioTags } from "../format.ts";
import { readRiffTags } from "./riff.ts";

/** Fields that describe the input's encoding or loudness, and those that are written from other metadata. */
const EXCLUDED_NAME =
  /^(ENCODER|VENDOR|REPLAYGAIN_.*|R128_.*|ITUN(NORM|SMPB)|COVERART.*|METADATA_BLOCK_PICTURE|CHAPTER\d.*|TIME_REFERENCE|WAVEFORMATEXTENSIBLE_.*)$/;
/** In UTF-16 code units. It keeps a FLAC comment block far below its limit of 16 MiB. */
const MAX_TEXT_LENGTH = 2 ** 20;

async function readAllTags(file: ByteSource): Promise<AudioTags> {
  if (/^(RIFF|RF64|BW64).{4}WAVE/s.test(readTag(await file.read(0, 12), 0, 12))) return readRiffTags(file);
  return (await import("./compressed.ts")).readCompressedTags(file);
}

/** Returns no tags if the format has none that can be read, or they are corrupt: the audio is usable without them. */
export async function readTags(file: ByteSource): Promise<AudioTags> {
  const { fields = [], markers = [], broadcastHeader } = await readAllTags(file).catch((): AudioTags => ({}));
  let textLength = 0;
  function fitsLimit(text: string): boolean {
    textLength += text.length;
    return textLength <= MAX_TEXT_LENGTH;
  }
  return {
    fields: fields.filter(([name, value]) => value && !EXCLUDED_NAME.test(name) && fitsLimit(name + value)),
    markers: markers.filter(({ label }) => fitsLimit(label)),
    broadcastHeader,
  };
}
