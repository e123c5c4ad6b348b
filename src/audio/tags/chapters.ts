/** Markers as Vorbis comments, by Xiph's chapter extension: `CHAPTER001=00:01:05.000` and `CHAPTER001NAME=label`. */
import type { Marker, TagField } from "../format.ts";
import { formatTimestamp } from "./timestamp.ts";

const MAX_CHAPTER_COUNT = 999;

export function parseChapters(fields: readonly TagField[]): Marker[] {
  const values = new Map(fields);
  return fields
    .filter(([name, value]) => /^CHAPTER\d+$/.test(name) && /^\d+:\d\d:\d\d(\.\d+)?$/.test(value))
    .map(([name, value]) => {
      const seconds = value.split(":").reduce((total, part) => total * 60 + Number(part), 0);
      return { startSeconds: seconds, endSeconds: seconds, label: values.get(`${name}NAME`) ?? "" };
    });
}

/** A region is written as its start. */
export function formatChapters(markers: readonly Marker[]): TagField[] {
  const sorted = markers.toSorted((first, second) => first.startSeconds - second.startSeconds);
  return sorted.slice(0, MAX_CHAPTER_COUNT).flatMap(({ startSeconds, label }, index): TagField[] => {
    const name = `CHAPTER${String(index + 1).padStart(3, "0")}`;
    return [
      [name, formatTimestamp(Math.round(startSeconds * 1000))],
      [`${name}NAME`, label],
    ];
  });
}
