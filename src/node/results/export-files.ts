/** Exports stored results without analysing again, and continues after per-file errors. */
import { dirname, join } from "node:path";
import * as z from "zod";
import { type Analyzer, createAnalyzer } from "../../api/analyzer.ts";
import { throwIfAborted, VoxsceneError } from "../../errors.ts";
import { parseOptions } from "../../options.ts";
import type { AnalysisResult } from "../../result/result.ts";
import type { Control } from "../../workers/progress.ts";
import { readResultFile } from "../archive/stored-result.ts";
import { checkExportOptions, exportOptions } from "./export-options.ts";
import { ExportWriter } from "./export-writer.ts";
import { findResults, type ResultFile, stripExtension } from "./find-results.ts";
import { RecordingFinder, recordingOptions } from "./recording-finder.ts";
import { createTranscriptFinder, describeMissingTranscript, transcriptOptions } from "./transcript-finder.ts";

export const exportFilesOptions = z.strictObject({
  ...exportOptions.shape,
  export: exportOptions.shape.export.unwrap().min(1).describe("the formats to write"),
  out: z.string().min(1).optional().describe("write to this directory; by default beside each result"),
  omitWaveform: z
    .boolean()
    .default(false)
    .describe("leave out the report's waveform and spectrogram, which need the recording"),
  ...transcriptOptions.shape,
  ...recordingOptions.shape,
});

/** The outcome for one result: the files that were written, or an error. */
export interface ExportOutcome {
  resultPath: string;
  paths: string[];
  warnings: string[];
  error?: VoxsceneError;
}

/** Options of `exportFiles`: those of the `export` command. */
export type ExportFilesOptions = z.input<typeof exportFilesOptions> & Control;

/** The path of a result's recording, if the recordings had the results' directory structure. */
function getRecordingPath({ relativeStem }: ResultFile, { input }: AnalysisResult): string {
  return input.name ? join(dirname(relativeStem), input.name) : relativeStem;
}

/** Reads one result at a time, so that memory does not grow with their number. An unreadable one is reported later. */
async function listRecordingPaths(files: readonly ResultFile[]): Promise<string[]> {
  const pathsByRecording = new Map<string, string>();
  for (const file of files) {
    const { result } = (await readResultFile(file.path).catch(() => undefined)) ?? {};
    const path = result && getRecordingPath(file, result);
    if (path) pathsByRecording.set(result.input.sha256 + path, path);
  }
  return [...pathsByRecording.values()];
}

/**
 * Writes exports of result files, and of the results in directories. It replaces only files that voxscene wrote for the
 * same recording and that are unchanged. A failed result has an `error`, and does not stop the run.
 */
export async function exportFiles(
  paths: readonly string[],
  { signal, onProgress, ...options }: ExportFilesOptions,
): Promise<ExportOutcome[]> {
  const { out, transcript, recordings, ...settings } = parseOptions(exportFilesOptions, options);
  checkExportOptions(settings);
  const files = await findResults(paths);
  const findTranscript = transcript
    ? await createTranscriptFinder(transcript, await listRecordingPaths(files))
    : undefined;
  const recordingFinder = new RecordingFinder(recordings, signal);
  using cleanup = new DisposableStack();
  let analyzer: Analyzer | undefined;
  const getAnalyzer = async () => (analyzer ??= cleanup.use(await createAnalyzer({ models: "builtin", threads: 1 })));
  const writer = new ExportWriter({ ...settings, signal }, getAnalyzer);

  async function exportFile(file: ResultFile, onWarning: (message: string) => void): Promise<string[]> {
    const resultPath = file.path;
    const { result } = await readResultFile(resultPath);
    const transcriptFile = await findTranscript?.(getRecordingPath(file, result), result.input.channel);
    if (transcript && !transcriptFile) onWarning(describeMissingTranscript(resultPath, transcript));
    const stem = out ? join(out, file.relativeStem) : stripExtension(resultPath);
    const findRecording = () => recordingFinder.find(resultPath, result);
    return (await writer.write({ resultPath, result, stem, transcriptFile, findRecording, onWarning })).paths;
  }

  const outcomes: ExportOutcome[] = [];
  for (const file of files) {
    throwIfAborted(signal);
    const outcome: ExportOutcome = { resultPath: file.path, paths: [], warnings: [] };
    try {
      outcome.paths = await exportFile(file, (message) => outcome.warnings.push(message));
    } catch (error) {
      if (!(error instanceof VoxsceneError) || error.code === "ABORTED") throw error;
      outcome.error = error;
    }
    outcomes.push(outcome);
    onProgress?.(outcomes.length / files.length);
  }
  return outcomes;
}
