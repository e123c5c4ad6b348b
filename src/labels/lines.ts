/** Decodes a label or transcript file to lines, and converts its parse errors. */
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { VoxsceneError } from "../errors.ts";
import { LineError } from "./span.ts";

/** More than twice the size of 24 hours of word-level labels. */
export const MAX_LABEL_FILE_BYTES = 64 * 2 ** 20;

/** CR CR LF results from writing CR LF in text mode on Windows. */
const LINE_ENDING = /\r{0,2}\n|\r/;

function createEncodingError(lines: readonly string[], invalidCharacter: string): LineError {
  const lineNumber = lines.findIndex((line) => line.includes(invalidCharacter)) + 1;
  return new LineError(lineNumber, "the line is not UTF-8 text. Save the file as UTF-8.");
}

/** @param bytes UTF-8, or UTF-16 with a byte order mark; any line endings. */
export function decodeLines(bytes: Uint8Array): string[] {
  let lines: string[];
  try {
    lines = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes).split(LINE_ENDING);
  } catch {
    throw createEncodingError(legacyHookDecode(bytes).split(LINE_ENDING), "\uFFFD");
  }
  if (lines.some((line) => line.includes("\0"))) throw createEncodingError(lines, "\0");
  return lines;
}

/**
 * Returns the output of `parse`, after checking the size of `bytes`.
 * @throws VoxsceneError `INVALID_LABELS` for a `LineError`, or `LIMIT_EXCEEDED`.
 */
export function parseTextFile<Output>(bytes: Uint8Array, fileName: string, parse: () => Output): Output {
  if (bytes.length > MAX_LABEL_FILE_BYTES) {
    const sizes = `${Math.ceil(bytes.length / 2 ** 20)} MiB; the maximum for a label file or a transcript is ${MAX_LABEL_FILE_BYTES / 2 ** 20} MiB`;
    throw new VoxsceneError("LIMIT_EXCEEDED", `${fileName} has ${sizes}. Split it by recording.`);
  }
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof LineError)) throw error;
    throw new VoxsceneError("INVALID_LABELS", `${fileName}, line ${error.lineNumber}: ${error.message}`);
  }
}
