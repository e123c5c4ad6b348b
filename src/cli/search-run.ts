/** What `find` and `link` have in common: their flags, and how they report on the files that they analyse. */
import type { Command } from "commander";
import { modelOptions } from "../api/models.ts";
import { runtimeOptions } from "../api/runtime.ts";
import type { ArchiveSummary, FileOutcome } from "../node/index.ts";
import { checkIndexOptions, type IndexOptions, indexOptions } from "../node/search/indexer.ts";
import { pickOptions } from "../options.ts";
import { formatCount } from "../report/formatting.ts";
import { describeInputFaults } from "../report/summary.ts";
import { threadOptions } from "../workers/pool.ts";
import { addSchemaFlags } from "./flags.ts";
import { printIgnoredPaths } from "./ignored-paths.ts";
import { withProgress } from "./progress.ts";
import { printError, printFileError, printWarning, setBatchExitStatus } from "./terminal.ts";

export function addIndexFlags(command: Command): Command {
  command
    .argument("<paths...>", "audio files, or directories of them")
    .option("--library <file>", "the enrolled speakers and noises to identify");
  return addSchemaFlags(command, indexOptions, modelOptions, runtimeOptions, threadOptions);
}

/** Call it before loading a library, which may be slow. */
export function parseIndexFlags(flags: object): IndexOptions {
  return checkIndexOptions(pickOptions(indexOptions, flags));
}

function printProblems({ path, results, warnings, skipped, error }: FileOutcome): void {
  const faults = skipped ? [] : results.flatMap(({ input }) => describeInputFaults(input, path));
  for (const warning of [...faults, ...warnings]) printWarning(warning);
  if (error) printFileError(path, error);
}

/** Runs `action` with a progress bar, prints its problems and counts on standard error, and sets the exit status. */
export async function runIndexing<Output extends ArchiveSummary>(
  options: IndexOptions,
  action: (options: IndexOptions) => Promise<Output>,
): Promise<Output> {
  const output = await withProgress("Analysing", ({ suspendBar, ...control }) =>
    action({
      ...options,
      ...control,
      onFile: (outcome) => suspendBar(() => printProblems(outcome)),
      onWarning: (message) => suspendBar(() => printWarning(message)),
    }),
  );
  const { analyzedCount, skippedCount, failedCount, ignoredPaths } = output;
  printIgnoredPaths(ignoredPaths, "analysed", "Pass a recording by its path to analyse it whatever its extension.");
  const fileCount = formatCount(analyzedCount + skippedCount + failedCount, "file");
  printError(`${fileCount}: ${analyzedCount} analysed, ${skippedCount} already done, ${failedCount} failed.`);
  setBatchExitStatus(analyzedCount + skippedCount, failedCount);
  return output;
}
