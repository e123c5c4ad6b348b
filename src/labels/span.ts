/** The label readers' output type, and their common time validation. */
import { foldSourceName } from "../library/names.ts";
import type { TimeRange } from "../result/ranges.ts";

/** A labelled time range, in seconds from the recording's first sample. */
export interface LabelledSpan {
  startSeconds: number;
  endSeconds: number;
  label: string;
  /** RTTM only: the recording ID. */
  recording?: string;
  /** RTTM only: the 1-based channel. */
  channel?: number | undefined;
  /** TextGrid only: the tier's name, which is often the speaker's. */
  tier?: string;
}

/** A parse error in a label file. Its message is appended to "<file>, line <n>: ". */
export class LineError extends Error {
  readonly lineNumber: number;

  constructor(lineNumber: number, message: string) {
    super(message);
    this.lineNumber = lineNumber;
  }
}

const MAX_QUOTED_CHARACTERS = 40;
const NUMBER = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i;

/** Truncates and escapes `text` for a one-line error message. */
export function quoteText(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED_CHARACTERS ? `${text.slice(0, MAX_QUOTED_CHARACTERS)}…` : text);
}

/** `text` as one RTTM field. The format has no escapes. */
export function toRttmField(text: string): string {
  return text.replace(/[\s"\p{Cc}]/gu, "_");
}

/** Like `foldSourceName`, and also equal for `_` and a space. */
export function foldLabel(text: string): string {
  return toRttmField(foldSourceName(text));
}

/** True for a number with a decimal point or a decimal comma. */
export function isNumber(field: string): boolean {
  return NUMBER.test(field);
}

export function parseSeconds(field: string, lineNumber: number): number {
  const seconds = isNumber(field) ? Number(field.replace(",", ".")) : Number.NaN;
  if (!(seconds >= 0 && seconds <= Number.MAX_SAFE_INTEGER)) {
    throw new LineError(
      lineNumber,
      `${quoteText(field)} is not a time; it must be a non-negative number of seconds, such as 12.5.`,
    );
  }
  return seconds;
}

export function checkOrder<Span extends TimeRange>(span: Span, lineNumber: number): Span {
  if (span.endSeconds < span.startSeconds) {
    const times = `ends at ${span.endSeconds} s, before its start at ${span.startSeconds} s`;
    throw new LineError(lineNumber, `the span ${times}; the start must precede the end.`);
  }
  return span;
}
