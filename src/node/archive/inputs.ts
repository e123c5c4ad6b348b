/** Resolves an analysis's paths to its input files, and assigns each to a shard. */
import { hash } from "node:crypto";
import { basename, dirname, normalize, resolve, sep } from "node:path";
import { VoxsceneError } from "../../errors.ts";
import { findAudioFiles, isDirectory } from "../directories.ts";
import { restoreLossyPath, toPrintablePath } from "../paths.ts";
import { foldPath, RESERVED_SUFFIXES, stripSuffix } from "./output-names.ts";
import { findAudioSuffix } from "./speaker-files.ts";
import { findListingResult, hasRecordedSize } from "./stored-result.ts";

export interface Input {
  path: string;
  /** Its path relative to the output directory, including the extension. */
  relativePath: string;
  /** A path that is the same whichever other files exist. */
  shardKey: string;
  /** Set if `path` is a directory that cannot be listed. */
  error?: VoxsceneError | undefined;
}

/** Returns a function that makes paths relative to the deepest common ancestor of `directories`. */
function createRelativizer(directories: readonly string[]): (path: string) => string {
  const [first = [], ...rest] = directories.map((directory) => resolve(directory).split(sep));
  const mismatchIndex = first.findIndex((part, index) => rest.some((parts) => parts[index] !== part));
  const depth = mismatchIndex < 0 ? first.filter((part, index) => part || index === 0).length : mismatchIndex;
  return (path) =>
    toPrintablePath(resolve(path))
      .replace(/^(\w):/, "$1")
      .split(sep)
      .slice(depth)
      .join(sep);
}

/** If `path` is a separated file that an earlier run wrote, returns the name of its recording. */
async function findSeparatedRecordingName(path: string): Promise<string | undefined> {
  const suffix = findAudioSuffix(path);
  const result = suffix && (await findListingResult(path, [suffix]));
  return result && (await hasRecordedSize(result, path)) ? basename(result.files.input) : undefined;
}

async function searchDirectories(directories: readonly string[], onIgnored: (path: string) => void): Promise<Input[]> {
  const inputs: Input[] = [];
  const toRelativePath = createRelativizer(directories);
  function addInput(path: string, error?: VoxsceneError): void {
    const relativePath = toRelativePath(path);
    inputs.push({ path, relativePath, shardKey: relativePath, error });
  }
  for (const directory of directories) {
    for (const path of await findAudioFiles(directory, { onIgnored, onUnreadable: addInput })) {
      if (!(await findSeparatedRecordingName(path))) addInput(path);
    }
  }
  return inputs;
}

async function resolveListedFiles(files: readonly string[]): Promise<Input[]> {
  const inputs: Input[] = [];
  const names = new Set(files.map((path) => toPrintablePath(basename(path))));
  for (const homonyms of Map.groupBy(files, (path) => foldPath(basename(path))).values()) {
    const toRelativePath = createRelativizer(homonyms.map((path) => dirname(path)));
    for (const path of homonyms) {
      // A glob such as *.wav also matches the outputs of an earlier run.
      if (names.has((await findSeparatedRecordingName(path)) ?? "")) continue;
      inputs.push({ path, relativePath: toRelativePath(path), shardKey: normalize(path) });
    }
  }
  return inputs;
}

/**
 * Directories keep their structure. Individually listed files keep theirs only to disambiguate equal base names.
 * `ignoredPaths` are the other visible files in the directories, except those named like outputs.
 */
export async function findInputs(paths: readonly string[]): Promise<{ inputs: Input[]; ignoredPaths: string[] }> {
  const directories: string[] = [];
  const files: string[] = [];
  for (const path of (await Array.fromAsync(new Set(paths), restoreLossyPath)).flat()) {
    ((await isDirectory(path)) ? directories : files).push(path);
  }
  const otherPaths = new Set<string>();
  const directoryInputs = await searchDirectories(directories, (path) => otherPaths.add(path));
  const inputs = new Map<string, Input>();
  for (const input of [...directoryInputs, ...(await resolveListedFiles(files))])
    inputs.getOrInsert(resolve(input.path), input);
  if (inputs.size === 0) {
    const remedy = "Pass a directory of recordings, or a recording itself, which may have any extension.";
    throw new VoxsceneError("NO_AUDIO", `${paths.join(", ")} contains no audio file. ${remedy}`);
  }
  const isIgnored = (path: string) => !inputs.has(resolve(path)) && stripSuffix(path, RESERVED_SUFFIXES) === undefined;
  return { inputs: [...inputs.values()], ignoredPaths: [...otherPaths].filter(isIgnored) };
}

/** Returns the 1-based shard of `input`. It depends on no other file, so shards agree while files are being added. */
export function getShardIndex({ shardKey }: Pick<Input, "shardKey">, shardCount: number): number {
  return (hash("sha256", shardKey.replaceAll(sep, "/").normalize(), "buffer").readUInt32BE() % shardCount) + 1;
}
