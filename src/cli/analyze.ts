import type { Command } from "commander";
import { modelOptions } from "../api/models.ts";
import { runtimeOptions } from "../api/runtime.ts";
import { learningOptions } from "../engines/options.ts";
import {
  type ArchiveSummary,
  archiveOptions,
  type FileOutcome,
  parseArchiveOptions,
} from "../node/archive/analyze-files.ts";
import { analyzeFiles } from "../node/index.ts";
import { pickOptions } from "../options.ts";
import { formatCount } from "../report/formatting.ts";
import { describeInputFaults } from "../report/summary.ts";
import { threadOptions } from "../workers/pool.ts";
import { addSchemaFlags } from "./flags.ts";
import { printIgnoredPaths } from "./ignored-paths.ts";
import { withProgress } from "./progress.ts";
import { createAnalyzerFromFlags } from "./setup.ts";
import { print, printError, printFileError, printWarning, setBatchExitStatus } from "./terminal.ts";
import { formatHeadline, formatTimeline } from "./timeline.ts";

interface Flags {
  library?: string;
  out?: string;
  json?: boolean;
  track?: number;
}

function printOutcome({ path, results, warnings, skipped, error }: FileOutcome, fileCount: number, flags: Flags): void {
  for (const result of results) {
    if (flags.json) process.stdout.write(`${JSON.stringify(result)}\n`);
    else if (flags.out && fileCount > 1) print(formatHeadline(path, result) + (skipped ? " · already done" : ""));
    else print(formatTimeline(path, result));
    for (const fault of describeInputFaults(result.input, path)) printWarning(fault);
    const { track, trackCount } = result.input;
    if (track && !flags.track)
      printWarning(
        `${path} has ${trackCount} audio tracks, and its default, track ${track}, was analysed. Select another with --track.`,
      );
  }
  for (const warning of warnings) printWarning(warning);
  if (error) printFileError(path, error);
}

function printSummary({ analyzedCount, skippedCount, failedCount, summaryPath }: ArchiveSummary): void {
  const fileCount = analyzedCount + skippedCount + failedCount;
  if (fileCount === 1 && !summaryPath && skippedCount === 0) return;
  const counts = `${formatCount(fileCount, "file")}: ${analyzedCount} analysed, ${skippedCount} already done, ${failedCount} failed.`;
  printError(summaryPath ? `${counts} The summary is in ${summaryPath}.` : counts);
}

async function runAnalyze(paths: string[], flags: Flags): Promise<void> {
  const options = pickOptions(archiveOptions, flags);
  // Validate first, since loading a library may be slow.
  parseArchiveOptions(options);
  using analyzer = await createAnalyzerFromFlags(flags);
  const summary = await withProgress("Analysing", ({ suspendBar, ...control }) =>
    analyzeFiles(analyzer, paths, {
      ...options,
      ...control,
      onFile: (outcome, fileCount) => suspendBar(() => printOutcome(outcome, fileCount, flags)),
    }),
  );
  printIgnoredPaths(
    summary.ignoredPaths,
    "analysed",
    "Pass a recording by its path to analyse it whatever its extension.",
  );
  printSummary(summary);
  setBatchExitStatus(summary.analyzedCount + summary.skippedCount, summary.failedCount);
}

export function defineCommand(command: Command): void {
  command
    .argument("<paths...>", "audio files, or directories of them")
    .option("--library <file>", "the enrolled speakers and noises to identify; without it, all are unknown")
    .option("--json", "print each result as a line of JSON, instead of the timeline");
  addSchemaFlags(command, archiveOptions, learningOptions, modelOptions, runtimeOptions, threadOptions).action(
    runAnalyze,
  );
}
