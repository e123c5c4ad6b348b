import { access } from "node:fs/promises";
import { Argument, type Command } from "commander";
import { setupOptions } from "../api/learning.ts";
import { modelOptions } from "../api/models.ts";
import { rethrowReadError } from "../node/files.ts";
import { checkLibrary, enroll, type Library, readLibrary, type SourceKind, updateLibrary } from "../node/index.ts";
import { pickOptions } from "../options.ts";
import { formatCount } from "../report/formatting.ts";
import type { Control } from "../workers/progress.ts";
import { addSchemaFlags } from "./flags.ts";
import { withProgress } from "./progress.ts";
import { alignColumns, print } from "./terminal.ts";

interface Flags {
  library: string;
  json?: boolean;
}

export function createKindArgument(): Argument {
  return new Argument("<kind>", "the kind of source").choices(["speaker", "noise"]);
}

async function runList({ library, json }: Flags): Promise<void> {
  const { sources } = await readLibrary(library);
  const rows = sources.map(({ kind, name, seconds }) => [kind, name, `${seconds.toFixed(1)} s`]);
  if (json) print(JSON.stringify(sources));
  else print(rows.length > 0 ? alignColumns(rows, [2]) : `${library} is empty.`);
}

async function editLibraryFile(
  path: string,
  edit: (library: Library, control: Control) => Library | Promise<Library>,
): Promise<void> {
  // Throws if the file is missing; `updateLibrary` would create it.
  await access(path).catch(rethrowReadError(path));
  await withProgress("Updating the library", ({ signal, onProgress }) =>
    updateLibrary(path, (library) => edit(library, { signal, onProgress }), { signal }),
  );
}

async function runRename(kind: SourceKind, name: string, newName: string, flags: Flags): Promise<void> {
  await editLibraryFile(flags.library, (library) => library.rename(kind, name, newName));
  print(`The ${kind} "${name}" is now "${newName}".`);
}

async function runRemove(kind: SourceKind, name: string, flags: Flags): Promise<void> {
  await editLibraryFile(flags.library, (library) => library.remove(kind, name));
  print(`The ${kind} "${name}" and its audio are removed.`);
}

async function runRelearn(flags: Flags): Promise<void> {
  await editLibraryFile(flags.library, (library, control) =>
    enroll(library, [], { ...pickOptions(setupOptions, flags), ...control }),
  );
  print(`${flags.library} is up to date.`);
}

async function runCheck(flags: Flags): Promise<void> {
  const library = await readLibrary(flags.library);
  const warnings = await withProgress("Checking", ({ signal, onProgress }) =>
    checkLibrary(library, { ...pickOptions(modelOptions, flags), signal, onProgress }),
  );
  const summary = `${flags.library} is intact: ${formatCount(library.sources.length, "source")}, ${formatCount(warnings.length, "warning")}.`;
  print(flags.json ? JSON.stringify(warnings) : [...warnings.map(({ message }) => message), summary]);
}

export function defineCommand(command: Command): void {
  const addSubcommand = (name: string, summary: string) =>
    command.command(name).description(summary).requiredOption("--library <file>", "the library");
  const addEdit = (name: string, summary: string) =>
    addSubcommand(name, summary).addArgument(createKindArgument()).argument("<name>", "the source");
  addSubcommand("list", "list the sources and their audio durations").option("--json", "print JSON").action(runList);
  addEdit("rename", "rename a source").argument("<new-name>", "its new name").action(runRename);
  addEdit("remove", "remove a source and its audio").action(runRemove);
  addSchemaFlags(
    addSubcommand("relearn", "store what this version, or the other engine, learns from the audio"),
    setupOptions,
  ).action(runRelearn);
  addSchemaFlags(addSubcommand("check", "check for corruption, too little audio, and confusable sources"), modelOptions)
    .option("--json", "print JSON")
    .action(runCheck);
}
