import type { Command } from "commander";
import { type ExportFilesOptions, exportFiles } from "../node/index.ts";
import { exportFilesOptions } from "../node/results/export-files.ts";
import { addSchemaFlags } from "./flags.ts";
import { withProgress } from "./progress.ts";
import { print, printFileError, printWarning, setBatchExitStatus } from "./terminal.ts";

async function runExport(paths: string[], flags: ExportFilesOptions): Promise<void> {
  const outcomes = await withProgress("Exporting", ({ signal, onProgress }) =>
    exportFiles(paths, { ...flags, signal, onProgress }),
  );
  for (const { resultPath, paths: outputPaths, warnings, error } of outcomes) {
    for (const warning of warnings) printWarning(warning);
    if (error) printFileError(resultPath, error);
    else print(outputPaths);
  }
  const failedCount = outcomes.filter(({ error }) => error).length;
  setBatchExitStatus(outcomes.length - failedCount, failedCount);
}

export function defineCommand(command: Command): void {
  command.argument("<results...>", "the .json files of analyses, or directories of them");
  addSchemaFlags(command, exportFilesOptions).action(runExport);
}
