/** RTTM: `SPEAKER file channel onset duration <NA> <NA> name <NA> [<NA>]`. Rows of the other standard types are skipped. */
import { isNumber, type LabelledSpan, LineError, parseSeconds, quoteText } from "./span.ts";

const ROW_TYPE =
  /^\s*(SPEAKER|SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A\/P)\s/i;
/** Blank rows and comments. */
const SKIPPED = /^\s*($|[;#])/;
const MISSING_VALUE = /^(<NA>|N\/?A)$/i;
const ONSET_INDEX = 3;
const MIN_FIELD_COUNT = 9;

export function isRttm(lines: readonly string[]): boolean {
  return lines.some((line) => ROW_TYPE.test(line));
}

/** Channels are numbered from 1, or lettered in telephone corpora. Any other value means none. */
function parseChannel(field: string): number | undefined {
  return /^[1-9]\d*$/.test(field) ? Number(field) : { A: 1, B: 2 }[field.toUpperCase()];
}

function isValue(field: string): boolean {
  return MISSING_VALUE.test(field) || isNumber(field);
}

/** No name contains `<NA>`, so the row ends there or one value later. The rest is a comment or an extension. */
function stripExtraFields(tail: string[]): string[] {
  const index = tail.indexOf("<NA>", 1);
  return index < 0 ? tail : tail.slice(0, index + (isValue(tail[index + 1] ?? "") ? 2 : 1));
}

/** Returns the span without its label, and the fields from the name on. */
function parseRow(line: string, lineNumber: number) {
  const fields = line.trim().split(/\s+/);
  if (fields.length < MIN_FIELD_COUNT) {
    const rule = "RTTM requires 9 or 10. Write <NA> for an empty field.";
    throw new LineError(lineNumber, `the line has ${fields.length} fields; ${rule}`);
  }
  // A space in the recording ID shifts the times, which are the two numbers before the next other field.
  const isOnset = (field: string, index: number) =>
    index >= ONSET_INDEX &&
    index <= fields.length - (MIN_FIELD_COUNT - ONSET_INDEX) &&
    [field, fields[index + 1]!].every(isNumber) &&
    !isNumber(fields[index + 2]!);
  const onsetIndex = Math.max(ONSET_INDEX, fields.findIndex(isOnset));
  const startSeconds = parseSeconds(fields[onsetIndex]!, lineNumber);
  const endSeconds = Number((startSeconds + parseSeconds(fields[onsetIndex + 1]!, lineNumber)).toFixed(6));
  const recording = fields.slice(1, onsetIndex - 1).join(" ");
  const span = { startSeconds, endSeconds, recording, channel: parseChannel(fields[onsetIndex - 1]!) };
  return { span, tail: stripExtraFields(fields.slice(onsetIndex + 4)) };
}

/**
 * Returns each row's name, which may contain spaces: its `tail` without the confidence and the optional lookahead.
 * In `Speaker 2 <NA>` the number is part of the name if such numbers are integers that vary within the file.
 */
function parseNames(tails: readonly string[][]): string[] {
  const numbers = new Set(tails.flatMap((tail) => (tail.length > 2 && isNumber(tail.at(-2)!) ? tail.at(-2)! : [])));
  const areNumbersNames = numbers.size > 1 && [...numbers].every((field) => /^\d+$/.test(field));
  return tails.map((tail) => {
    const field = tail.at(-2)!;
    const hasLookahead = tail.length > 2 && isValue(field) && !(areNumbersNames && isNumber(field));
    return tail.slice(0, hasLookahead ? -2 : -1).join(" ");
  });
}

export function readRttm(lines: readonly string[]): LabelledSpan[] {
  const rows = lines.flatMap((line, index) => {
    if (SKIPPED.test(line)) return [];
    const type = ROW_TYPE.exec(line)?.[1];
    if (!type) {
      const remedy = 'Start it with SPEAKER, or with ";;" for a comment.';
      throw new LineError(index + 1, `${quoteText(line)} has no RTTM row type. ${remedy}`);
    }
    return type.toUpperCase() === "SPEAKER" ? parseRow(line, index + 1) : [];
  });
  const names = parseNames(rows.map(({ tail }) => tail));
  return rows.map(({ span }, index) => ({ ...span, label: names[index]! }));
}
