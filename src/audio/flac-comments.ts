/** A recording's metadata in FLAC's Vorbis comment block, under the field names that `flac` and ffmpeg use. */
import { encodeInteger, encodeTag, joinBytes, toDataView } from "./bytes.ts";
import { type AudioMetadata, getDefaultChannelMask } from "./format.ts";
import { formatChapters } from "./tags/chapters.ts";

export const COMMENT_BLOCK_TYPE = 4;
const LAST_BLOCK_FLAG = 0x80;
const CHANNEL_MASK_FIELD = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK";
const TIME_REFERENCE_FIELD = "TIME_REFERENCE";

/** Parses the body of a comment block: the vendor string, a field count, then `NAME=value` strings. */
export function parseComments(body: Uint8Array): AudioMetadata {
  const view = toDataView(body);
  const fields = new Map<string, number>();
  for (let offset = 0; offset + 4 <= body.length;) {
    const end = offset + 4 + view.getUint32(offset, true);
    const [name, value] = new TextDecoder().decode(body.subarray(offset + 4, end)).split("=", 2);
    if (/^(\d{1,15}|0x[\da-f]{1,8})$/i.test(value ?? "")) fields.set(name!.toUpperCase(), Number(value));
    offset = offset === 0 ? end + 4 : end;
  }
  return { channelMask: fields.get(CHANNEL_MASK_FIELD), timeReference: fields.get(TIME_REFERENCE_FIELD) };
}

function encodeString(text: string): Uint8Array {
  const bytes = encodeTag(text);
  return joinBytes([encodeInteger(bytes.length, 4), bytes]);
}

/** Returns a file's last metadata block, or `undefined` if `metadata` has only default values. */
export function encodeComments(metadata: AudioMetadata, channelCount: number) {
  const { channelMask, timeReference, fields: tagFields = [], markers = [] } = metadata;
  const fields = [...tagFields, ...formatChapters(markers)].map(([name, value]) => `${name}=${value}`);
  if (channelCount > 2 && channelMask !== undefined && channelMask !== getDefaultChannelMask(channelCount))
    fields.push(`${CHANNEL_MASK_FIELD}=0x${channelMask.toString(16)}`);
  if (timeReference !== undefined) fields.push(`${TIME_REFERENCE_FIELD}=${timeReference}`);
  if (fields.length === 0) return undefined;
  const body = joinBytes([encodeString("voxscene"), encodeInteger(fields.length, 4), ...fields.map(encodeString)]);
  return joinBytes([
    Uint8Array.of(LAST_BLOCK_FLAG + COMMENT_BLOCK_TYPE),
    encodeInteger(body.length, 3).reverse(),
    body,
  ]);
}
