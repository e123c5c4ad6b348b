/**
 * `summary.csv`: the speakers and noise classes of every file that was analysed into a directory. A run updates the
 * rows of its own files. The hidden file `.summary.csv.sha256` shows whether a user has edited the summary since.
 */
import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { lstat, readFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { sumBy } from "../../compute/lists.ts";
import { type CsvCell, parseCsv, toCsv } from "../../report/csv.ts";
import { type Entry, getBackgroundEntries, getConfidence, getTurnEntries, groupByLabel } from "../../report/entries.ts";
import { describeInputFaults } from "../../report/summary.ts";
import { computeSharedSeconds, getDuration } from "../../result/ranges.ts";
import type { AnalysisResult } from "../../result/result.ts";
import type { Candidate } from "../../result/spans.ts";
import { removePartialFiles, writeFileAtomically } from "../atomic-write.ts";
import { acquireLock } from "../lock.ts";
import { toPrintablePath } from "../paths.ts";

/** Version 0.1.0 wrote only these columns. */
const FINDING_COLUMNS = ["file", "channel", "status", "kind", "label", "name", "seconds", "best score", "note"];
const COLUMNS = [...FINDING_COLUMNS, "music seconds", "result", "sha256", "track", "likeliest name", "likeliest score"];

/** One cell for each of `COLUMNS`. */
export type SummaryRow = CsvCell[];

function getCell(row: SummaryRow, column: string): CsvCell {
  return row[COLUMNS.indexOf(column)] ?? null;
}

function toRow(cells: Record<string, CsvCell>): SummaryRow {
  return COLUMNS.map((column) => cells[column] ?? null);
}

export function createFailureRow(path: string, error: Error): SummaryRow {
  return toRow({ file: toPrintablePath(path), status: "failed", note: toPrintablePath(error.message) });
}

/** Returns the candidate with the highest mean score over `entries`, weighted by duration. */
function findLikeliestCandidate(entries: readonly Entry[]): Candidate | undefined {
  const totalSeconds = sumBy(entries, getDuration);
  const scores = new Map<string, number>();
  for (const entry of entries) {
    for (const { name, score } of entry.candidates)
      scores.set(name, (scores.get(name) ?? 0) + (score * getDuration(entry)) / totalSeconds);
  }
  const [best] = [...scores].sort((first, second) => second[1] - first[1]);
  return best && { name: best[0], score: Number(best[1].toFixed(4)) };
}

/**
 * Returns the rows of the result at `resultPath`, which is below `out`.
 * @param hasCandidates Adds the likeliest name of each unknown label, which may be that of someone absent.
 */
export function createResultRows(
  path: string,
  result: AnalysisResult,
  resultPath: string,
  out: string,
  hasCandidates = false,
): SummaryRow[] {
  const fileCells = {
    file: toPrintablePath(path),
    channel: result.input.channel,
    status: "analysed",
    note: describeInputFaults(result.input).join(" ") || null,
    result: relative(out, resultPath).replaceAll(sep, "/"),
    sha256: result.input.sha256,
    track: result.input.track ?? null,
  };
  const rows = Object.entries({ voice: getTurnEntries(result), place: getBackgroundEntries(result) }).flatMap(
    ([kind, spans]) =>
      groupByLabel(spans).map(({ label, name, seconds, entries }) => {
        const bestScore = entries.reduce((best, entry) => Math.max(best, getConfidence(entry) ?? 0), 0);
        const likeliest = hasCandidates && name === null ? findLikeliestCandidate(entries) : undefined;
        return toRow({
          ...fileCells,
          kind,
          label,
          name,
          seconds,
          "best score": name === null ? null : bestScore,
          "music seconds": computeSharedSeconds(entries, result.music),
          "likeliest name": likeliest?.name,
          "likeliest score": likeliest?.score,
        });
      }),
  );
  return rows.length > 0 ? rows : [toRow(fileCells)];
}

/** Returns a predicate that is true for an old row that `newRows` make obsolete. */
function createObsolescenceTest(newRows: readonly SummaryRow[], out: string): (row: SummaryRow) => boolean {
  const getPath = (row: SummaryRow) => resolve(String(getCell(row, "file")));
  const resultPaths = new Set(newRows.map((row) => getCell(row, "result")));
  const rowsByPath = Map.groupBy(newRows, getPath);
  return (row) => {
    const [resultPath, sha256] = [getCell(row, "result"), getCell(row, "sha256")];
    if (resultPath && (resultPaths.has(resultPath) || !existsSync(join(out, String(resultPath))))) return true;
    const isSameAnalysis = (other: SummaryRow) =>
      getCell(other, "sha256") !== null &&
      getCell(other, "sha256") === (sha256 ?? getCell(other, "sha256")) &&
      getCell(other, "channel") === getCell(row, "channel") &&
      (getCell(other, "track") ?? 1) === (getCell(row, "track") ?? 1);
    const sameFileRows = rowsByPath.get(getPath(row)) ?? [];
    return getCell(row, "status") === "failed" ? sameFileRows.length > 0 : sameFileRows.some(isSameAnalysis);
  };
}

/** Sorts by file, so that the summary is independent of the order of the runs. */
function sortRows(rows: readonly SummaryRow[]): SummaryRow[] {
  const getKey = (row: SummaryRow) =>
    ["file", "channel", "result"].map((column) => getCell(row, column) ?? "").join("\0");
  const groups = Map.groupBy(rows, getKey);
  return [...groups.keys()].sort().flatMap((key) => groups.get(key)!);
}

/**
 * Returns the merged rows, or `undefined` if `text` is a user's file or was edited. Without a `recordedHash`, as after
 * version 0.1.0, an edit is undetectable, so the merge must preserve every finding.
 */
function mergeRows(text: string, recordedHash: string, newRows: readonly SummaryRow[], out: string) {
  if (recordedHash && recordedHash !== hash("sha256", text)) return undefined;
  const [header, ...oldRows] = parseCsv(text) ?? [];
  // Each version has only appended columns.
  const columnCount = Math.max(FINDING_COLUMNS.length, header?.length ?? 0);
  if (COLUMNS.slice(0, columnCount).join() !== header?.join()) return undefined;
  if (oldRows.some((row) => row.length !== header!.length)) return undefined;
  const isObsolete = createObsolescenceTest(newRows, out);
  const { obsolete = [], current = [] } = Object.groupBy(oldRows, (row) => (isObsolete(row) ? "obsolete" : "current"));
  if (!recordedHash) {
    const getFindings = (row: SummaryRow) => toCsv([row.slice(0, FINDING_COLUMNS.length)]);
    const newFindings = new Set(newRows.map(getFindings));
    const isPreserved = (row: SummaryRow) => getCell(row, "status") === "failed" || newFindings.has(getFindings(row));
    if (!obsolete.every(isPreserved)) return undefined;
  }
  return [...current.map((row) => COLUMNS.map((column) => getCell(row, column))), ...newRows];
}

function getHashPath(path: string): string {
  return join(dirname(path), `.${basename(path)}.sha256`);
}

function readTextOrEmpty(path: string): Promise<string> {
  return readFile(path, "utf8").catch(() => "");
}

/** Returns false, and writes nothing, if the file at `path` must stay as it is. */
async function tryUpdateSummary(path: string, newRows: readonly SummaryRow[], mode: number): Promise<boolean> {
  const hashPath = getHashPath(path);
  const stats = await lstat(path).catch(() => undefined);
  let rows: readonly SummaryRow[] | undefined = newRows;
  if (stats) {
    const text = stats.isFile() ? await readTextOrEmpty(path) : "";
    rows = mergeRows(text, await readTextOrEmpty(hashPath), newRows, dirname(path));
  }
  if (!rows) return false;
  const text = toCsv([COLUMNS, ...sortRows(rows)]);
  const options = { mode: mode & (stats?.mode ?? mode) };
  await removePartialFiles([path, hashPath]);
  await writeFileAtomically(path, text, options);
  await writeFileAtomically(hashPath, hash("sha256", text), options);
  return true;
}

/** True if a run has written a summary at `stem`. */
export function hasSummary(stem: string): boolean {
  return existsSync(getHashPath(`${stem}.csv`));
}

/**
 * Merges `rows` into `<stem>.csv` or, if that is a user's file, into `<stem>-2.csv` and so on. Returns the path.
 * Concurrent runs are serialised by a lock.
 */
export async function updateSummary(stem: string, rows: readonly SummaryRow[], mode: number, signal?: AbortSignal) {
  await using _lock = await acquireLock(getHashPath(`${stem}.csv`), signal);
  for (let number = 1; ; number++) {
    const path = number === 1 ? `${stem}.csv` : `${stem}-${number}.csv`;
    if (await tryUpdateSummary(path, rows, mode)) return path;
  }
}
