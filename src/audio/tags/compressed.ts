/** The tags of FLAC, Ogg, MP3, MP4 and Matroska files, as Mediabunny reads them. */
import { FLAC, Input, MATROSKA, type MetadataTags, MP3, MP4, OGG, QTFF, WEBM } from "mediabunny";
import type { ByteSource } from "../bytes.ts";
import { createMediaSource } from "../decoders/media-source.ts";
import type { AudioTags, TagField } from "../format.ts";
import { parseChapters } from "./chapters.ts";

/** Vorbis comments are all kept, under their own names. */
function listVorbisFields({ raw = {} }: MetadataTags): TagField[] {
  return Object.entries(raw).flatMap(([name, values]) =>
    [values].flat().flatMap((value): TagField[] => (typeof value === "string" ? [[name.toUpperCase(), value]] : [])),
  );
}

function listCommonFields(tags: MetadataTags): TagField[] {
  // The raw text is preferred, since a `Date` would turn a year into its first day.
  const findRaw = (...keys: string[]) => keys.map((key) => tags.raw?.[key]).find((value) => typeof value === "string");
  const values = {
    TITLE: tags.title,
    ARTIST: tags.artist,
    ALBUM: tags.album,
    ALBUMARTIST: tags.albumArtist,
    COMMENT: tags.comment,
    DESCRIPTION: tags.description,
    GENRE: tags.genre,
    TRACKNUMBER: tags.trackNumber,
    DISCNUMBER: tags.discNumber,
    DATE: findRaw("TDRC", "TYER", "©day", "DATE") ?? tags.date?.toISOString(),
    COPYRIGHT: findRaw("TCOP", "cprt", "©cpy", "COPYRIGHT"),
  };
  return Object.entries(values).flatMap(([name, value]): TagField[] => (value ? [[name, String(value)]] : []));
}

export async function readCompressedTags(file: ByteSource): Promise<AudioTags> {
  using input = new Input({ source: createMediaSource(file), formats: [FLAC, OGG, MP4, QTFF, WEBM, MATROSKA, MP3] });
  const [format, tags] = [await input.getFormat(), await input.getMetadataTags()];
  const fields = format === FLAC || format === OGG ? listVorbisFields(tags) : listCommonFields(tags);
  return { fields, markers: parseChapters(fields) };
}
