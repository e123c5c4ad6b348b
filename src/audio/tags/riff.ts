/** Tags and markers in WAV: the `LIST INFO`, `cue `, `LIST adtl` and `bext` chunks. */
import { type ByteSource, encodeInteger, encodeTag, joinBytes, readTag, toDataView } from "../bytes.ts";
import { TIME_REFERENCE_OFFSET } from "../decoders/wav-header.ts";
import type { AudioTags, Marker } from "../format.ts";
import { encodeChunk } from "../riff.ts";

/** The Vorbis comment name of each `INFO` field. Any other field keeps its identifier as its name. */
const INFO_NAMES = new Map([
  ["INAM", "TITLE"],
  ["IART", "ARTIST"],
  ["IPRD", "ALBUM"],
  ["ICMT", "COMMENT"],
  ["ISBJ", "DESCRIPTION"],
  ["ICRD", "DATE"],
  ["IGNR", "GENRE"],
  ["ITRK", "TRACKNUMBER"],
  ["IPRT", "TRACKNUMBER"],
  ["ICOP", "COPYRIGHT"],
  ["ILNG", "LANGUAGE"],
  ["ISRC", "SOURCE"],
  ["ISFT", "ENCODER"],
]);
const MAX_CHUNK_BYTES = 2 ** 20;
const MAX_CHUNK_COUNT = 256;
const CUE_BYTES = 24;
const LTXT_BYTES = 20;

type Chunk = [id: string, body: Uint8Array];

const readUint32 = (bytes: Uint8Array, offset: number) =>
  offset + 4 <= bytes.length ? toDataView(bytes).getUint32(offset, true) : 0;

/** RIFF declares no encoding: current programs write UTF-8, and older ones Windows-1252. */
function decodeText(bytes: Uint8Array): string {
  const text = bytes.subarray(0, bytes.includes(0) ? bytes.indexOf(0) : undefined);
  const utf8 = new TextDecoder().decode(text);
  return utf8.includes("\uFFFD") ? new TextDecoder("windows-1252").decode(text) : utf8;
}

/** Returns the chunks at the top level that hold metadata. */
async function readMetadataChunks(file: ByteSource): Promise<Chunk[]> {
  const chunks: Chunk[] = [];
  let largeSize = 0;
  for (let offset = 12, count = 0; offset + 8 <= file.size && count < MAX_CHUNK_COUNT; count++) {
    const head = await file.read(offset, offset + 24);
    const id = readTag(head, 0);
    const size = (id === "data" && largeSize) || readUint32(head, 4);
    if (id === "ds64") largeSize = readUint32(head, 16) + 2 ** 32 * readUint32(head, 20);
    if (["fmt ", "LIST", "cue ", "bext"].includes(id) && size <= MAX_CHUNK_BYTES)
      chunks.push([id, await file.read(offset + 8, offset + 8 + size)]);
    offset += 8 + size + (size % 2);
  }
  return chunks;
}

function* iterateListItems(chunks: readonly Chunk[], listType: string): Generator<Chunk> {
  for (const [id, body] of chunks) {
    if (id !== "LIST" || readTag(body, 0) !== listType) continue;
    for (let offset = 4; offset + 8 <= body.length;) {
      const size = readUint32(body, offset + 4);
      yield [readTag(body, offset), body.subarray(offset + 8, offset + 8 + size)];
      offset += 8 + size + (size % 2);
    }
  }
}

function parseMarkers(chunks: readonly Chunk[]): Marker[] {
  const { "fmt ": format = new Uint8Array(), "cue ": cues = new Uint8Array() } = Object.fromEntries(chunks);
  const sampleRateHz = readUint32(format, 4);
  const markers = new Map<number, Marker>();
  for (let offset = 4; offset + CUE_BYTES <= cues.length; offset += CUE_BYTES) {
    const seconds = readUint32(cues, offset + 20) / sampleRateHz;
    markers.set(readUint32(cues, offset), { startSeconds: seconds, endSeconds: seconds, label: "" });
  }
  for (const [id, body] of iterateListItems(chunks, "adtl")) {
    const marker = markers.get(readUint32(body, 0));
    if (marker && id === "ltxt") marker.endSeconds = marker.startSeconds + readUint32(body, 4) / sampleRateHz;
    if (marker && id === "labl") marker.label = decodeText(body.subarray(4));
    if (marker && id === "note") marker.note = decodeText(body.subarray(4));
  }
  return [...markers.values()];
}

export async function readRiffTags(file: ByteSource): Promise<AudioTags> {
  const chunks = await readMetadataChunks(file);
  const items = [...iterateListItems(chunks, "INFO")].filter(([id]) => /^\w{4}$/.test(id));
  return {
    fields: items.map(([id, body]) => [INFO_NAMES.get(id) ?? id, decodeText(body)]),
    markers: parseMarkers(chunks),
    broadcastHeader: chunks.find(([id]) => id === "bext")?.[1].slice(0, TIME_REFERENCE_OFFSET),
  };
}

function encodeList(listType: string, items: readonly Uint8Array[]): Uint8Array[] {
  return items.length > 0 ? [encodeChunk("LIST", encodeTag(listType), joinBytes(items))] : [];
}

function encodeInfoItems(fields: NonNullable<AudioTags["fields"]>): Uint8Array[] {
  return [...Map.groupBy(fields, ([name]) => name)].flatMap(([name, repeats]) => {
    const id =
      INFO_NAMES.entries().find(([, infoName]) => infoName === name)?.[0] ?? /^I(?!SRC)[A-Z\d]{3}$/.exec(name)?.[0];
    return id ? [encodeChunk(id, encodeTag(`${repeats.map(([, value]) => value).join("; ")}\0`))] : [];
  });
}

/** Returns no chunk for empty tags. Fields that `INFO` has no identifier for are omitted. */
export function encodeRiffTags({ fields = [], markers = [] }: AudioTags, sampleRateHz: number): Uint8Array[] {
  const toSamples = (seconds: number) => encodeInteger(Math.round(seconds * sampleRateHz), 4);
  const cues = markers.map(({ startSeconds }, index) => {
    const position = toSamples(startSeconds);
    return joinBytes([encodeInteger(index + 1, 4), position, encodeTag("data"), new Uint8Array(8), position]);
  });
  const annotations = markers.flatMap(({ startSeconds, endSeconds, label, note }, index) => {
    const id = encodeInteger(index + 1, 4);
    const region = [id, toSamples(endSeconds - startSeconds), encodeTag("rgn "), new Uint8Array(LTXT_BYTES - 12)];
    return [
      ...(label ? [encodeChunk("labl", id, encodeTag(`${label}\0`))] : []),
      ...(note ? [encodeChunk("note", id, encodeTag(`${note}\0`))] : []),
      ...(endSeconds > startSeconds ? [encodeChunk("ltxt", ...region)] : []),
    ];
  });
  return [
    ...encodeList("INFO", encodeInfoItems(fields)),
    ...(cues.length > 0 ? [encodeChunk("cue ", encodeInteger(cues.length, 4), joinBytes(cues))] : []),
    ...encodeList("adtl", annotations),
  ];
}
