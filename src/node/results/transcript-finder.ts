/** Matches recordings with the files of `--transcript`, by name. */
import { basename, extname, relative } from "node:path";
import * as z from "zod";
import { VoxsceneError } from "../../errors.ts";
import { MAX_LABEL_FILE_BYTES } from "../../labels/lines.ts";
import { readTranscript } from "../../labels/transcript/read.ts";
import type { Transcript } from "../../result/transcript.ts";
import { foldPath } from "../archive/output-names.ts";
import { findListingResult, isResultFile } from "../archive/stored-result.ts";
import { findFiles, isAudioName, isDirectory } from "../directories.ts";
import { readLimitedBytes } from "../files.ts";
import { toPrintablePath } from "../paths.ts";
import { stripExtension } from "./find-results.ts";

/** In order of preference: only JSON has the times of words. */
const EXTENSIONS = [".json", ".srt", ".vtt"];

export const transcriptOptions = z.strictObject({
  transcript: z
    .string()
    .min(1)
    .optional()
    .describe("give the turns their words: an SRT, WebVTT or Whisper JSON file, or a directory of them"),
  skipTranscriptCheck: z.boolean().default(false).describe("accept a transcript whose times do not match the speech"),
});

export interface TranscriptFile {
  path: string;
  transcript: Transcript;
}

/** Returns the transcript of a recording, or of its 1-based `channel`; `undefined` if the directory has none. */
export type TranscriptFinder = (recordingPath: string, channel: number | null) => Promise<TranscriptFile | undefined>;

async function readTranscriptFile(path: string): Promise<TranscriptFile> {
  const bytes = await readLimitedBytes(path, MAX_LABEL_FILE_BYTES, "a transcript");
  return { path, transcript: readTranscript(bytes, toPrintablePath(path)) };
}

/** Returns the keys of a recording's path, most specific first: `calls/7.mp3`, `calls/7`, `7.mp3` and `7`. */
function listKeys(path: string): string[] {
  const stem = isAudioName(path) ? stripExtension(path) : path;
  return [...new Set([path, stem, basename(path), basename(stem)].map((key) => foldPath(toPrintablePath(key))))];
}

function indexByKey(paths: readonly string[], getKeys: (path: string) => string[]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const path of paths) for (const key of getKeys(path)) index.getOrInsert(key, []).push(path);
  return index;
}

/** Excludes voxscene's results and their exports, since `directory` may contain the output directory. */
async function listTranscriptPaths(directory: string): Promise<string[]> {
  const paths: string[] = [];
  for (const path of await findFiles(directory)) {
    const extension = extname(path).toLowerCase();
    if (!EXTENSIONS.includes(extension)) continue;
    if (!(await (extension === ".json" ? isResultFile(path) : findListingResult(path, EXTENSIONS)))) paths.push(path);
  }
  const getRank = (path: string) => EXTENSIONS.indexOf(extname(path).toLowerCase());
  return paths.sort((first, second) => getRank(first) - getRank(second));
}

async function createDirectoryFinder(directory: string, recordingPaths: readonly string[]): Promise<TranscriptFinder> {
  const getStem = (path: string) => foldPath(stripExtension(relative(directory, path)));
  const transcripts = indexByKey(await listTranscriptPaths(directory), (path) => listKeys(getStem(path)));
  const recordings = indexByKey(recordingPaths, listKeys);
  const listMatches = (key: string) => transcripts.get(key) ?? [];
  const isKnownKey = (key: string) => recordings.has(key.replace(/\.channel-\d+$/, ""));
  if (recordingPaths[0] && !transcripts.keys().some(isKnownKey)) {
    const name = stripExtension(basename(recordingPaths[0]));
    const remedy = `Name each after its recording, such as ${name}.srt, ${name}.vtt or ${name}.json.`;
    throw new VoxsceneError("FILE_NOT_FOUND", `${directory} contains no transcript of these recordings. ${remedy}`);
  }
  return async (recordingPath, channel) => {
    const keys = listKeys(recordingPath);
    for (const suffix of channel ? [`.channel-${channel}`, ""] : [""]) {
      // A key that two recordings share identifies neither.
      for (const key of keys.filter((key) => recordings.get(key)?.length === 1)) {
        const matches = listMatches(key + suffix);
        const exactMatch = matches.find((path) => getStem(path) === key + suffix);
        const isUnambiguous = new Set(matches.map(getStem)).size === 1;
        if (exactMatch || isUnambiguous) return readTranscriptFile(exactMatch ?? matches[0]!);
      }
    }
    return undefined;
  };
}

/**
 * @param path A transcript, or a directory of them.
 * @param recordingPaths The distinct relative paths of all recordings, one of which each call of the finder passes.
 * @throws `INVALID_OPTION` for one file and several recordings; `FILE_NOT_FOUND` if no recording has a transcript.
 */
export async function createTranscriptFinder(
  path: string,
  recordingPaths: readonly string[],
): Promise<TranscriptFinder> {
  if (await isDirectory(path)) return createDirectoryFinder(path, recordingPaths);
  const file = await readTranscriptFile(path);
  if (recordingPaths.length <= 1) return async () => file;
  const problem = `transcript is the file ${path}, but there are ${recordingPaths.length} recordings`;
  throw new VoxsceneError("INVALID_OPTION", `${problem}. Pass a directory with a transcript named after each.`);
}

export function describeMissingTranscript(path: string, directory: string): string {
  return `${path} has no text: no transcript in ${directory} has its name, or the name is ambiguous.`;
}
