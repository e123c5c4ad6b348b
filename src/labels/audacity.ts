/** Audacity labels: `start<TAB>end<TAB>text`. Quoted fields and space separators are also accepted. */
import { checkOrder, foldLabel, isNumber, type LabelledSpan, LineError, parseSeconds, quoteText } from "./span.ts";

/** Blank rows, comments, and the frequency ranges that follow a label. */
const SKIPPED = /^\s*($|#[^\t]*$|"?\\)/;

function splitFields(line: string): string[] {
  const fields = line.includes("\t") ? line.split("\t").map((field) => field.trim()) : line.trim().split(/\s+/);
  const isQuoted = fields[0]!.startsWith('"');
  return isQuoted ? fields.map((field) => field.replace(/^"|"$/g, "").replaceAll('""', '"')) : fields;
}

/** Audacity allows a label to start before the audio does. */
function parseClampedSeconds(field: string, lineNumber: number): number {
  return field.startsWith("-") && isNumber(field) ? 0 : parseSeconds(field, lineNumber);
}

/** A row without an end is a point, and has no `endSeconds`. */
function parseRow(line: string, lineNumber: number) {
  const [start = "", end = "", ...words] = splitFields(line);
  if (!isNumber(start)) {
    const remedy =
      "Use an RTTM, TextGrid or WebVTT file, or Audacity's format: start and end in seconds, then the text.";
    throw new LineError(lineNumber, `${quoteText(line)} is not a label. ${remedy}`);
  }
  const startSeconds = parseClampedSeconds(start, lineNumber);
  const label = words.join(" ").trim();
  if (!label && !/^[+-]?[.,]?\d/.test(end)) return { lineNumber, startSeconds, label: end };
  return { lineNumber, startSeconds, endSeconds: parseClampedSeconds(end, lineNumber), label };
}

export function readAudacity(lines: readonly string[]): LabelledSpan[] {
  const rows = lines.flatMap((line, index) => (SKIPPED.test(line) ? [] : parseRow(line, index + 1)));
  const rangeLabels = new Set(
    rows.flatMap(({ endSeconds, label }) => (endSeconds === undefined ? [] : foldLabel(label))),
  );
  return rows.flatMap(({ lineNumber, startSeconds, endSeconds, label }) => {
    if (endSeconds !== undefined) return checkOrder({ startSeconds, endSeconds, label }, lineNumber);
    // With no text, or with the text of a range, it is more likely a range whose end is missing.
    if (label && !rangeLabels.has(foldLabel(label))) return [];
    throw new LineError(
      lineNumber,
      `${quoteText(lines[lineNumber - 1]!)} has no end time. Add one, or delete the row.`,
    );
  });
}
