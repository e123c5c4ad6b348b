/** The names of the files that `stems` writes, one per speaker: `<stem>.<label>.wav`. */
import { lstat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { TRACKS } from "../../api/separation.ts";
import type { AudioContainer } from "../../audio/encode.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { MAX_NAME_BYTES, shortenName } from "../paths.ts";
import { foldPath, SIDECAR_SUFFIXES } from "./output-names.ts";

const MAX_LABEL_BYTES = 64;
const SPEAKER_SUFFIX = /\.[^.]+\.(wav|flac)$/;

/** Returns the suffix of `path`, if it has the form of a speaker's or a separated file's. */
export function findAudioSuffix(path: string): string | undefined {
  return SPEAKER_SUFFIX.exec(basename(path))?.[0];
}

/** Returns the paths of the speakers' files that the result at `stem` lists. */
export function listSpeakerPaths(stem: string, { files }: AnalysisResult): string[] {
  const otherNames = SIDECAR_SUFFIXES.map((suffix) => basename(stem) + suffix);
  return Object.keys(files?.outputs ?? {})
    .filter((name) => name === basename(name) && findAudioSuffix(name) && !otherNames.includes(name))
    .map((name) => join(dirname(stem), name));
}

/** Returns the number of files that `stems` writes for `result`. */
export function countSpeakerFiles({ input, speakers }: AnalysisResult): number {
  return (input.channelNames ?? speakers).length;
}

/**
 * Returns a function that chooses the path of each label's file. The label's part of the name has no separator or dot,
 * so it cannot leave the directory or match another stem's file. It gets a number if the name is reserved, another
 * label's, or that of an existing file that is not in `replaceablePaths`.
 */
export function createSpeakerNamer(stem: string, format: AudioContainer, replaceablePaths: readonly string[]) {
  const usedParts = new Set<string>(TRACKS);
  return async (label: string): Promise<string> => {
    const safeLabel = shortenName(label.normalize().replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "_"), MAX_LABEL_BYTES);
    for (let number = 1; ; number++) {
      const part = number === 1 ? safeLabel : `${safeLabel}-${number}`;
      if (usedParts.has(foldPath(part))) continue;
      usedParts.add(foldPath(part));
      const suffix = `.${part}.${format}`;
      const path = join(
        dirname(stem),
        shortenName(basename(stem), MAX_NAME_BYTES - Buffer.byteLength(suffix)) + suffix,
      );
      if (replaceablePaths.includes(path) || !(await lstat(path).catch(() => undefined))) return path;
    }
  };
}
