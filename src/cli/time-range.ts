/** The syntax of `--range`. */
import { createOptionError } from "../options.ts";
import type { TimeRange } from "../result/ranges.ts";

/** Seconds, `m:ss` or `h:mm:ss`, with a decimal point or comma. */
function parseTime(text: string): number {
  if (!/^(\d+:){0,2}\d+([.,]\d+)?$/.test(text)) return Number.NaN;
  return text.split(":").reduce((seconds, part) => seconds * 60 + Number(part.replace(",", ".")), 0);
}

/** Without an end, `endSeconds` is infinite. */
export function parseRange(text: string): TimeRange {
  const [, start = "", end] = /^\s*(\S+?)\s*[-–]\s*(\S+)?\s*$/.exec(text) ?? [];
  const range = { startSeconds: parseTime(start), endSeconds: end ? parseTime(end) : Number.POSITIVE_INFINITY };
  if (range.startSeconds < range.endSeconds) return range;
  throw createOptionError("--range", text, "a start and a later end, such as 12.5-40 or 1:05-1:30");
}
