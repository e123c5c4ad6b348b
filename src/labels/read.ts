/** Reads a label file in one of four formats, detected from its content. */

import { readAudacity } from "./audacity.ts";
import { decodeLines, parseTextFile } from "./lines.ts";
import { isRttm, readRttm } from "./rttm.ts";
import type { LabelledSpan } from "./span.ts";
import { isTextGrid, readTextGrid } from "./textgrid.ts";
import { isWebVtt, readWebVtt } from "./webvtt.ts";

function readLines(lines: readonly string[]): Iterable<LabelledSpan> {
  if (isWebVtt(lines)) return readWebVtt(lines);
  if (isTextGrid(lines)) return readTextGrid(lines);
  return isRttm(lines) ? readRttm(lines) : readAudacity(lines);
}

/**
 * Returns the spans of an RTTM, Audacity, TextGrid or WebVTT file, in file order, excluding point labels.
 * @param bytes UTF-8, or UTF-16 with a byte order mark; any line endings.
 * @param fileName The file's name in error messages.
 * @throws VoxsceneError `INVALID_LABELS`, with the line number, or `LIMIT_EXCEEDED`.
 */
export function readLabels(bytes: Uint8Array, fileName = "The label file"): LabelledSpan[] {
  const spans = parseTextFile(bytes, fileName, () => [...readLines(decodeLines(bytes))]);
  return spans.filter((span) => span.endSeconds > span.startSeconds);
}
