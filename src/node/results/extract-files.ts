/** Writes one speaker's turns in stored results to a directory as clips, with a table of their origins. */
import { readdir } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import * as z from "zod";
import { type Clip, clipOptions, getClipStem, planClips } from "../../api/clip-plan.ts";
import { type ClipSource, extractClips } from "../../api/extract.ts";
import { modelOptions } from "../../api/models.ts";
import { throwIfAborted } from "../../errors.ts";
import { parseOptions } from "../../options.ts";
import { exportClips } from "../../report/clip-table.ts";
import type { Control } from "../../workers/progress.ts";
import { getOutputMode } from "../archive/permissions.ts";
import { PendingFile, removePartialFiles } from "../atomic-write.ts";
import { createDirectory } from "../files.ts";
import { OutputLedger } from "../output-ledger.ts";
import { findResults } from "./find-results.ts";
import { findSeparatedTrack, RecordingFinder, recordingOptions } from "./recording-finder.ts";
import { selectSpeaker } from "./speaker-selection.ts";
import { SpeechSeparator } from "./speech-separator.ts";

export const extractFilesOptions = clipOptions.extend({
  out: z.string().min(1).describe("write the clips and their table to this directory"),
  clean: z.boolean().default(false).describe("cut the separated speech instead of the original audio"),
  ...recordingOptions.shape,
  ...modelOptions.shape,
});

/** Options of `extractFiles`: those of the `extract` command. */
export type ExtractFilesOptions = z.input<typeof extractFilesOptions> & Control;

/** Returns the unchanged files that an earlier run wrote for `owner`. After a correction, some are another speaker's. */
async function listPreviousOutputs(ledger: OutputLedger, out: string, stem: string, owner: string): Promise<string[]> {
  const paths: string[] = [];
  for (const name of await readdir(out)) {
    if (name.normalize().startsWith(`${stem}.`) && (await ledger.isOwned(join(out, name), owner)))
      paths.push(join(out, name));
  }
  return paths;
}

/**
 * Writes the turns of `label` in result files, and in the results in directories, to `out`: all files or none. It replaces
 * only the unchanged files of an earlier call with the same `paths` and `label`.
 */
export async function extractFiles(
  paths: readonly string[],
  { signal, onProgress, ...options }: ExtractFilesOptions,
): Promise<{ clips: Clip[]; tablePath: string }> {
  const { out, clean, recordings, models, ...settings } = parseOptions(extractFilesOptions, options);
  const selections = await selectSpeaker(await findResults(paths), settings.label, signal);
  const origins = selections.map((selection) => ({ ...selection, isSeparated: clean }));
  const plan = planClips(origins, settings);
  const stem = getClipStem(settings.label, { isSeparated: clean, join: settings.join });
  const tablePath = join(out, `${stem}.csv`);
  const outputPaths = [...new Set(plan.clips.map(({ fileName }) => join(out, fileName))), tablePath];
  const owner = JSON.stringify([stem, settings.label, ...paths.map((path) => resolve(path)).sort()]);
  const ledger = await OutputLedger.open(out);
  await ledger.checkWritable(outputPaths, owner);

  await using cleanup = new AsyncDisposableStack();
  const separator = cleanup.use(new SpeechSeparator({ models, signal }));
  const recordingFinder = new RecordingFinder(recordings, signal);
  const sources: ClipSource[] = [];
  const inputPaths: string[] = [];
  for (const origin of origins) {
    throwIfAborted(signal);
    const { path: resultPath, result } = origin;
    const storedPath = clean ? await findSeparatedTrack(resultPath, result, "speech", signal) : undefined;
    const speechPath = storedPath && !result.files?.conversions?.[basename(storedPath)] ? storedPath : undefined;
    const path = speechPath ?? (await recordingFinder.find(resultPath, result));
    sources.push({ ...origin, audio: clean && !speechPath ? () => separator.separate(path, result) : path });
    inputPaths.push(resultPath, path);
  }
  await createDirectory(out);
  await removePartialFiles(outputPaths);
  let mode = 0o666;
  for (const path of inputPaths) mode &= await getOutputMode(path, out);

  const files: PendingFile[] = [];
  function createFile(path: string): PendingFile {
    files.push(cleanup.use(new PendingFile(path, mode)));
    return files.at(-1)!;
  }
  function createOutput(fileName: string): WritableStream<Uint8Array> {
    const file = createFile(join(out, fileName));
    return file.toStream(() => file.close());
  }
  const clips = await extractClips(sources, { ...settings, createOutput, signal, onProgress });
  await createFile(tablePath).write(exportClips(clips));
  await ledger.commit(files, owner, await listPreviousOutputs(ledger, out, stem, owner));
  return { clips, tablePath };
}
