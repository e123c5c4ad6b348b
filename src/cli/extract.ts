import type { Command } from "commander";
import { sumBy } from "../compute/lists.ts";
import { type ExtractFilesOptions, extractFiles } from "../node/index.ts";
import { extractFilesOptions } from "../node/results/extract-files.ts";
import { formatCount, formatTime } from "../report/formatting.ts";
import { getDuration } from "../result/ranges.ts";
import { addSchemaFlags } from "./flags.ts";
import { withProgress } from "./progress.ts";
import { print, printWarning } from "./terminal.ts";

async function runExtract(paths: string[], flags: ExtractFilesOptions): Promise<void> {
  const { clips, tablePath } = await withProgress("Extracting", ({ signal, onProgress }) =>
    extractFiles(paths, { ...flags, signal, onProgress }),
  );
  const recordingCount = new Set(clips.map(({ sourceIndex }) => sourceIndex)).size;
  const counts = `${formatCount(clips.length, "clip")} from ${formatCount(recordingCount, "recording")}`;
  print(`${flags.label}: ${counts}, ${formatTime(sumBy(clips, getDuration))} in all. The table is in ${tablePath}.`);
  const overlapCount = clips.filter(({ overlapSeconds }) => overlapSeconds > 0).length;
  if (overlapCount > 0)
    printWarning(`Another voice also speaks in ${formatCount(overlapCount, "clip")}; see the column overlap_seconds.`);
}

export function defineCommand(command: Command): void {
  command.argument("<results...>", "the .json files of analyses, or directories of them");
  addSchemaFlags(command, extractFilesOptions).action(runExtract);
}
