/**
 * Lets a stored result find its recording without revealing directory names. The relative path is stored with each
 * directory name replaced by one byte of its hash, which suffices to search for it but not to recover it.
 */
import { hash } from "node:crypto";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, parse, relative, resolve, sep } from "node:path";
import type { AnalysisResult } from "../../result/result.ts";
import { tryStat } from "../directories.ts";
import { computeFileSha256 } from "../file-platform.ts";
import { decodeName, toPrintablePath, toSystemPath } from "../paths.ts";

const NAME_HINT = /^[0-9a-f]{2}$/;

/** Salted with the recording's hash, so that one directory has unrelated hints in different results. */
function computeNameHint(name: string, salt: string): string {
  return hash("sha256", salt + name.normalize()).slice(0, 2);
}

/** Returns the `input` and `location` fields of `files`. */
export function describeLocation(resultPath: string, inputPath: string, inputSha256: string) {
  const path = relative(dirname(resultPath), dirname(inputPath));
  // `relative` returns an absolute path for another Windows drive.
  const { root } = parse(path);
  const names = path.slice(root.length).split(sep).filter(Boolean);
  const hints = names.map((name) => (name === ".." ? name : computeNameHint(name, inputSha256)));
  return { input: toPrintablePath(basename(inputPath)), location: root ? [root, ...hints] : hints };
}

async function findEntries(directories: readonly string[], isMatch: (name: string) => boolean): Promise<string[]> {
  const findIn = async (directory: string) => {
    const names = await readdir(toSystemPath(directory), "buffer").catch(() => []);
    return names.map(decodeName).flatMap((name) => (isMatch(name) ? [join(directory, name)] : []));
  };
  return (await Array.fromAsync(directories, findIn)).flat();
}

async function listCandidatePaths(resultPath: string, { files, input }: AnalysisResult): Promise<string[]> {
  // Version 0.1.0 stored the relative path itself.
  if (!files?.location) return [resolve(dirname(resultPath), files?.input ?? input.name ?? "")];
  let directories = [dirname(resultPath)];
  for (const hint of files.location) {
    directories = NAME_HINT.test(hint)
      ? await findEntries(directories, (name) => computeNameHint(name, input.sha256) === hint)
      : directories.map((directory) => resolve(directory, hint));
  }
  return findEntries(directories, (name) => toPrintablePath(name).normalize() === files.input.normalize());
}

/** Returns the path of the recording that `result` was computed from, or `undefined` if it has moved or changed. */
export async function findRecording(resultPath: string, result: AnalysisResult): Promise<string | undefined> {
  for (const path of await listCandidatePaths(resultPath, result)) {
    if ((await tryStat(path)) && (await computeFileSha256(path)) === result.input.sha256) return path;
  }
  return undefined;
}
