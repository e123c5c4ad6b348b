/** A spreadsheet with a row for each background and turn. Music is a column, since `kind` has only those two values. */
import { computeSharedSeconds, type TimeRange } from "../../result/ranges.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { type CsvCell, toCsv } from "../csv.ts";
import { type Entry, getConfidence, getEntries, toMillisecondRange } from "../entries.ts";

const RANKS = [1, 2, 3];
const HEADER = [
  ...["file", "kind", "start_seconds", "end_seconds", "label", "name", "confidence", "snr_db", "corrected"],
  ...RANKS.flatMap((rank) => [`candidate_${rank}`, `score_${rank}`]),
  "music_seconds",
];

function toCells(entry: Entry, music: readonly TimeRange[], hasCandidates: boolean): CsvCell[] {
  const candidates = hasCandidates ? entry.candidates : [];
  return [
    entry.kind,
    ...toMillisecondRange(entry).map((milliseconds) => milliseconds / 1000),
    entry.label,
    entry.name,
    getConfidence(entry),
    entry.snrDb,
    entry.corrected?.join(" "),
    ...RANKS.flatMap((rank) => [candidates[rank - 1]?.name, candidates[rank - 1]?.score]),
    computeSharedSeconds([entry], music),
  ];
}

/** Without `candidates`, their columns are empty. The column `text` exists only if the turns have text. */
export function toTable(result: AnalysisResult, { candidates = false }: { candidates?: boolean }): string {
  const hasText = result.turns.some(({ text }) => text !== undefined);
  return toCsv([
    [...HEADER, ...(hasText ? ["text"] : [])],
    ...getEntries(result).map((entry) => [
      result.input.name,
      ...toCells(entry, result.music, candidates),
      ...(hasText ? [entry.text] : []),
    ]),
  ]);
}
