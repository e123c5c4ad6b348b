import { resolve } from "node:path";
import type { Command } from "commander";
import { enrollOptions } from "../api/enroll.ts";
import { enroll, enrolmentsInFolder, Library, type LibraryWarning } from "../node/index.ts";
import { replaceLibrary } from "../node/library-file.ts";
import { learnWithoutLoss } from "../node/train-guard.ts";
import { pickOptions } from "../options.ts";
import { formatCount } from "../report/formatting.ts";
import { addSchemaFlags } from "./flags.ts";
import { printIgnoredPaths } from "./ignored-paths.ts";
import { withProgress } from "./progress.ts";
import { print, printWarning } from "./terminal.ts";

/** The maximum number of printed warnings among those that `library check` repeats. */
const MAX_REPEATABLE_WARNINGS = 3;

function printWarnings(warnings: readonly LibraryWarning[]): void {
  const { repeatable = [], other = [] } = Object.groupBy(warnings, ({ code }) =>
    code === "LITTLE_AUDIO" || code === "SOUND_ALIKE" ? "repeatable" : "other",
  );
  for (const { message } of [...other, ...repeatable.slice(0, MAX_REPEATABLE_WARNINGS)]) printWarning(message);
  if (repeatable.length > MAX_REPEATABLE_WARNINGS) printWarning('"voxscene library check" lists more warnings.');
}

async function runTrain(directory: string, flags: { out: string; force?: boolean }): Promise<void> {
  const ignoredPaths: string[] = [];
  const enrolments = await enrolmentsInFolder(directory, { onIgnored: (path) => ignoredPaths.push(path) });
  // The library and its lock are often in the training directory.
  const isLibrary = (path: string) => resolve(path).startsWith(resolve(flags.out));
  printIgnoredPaths(
    ignoredPaths.filter((path) => !isLibrary(path)),
    "enrolled",
    "Recordings must be in speakers/<name>/ or noises/<name>/, with an audio format's extension.",
  );
  const warnings: LibraryWarning[] = [];
  const onWarning = (warning: LibraryWarning) => warnings.push(warning);
  const library = await withProgress("Learning", ({ signal, onProgress }) => {
    const options = { ...pickOptions(enrollOptions, flags), signal, onProgress, onWarning };
    const learnLibrary = () => enroll(Library.empty(), enrolments, options);
    return replaceLibrary(
      flags.out,
      flags.force ? learnLibrary : () => learnWithoutLoss(flags.out, enrolments, learnLibrary, signal),
      signal,
    );
  });
  const counts = ["speaker", "noise"].map((kind) =>
    formatCount(library.sources.filter((source) => source.kind === kind).length, kind),
  );
  print(`${flags.out} contains ${counts.join(" and ")}.`);
  printWarnings(warnings);
}

export function defineCommand(command: Command): void {
  command
    .argument("<directory>", "contains speakers/<name>/ and noises/<name>/, each with about 30 s of audio")
    .option("--out <file>", "the library to write", "library.npz")
    .option("--force", "overwrite the file even if it has audio that the directory does not");
  addSchemaFlags(command, enrollOptions).action(runTrain);
}
