/** Compares the main speaker or noise class of each file with a reference, and continues after per-file errors. */
import type { Analyzer } from "../../api/analyzer.ts";
import { type Comparison, compareEmbeddings } from "../../api/comparison/compare.ts";
import { embedAudio } from "../../api/comparison/embed.ts";
import type { Embedding } from "../../engines/default/comparison/embeddings.ts";
import { type ErrorCode, VoxsceneError } from "../../errors.ts";
import { type Control, splitProgress } from "../../workers/progress.ts";
import { expandAudioPath } from "../directories.ts";
import { toPrintablePath } from "../paths.ts";

/** `code` is `EMPTY_SOURCE` for a file with too little speech. */
export type FileComparison = { file: string } & (
  | (Comparison & { label: string; seconds: number })
  | { log10LikelihoodRatio: null; reason: string; code: ErrorCode }
);

async function compareFile(
  analyzer: Analyzer,
  path: string,
  reference: Embedding,
  control: Control,
): Promise<FileComparison> {
  const file = toPrintablePath(path);
  try {
    const { label, seconds, embedding } = await embedAudio(analyzer, path, { ...control, kind: reference.kind });
    return { file, ...compareEmbeddings(reference, embedding), label, seconds };
  } catch (error) {
    if (!(error instanceof VoxsceneError) || error.code === "ABORTED" || error.code === "DISPOSED") throw error;
    return { file, log10LikelihoodRatio: null, reason: toPrintablePath(error.message), code: error.code };
  } finally {
    control.onProgress?.(1);
  }
}

/**
 * Returns a comparison for each file at `paths`, in order. It stores nothing.
 * @throws `NO_AUDIO` if `paths` has no audio file.
 */
export async function compareFiles(
  analyzer: Analyzer,
  paths: readonly string[],
  reference: Embedding,
  control: Control = {},
): Promise<{ comparisons: FileComparison[]; ignoredPaths: string[] }> {
  const ignoredPaths: string[] = [];
  const onIgnored = (path: string) => ignoredPaths.push(path);
  const files = (await Array.fromAsync(paths, (path) => expandAudioPath(path, { onIgnored }))).flat();
  if (files.length === 0)
    throw new VoxsceneError("NO_AUDIO", `${paths.join(", ")} contains no audio file. Pass a recording.`);
  const controls = splitProgress(
    control,
    files.map(() => 1),
  );
  const comparisons: FileComparison[] = [];
  const queue = files.entries();
  async function processQueue(): Promise<void> {
    for (const [index, path] of queue)
      comparisons[index] = await compareFile(analyzer, path, reference, controls[index]!);
  }
  await Promise.all(Array.from({ length: analyzer.threadCount + 1 }, processQueue));
  return { comparisons, ignoredPaths };
}
