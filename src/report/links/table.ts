/** `links.csv`: a row for each appearance. */
import type { Links } from "../../api/comparison/link.ts";
import { toCsv } from "../csv.ts";
import { formatRanges, joinRecordings, type ListedRecording } from "./rows.ts";

const COLUMNS = [
  "kind",
  "link",
  "name",
  "file",
  "channel",
  "label",
  "seconds",
  "log10 likelihood ratio",
  "times",
  "result",
];
/** Keeps a cell far below a spreadsheet's limit of 32,767 characters. */
const MAX_LISTED_RANGES = 100;

export function toLinksTable({ speakers, noises }: Links, recordings: readonly ListedRecording[]): string {
  const groupsByKind = {
    voice: joinRecordings(speakers, "speaker", recordings),
    place: joinRecordings(noises, "noise", recordings),
  };
  const rows = Object.entries(groupsByKind).flatMap(([kind, groups]) =>
    groups.flatMap((group) =>
      group.rows.map(({ file, recording, label, seconds, log10LikelihoodRatio, ranges, result }) => [
        ...[kind, group.label, group.name, file, recording.channel, label, seconds, log10LikelihoodRatio],
        ...[formatRanges(ranges, MAX_LISTED_RANGES), result],
      ]),
    ),
  );
  return toCsv([COLUMNS, ...rows]);
}
