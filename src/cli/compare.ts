import type { Command } from "commander";
import { kindOptions } from "../api/comparison/embed.ts";
import { selectionOptions } from "../api/input.ts";
import { modelOptions } from "../api/models.ts";
import { runtimeOptions } from "../api/runtime.ts";
import { compareFiles, embedAudio, type FileComparison, type SourceKind } from "../node/index.ts";
import { pickOptions } from "../options.ts";
import { formatTime } from "../report/formatting.ts";
import { formatLikelihoodRatio } from "../report/links/rows.ts";
import { threadOptions } from "../workers/pool.ts";
import { addSchemaFlags } from "./flags.ts";
import { printIgnoredPaths } from "./ignored-paths.ts";
import { printJsonLines } from "./json-lines.ts";
import { withProgress } from "./progress.ts";
import { type ReferenceFlags, referenceOptions } from "./reference-flags.ts";
import { createAnalyzerFromFlags } from "./setup.ts";
import { alignColumns, print, printError, setBatchExitStatus } from "./terminal.ts";

interface Flags extends ReferenceFlags {
  kind?: SourceKind;
  library?: string;
  json?: boolean;
}

function formatRow(row: FileComparison): string[] {
  if (row.log10LikelihoodRatio === null) return [row.file, "", "", "–", row.reason];
  return [
    row.file,
    row.label,
    formatTime(row.seconds),
    formatLikelihoodRatio(row.log10LikelihoodRatio),
    row.conclusion,
  ];
}

async function runCompare(referencePath: string, paths: string[], flags: Flags): Promise<void> {
  using analyzer = await createAnalyzerFromFlags(flags);
  const { kind, label, range } = flags;
  const reference = await withProgress("Analysing the reference", ({ signal, onProgress }) =>
    embedAudio(analyzer, referencePath, {
      ...pickOptions(selectionOptions, flags),
      kind,
      label,
      range,
      signal,
      onProgress,
    }),
  );
  const { comparisons, ignoredPaths } = await withProgress("Comparing", ({ signal, onProgress }) =>
    compareFiles(analyzer, paths, reference.embedding, { signal, onProgress }),
  );
  printIgnoredPaths(ignoredPaths, "compared", "Pass a recording by its path to compare it whatever its extension.");
  if (flags.json) printJsonLines(comparisons);
  else {
    print(`Reference: ${referencePath}, ${reference.label}, ${formatTime(reference.seconds)}`);
    print(alignColumns([["File", "Label", "Length", "Likelihood ratio", ""], ...comparisons.map(formatRow)], [2, 3]));
  }
  const failures = comparisons
    .filter((row) => row.log10LikelihoodRatio === null)
    .filter(({ code }) => code !== "EMPTY_SOURCE");
  if (flags.json) for (const { reason } of failures) printError(reason);
  setBatchExitStatus(comparisons.length - failures.length, failures.length);
}

export function defineCommand(command: Command): void {
  command
    .argument("<reference>", "a recording of the speaker or place")
    .argument("<others...>", "audio files, or directories of them")
    .option("--library <file>", "the enrolled speakers and noises, whose names then serve as labels")
    .option("--json", "print a line of JSON for each other file");
  addSchemaFlags(
    command,
    referenceOptions,
    kindOptions,
    selectionOptions,
    modelOptions,
    runtimeOptions,
    threadOptions,
  ).action(runCompare);
}
