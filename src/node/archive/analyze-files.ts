/** Analyses files and directories in parallel, and continues after per-file errors. */
import { join } from "node:path";
import * as z from "zod";
import type { AnalyzeOptions, Analyzer } from "../../api/analyzer.ts";
import { trackOptions } from "../../api/input.ts";
import { formatOptions } from "../../api/separation.ts";
import { analysisOptions } from "../../engines/options.ts";
import { throwIfAborted, VoxsceneError } from "../../errors.ts";
import { createChannelConflictError } from "../../jobs/channel-results.ts";
import { createOptionError, parseOptions, pickOptions } from "../../options.ts";
import type { AnalysisResult } from "../../result/result.ts";
import type { Control } from "../../workers/progress.ts";
import { splitProgress } from "../../workers/progress.ts";
import { isDirectory, tryStat } from "../directories.ts";
import { spoolSpecialFile } from "../file-platform.ts";
import { createDirectory } from "../files.ts";
import { checkExportOptions, exportOptions } from "../results/export-options.ts";
import { transcriptOptions } from "../results/transcript-finder.ts";
import { createTranscriptStep } from "../results/transcript-step.ts";
import type { RunHooks } from "./hooks.ts";
import { findInputs, getShardIndex, type Input } from "./inputs.ts";
import { createStemChooser, type StemChoices, SUMMARY_STEM } from "./output-names.ts";
import { analyzeToFiles, type OutputRun } from "./outputs.ts";
import { getOutputMode } from "./permissions.ts";
import { createFailureRow, createResultRows, hasSummary, type SummaryRow, updateSummary } from "./summary.ts";

export const archiveOptions = z.strictObject({
  out: z.string().min(1).optional().describe("write <stem>.json for each file to this directory"),
  separate: z.boolean().default(false).describe("also write <stem>.speech.wav and <stem>.noise.wav"),
  speechOnly: z.boolean().default(false).describe("also write <stem>.speech.wav, without the noise file"),
  stems: z.boolean().default(false).describe("also write <stem>.<label>.wav for each speaker"),
  ...formatOptions.shape,
  ...exportOptions.shape,
  ...transcriptOptions.shape,
  summaryCandidates: z.boolean().default(false).describe("give each unknown label's likeliest name in summary.csv"),
  force: z.boolean().default(false).describe("analyse again what an earlier run completed"),
  shard: z.string().optional().describe("i/n: process only shard i of n, 1-based"),
  ...analysisOptions.shape,
  channel: z
    .union([z.int().min(1), z.literal("each")])
    .optional()
    .describe("analyse one 1-based channel, or each separately; by default all channels are downmixed"),
  ...trackOptions.shape,
});

/** The outcome for one file: one result, one result per channel, or an error. */
export interface FileOutcome {
  path: string;
  results: AnalysisResult[];
  /** With `out`, the path of each result. */
  resultPaths: string[];
  /** Deviations from the requested outputs, such as another name because of a conflicting file. */
  warnings: string[];
  /** True if an earlier run had completed it. */
  skipped: boolean;
  error?: VoxsceneError;
}

/** Options of `analyzeFiles`: those of the `analyze` command. */
export type ArchiveOptions = z.input<typeof archiveOptions> &
  Control & {
    /** Called when each file completes. `fileCount` is the run's total. */
    onFile?: (outcome: FileOutcome, fileCount: number) => void;
  };

/** The file counts of a run. */
export interface ArchiveSummary {
  analyzedCount: number;
  skippedCount: number;
  failedCount: number;
  /**
   * The path of the CSV that lists each file's speakers and noise classes. `null` without `out`, and for a single file
   * unless `out` already has a summary.
   */
  summaryPath: string | null;
  /** The files in the directories that were not analysed, because their extension is not an audio format's. */
  ignoredPaths: string[];
}

type Settings = z.output<typeof archiveOptions>;

export function parseArchiveOptions(options: object): Settings & { shardIndex: number; shardCount: number } {
  const settings = parseOptions(archiveOptions, options);
  const [, index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(settings.shard ?? "1/1")?.map(Number) ?? [];
  if (index < 1 || index > count)
    throw createOptionError("shard", settings.shard, "i/n with i from 1 to n, such as 2/8");
  const audioOption = (["separate", "speechOnly", "stems"] as const).find((name) => settings[name]);
  if (!settings.out && (audioOption || settings.export.length > 0)) {
    const name = audioOption ?? "export";
    throw new VoxsceneError("INVALID_OPTION", `${name} writes files, so it requires an output directory. Add --out.`);
  }
  if (!audioOption && (settings.mono || settings.outputRate)) {
    const problem = `${settings.mono ? "mono" : "outputRate"} converts separated audio, and none is requested`;
    throw new VoxsceneError("INVALID_OPTION", `${problem}. Add --separate, --speech-only or --stems.`);
  }
  if (settings.channelNames && settings.channel) throw createChannelConflictError();
  checkExportOptions(settings);
  return { ...settings, shardIndex: index, shardCount: count };
}

/** Without `choices`, no file is written. */
async function analyzeFile(
  run: OutputRun,
  { path, relativePath, error }: Input,
  choices: StemChoices | undefined,
  analysis: AnalyzeOptions,
): Promise<FileOutcome> {
  const outcome: FileOutcome = { path, results: [], resultPaths: [], warnings: [], skipped: Boolean(choices) };
  const onWarning = (message: string) => outcome.warnings.push(message);
  // The channel count is known after the first result; until then, progress assumes 2.
  const getChannelCount = () => (run.isEachChannel ? (outcome.results[0]?.input.channelCount ?? 2) : 1);
  let audioPath = path;
  try {
    if (error) throw error;
    // Each channel, and the report, read the input again.
    await using copy = await spoolSpecialFile(path, analysis.signal);
    audioPath = copy?.file ?? path;
    for (let index = 0; index < getChannelCount(); index++) {
      const options = {
        ...analysis,
        ...(run.isEachChannel && { channel: index + 1 }),
        onProgress: (progress: number) => analysis.onProgress?.((index + progress) / getChannelCount()),
      };
      if (!choices) {
        outcome.results.push(await run.analyzer.analyze(audioPath, options));
        continue;
      }
      const { result, resultPath, isSkipped } = await analyzeToFiles(run, {
        path,
        audioPath,
        choices,
        options,
        onWarning,
      });
      await run.hooks?.onResult(path, result, resultPath);
      outcome.skipped &&= isSkipped;
      outcome.results.push(result);
      outcome.resultPaths.push(resultPath);
    }
    for (const [index, result] of outcome.results.entries()) {
      const target = { path, audioPath, relativePath, resultPath: outcome.resultPaths[index], onWarning };
      outcome.results[index] = (await run.addTranscript?.(result, target)) ?? result;
    }
    return outcome;
  } catch (error) {
    if (!(error instanceof VoxsceneError) || error.code === "ABORTED" || error.code === "DISPOSED") throw error;
    error.message = error.message.replaceAll(audioPath, () => path);
    return { ...outcome, skipped: false, error };
  }
}

function toSummaryRows(
  { path, results, resultPaths, error }: FileOutcome,
  out: string,
  hasCandidates: boolean,
): SummaryRow[] {
  const rows = results.flatMap((result, index) =>
    createResultRows(path, result, resultPaths[index]!, out, hasCandidates),
  );
  return error ? [...rows, createFailureRow(path, error)] : rows;
}

/**
 * Analyses files, and the audio files in directories, concurrently. A failed file is reported and does not stop the
 * run. With `out`, the directory structure is mirrored there, and files completed by an earlier run are skipped.
 */
export async function analyzeFiles(
  analyzer: Analyzer,
  paths: readonly string[],
  { signal, onProgress, onFile, ...options }: ArchiveOptions = {},
  /** @internal */ hooks?: RunHooks,
): Promise<ArchiveSummary> {
  const { shardIndex, shardCount, ...settings } = parseArchiveOptions(options);
  const { out } = settings;
  const analysis = pickOptions(analysisOptions, options);
  // Reject an invalid option once, instead of once per file.
  analyzer.checkOptions(analysis);
  const { inputs, ignoredPaths } = await findInputs(paths);
  const relativePaths = inputs.map(({ relativePath }) => relativePath);
  const shardFiles = inputs.filter((input) => shardCount === 1 || getShardIndex(input, shardCount) === shardIndex);
  const addTranscript = await createTranscriptStep(analyzer, relativePaths, { ...settings, signal });
  const files = shardFiles.filter(({ path }) => !hooks?.isComplete(path));
  const getStemChoices = out && files.length > 0 ? createStemChooser(relativePaths, out) : undefined;
  if (out) await createDirectory(out);

  const run: OutputRun = {
    analyzer,
    hooks,
    outputs: { ...settings, exports: [...new Set(settings.export)] },
    force: settings.force,
    isEachChannel: settings.channel === "each",
    claimedStems: new Set(),
    partialFiles: new Map(),
    addTranscript,
  };
  const channel = settings.channel === "each" ? undefined : settings.channel;
  const sizes = await Promise.all(files.map(async ({ path }) => (await tryStat(path))?.size || 1));
  const controls = splitProgress({ signal, onProgress }, sizes);
  const counts = { analyzedCount: 0, skippedCount: shardFiles.length - files.length, failedCount: 0 };
  const rows: SummaryRow[][] = [];
  let summaryMode = 0o666;
  const queue = files.entries();
  async function processQueue(): Promise<void> {
    for (const [index, file] of queue) {
      throwIfAborted(signal);
      const fileOptions = { ...analysis, channel, track: settings.track, ...controls[index] };
      const outcome = await analyzeFile(run, file, getStemChoices?.(file.relativePath), fileOptions);
      counts[outcome.error ? "failedCount" : outcome.skipped ? "skippedCount" : "analyzedCount"]++;
      if (out) rows[index] = toSummaryRows(outcome, out, settings.summaryCandidates);
      if (out && outcome.results.length > 0) {
        const mode = await getOutputMode(file.path, out);
        summaryMode &= mode;
      }
      controls[index]!.onProgress?.(1);
      onFile?.(outcome, files.length);
    }
  }
  // One more consumer than threads keeps them busy during output I/O. All consumers settle before an error is rethrown.
  const consumers = Array.from({ length: analyzer.threadCount + 1 }, processQueue);
  await Promise.allSettled(consumers);
  await Promise.all(consumers);

  const summaryName = settings.shard ? `${SUMMARY_STEM}-${shardIndex}-of-${shardCount}` : SUMMARY_STEM;
  const summaryStem = out && join(out, summaryName);
  const isOneFile = paths.length === 1 && inputs.length === 1 && !(await isDirectory(paths[0]!));
  const isUpToDate = files.length === 0 && shardFiles.length > 0;
  const needsSummary = summaryStem && !isUpToDate && (!isOneFile || hasSummary(summaryStem));
  const summaryPath = needsSummary ? await updateSummary(summaryStem, rows.flat(), summaryMode, signal) : null;
  return { ...counts, summaryPath, ignoredPaths };
}
