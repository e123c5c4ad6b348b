/** Results go to standard output; errors and warnings go to standard error, one line each. */
import { toPrintablePath } from "../node/paths.ts";

const PARTIAL_FAILURE_STATUS = 2;
export const INTERRUPTED_STATUS = 130;

/** Replaces control and bidirectional characters in file names and labels, which a terminal would interpret. */
export function sanitizeText(text: string): string {
  return toPrintablePath(text).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

export function print(lines: string | readonly string[]): void {
  process.stdout.write(`${[lines].flat().map(sanitizeText).join("\n")}\n`);
}

export function printError(message: string): void {
  process.stderr.write(`voxscene: ${sanitizeText(message)}\n`);
}

/** Prefixes the message with `path` unless it already names it. */
export function printFileError(path: string, { message }: { message: string }): void {
  printError(message.includes(path) ? message : `${path}: ${message}`);
}

export function printWarning(message: string): void {
  printError(`warning: ${message}`);
}

export function getExitStatus(error: unknown): number {
  return (error as { code?: string }).code === "ABORTED" ? INTERRUPTED_STATUS : 1;
}

/** Sets the exit status of a batch that has failures: partial, or 1 if nothing succeeded. */
export function setBatchExitStatus(successCount: number, failedCount: number): void {
  if (failedCount > 0) process.exitCode = successCount > 0 ? PARTIAL_FAILURE_STATUS : 1;
}

/** Formats `rows` as lines, padding each column to its maximum cell width. */
export function alignColumns(rows: readonly string[][], rightAligned: readonly number[] = []): string[] {
  const widths = rows[0]?.map((_, column) =>
    rows.reduce((maxWidth, row) => Math.max(maxWidth, row[column]!.length), 0),
  );
  const padCell = (cell: string, column: number) =>
    rightAligned.includes(column) ? cell.padStart(widths![column]!) : cell.padEnd(widths![column]!);
  return rows.map((row) => row.map(padCell).join("  ").trimEnd());
}
