/**
 * A result in an output directory. Its `files` field has a hash of each file that was written with it and of the result
 * itself, so that a later run can detect whether any of them has changed.
 */
import { hash } from "node:crypto";
import { lstat, open } from "node:fs/promises";
import { basename } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { parseResult } from "../../result/read.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { tryStat } from "../directories.ts";
import { computeFileSha256 } from "../file-platform.ts";
import { readLimitedBytes } from "../files.ts";
import { toSystemPath } from "../paths.ts";
import { RESULT_SUFFIX, stripSuffix } from "./output-names.ts";

/** More than ten times the size of the result of 24 hours of conversation. */
const MAX_RESULT_BYTES = 256 * 2 ** 20;
const SNIFFED_BYTES = 1024;

export type WrittenResult = AnalysisResult & { files: NonNullable<AnalysisResult["files"]> };

export interface StoredResult {
  result: WrittenResult;
  /** True if the file has the bytes that were written. False also for a result of version 0.1.0, which has no hash. */
  isUnchanged: boolean;
}

function formatJson(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** Returns `result` with its `files.checksum`, and the text of its file. */
export function serializeResult(result: WrittenResult): { result: WrittenResult; text: string } {
  const withChecksum = (checksum: string) => ({ ...result, files: { ...result.files, checksum } });
  const checksummed = withChecksum(hash("sha256", formatJson(withChecksum(""))));
  return { result: checksummed, text: formatJson(checksummed) };
}

/** @throws `INVALID_RESULT`, `LIMIT_EXCEEDED` or a read error. */
export async function readResultFile(path: string): Promise<{ result: AnalysisResult; bytes: Uint8Array }> {
  const bytes = await readLimitedBytes(path, MAX_RESULT_BYTES, "a result");
  return { result: parseResult(legacyHookDecode(bytes), path), bytes };
}

/** Distinguishes a result, even a damaged one, from other JSON files. A file that cannot be read counts as a result. */
export async function isResultFile(path: string): Promise<boolean> {
  try {
    await using file = await open(toSystemPath(path));
    const { size } = await file.stat();
    // The key is at the start as written, and at the end after a tool has sorted the keys.
    for (const position of [0, Math.max(0, size - SNIFFED_BYTES)]) {
      const { buffer } = await file.read(Buffer.alloc(SNIFFED_BYTES), { position });
      if (buffer.toString("latin1").replaceAll("\0", "").includes('"voxsceneVersion"')) return true;
    }
    return false;
  } catch {
    return true;
  }
}

/** Returns `undefined` unless `<stem>.json` is a result that was written to a directory. */
export async function readStoredResult(stem: string): Promise<StoredResult | undefined> {
  const path = stem + RESULT_SUFFIX;
  if (!(await tryStat(path))?.isFile()) return undefined;
  const { result, bytes } = (await readResultFile(path).catch(() => undefined)) ?? {};
  if (!result?.files) return undefined;
  const { checksum } = result.files;
  const text = Buffer.from(bytes!).toString();
  const isUnchanged =
    hash("sha256", text.replace(`"checksum": "${checksum}"`, '"checksum": ""')) === checksum &&
    (await isRegularFile(path));
  return { result: result as WrittenResult, isUnchanged };
}

/** Returns the result that lists `path` as an output, if `path` ends in one of `suffixes`. */
export async function findListingResult(path: string, suffixes: readonly string[]): Promise<WrittenResult | undefined> {
  const stem = stripSuffix(path, suffixes);
  const stored = stem === undefined ? undefined : await readStoredResult(stem);
  return stored && Object.hasOwn(stored.result.files.outputs, basename(path)) ? stored.result : undefined;
}

/** False for a symbolic link, which is the user's whatever it points to. */
async function isRegularFile(path: string): Promise<boolean> {
  return (await lstat(toSystemPath(path)).catch(() => undefined))?.isFile() ?? false;
}

/** True if the file at `path` has the size that `result` records for it. */
export async function hasRecordedSize(result: WrittenResult, path: string): Promise<boolean> {
  const size = (await tryStat(path))?.size;
  return size !== undefined && size === result.files.outputs[basename(path)];
}

/** True if the file at `path` has the bytes that were written with `result`. */
export async function hasRecordedHash(result: WrittenResult, path: string, signal?: AbortSignal): Promise<boolean> {
  if (!(await isRegularFile(path)) || !(await hasRecordedSize(result, path))) return false;
  return (await computeFileSha256(path, signal)) === result.files.hashes?.[basename(path)];
}
