import { type Command, Option } from "commander";
import { enrollOptions } from "../api/enroll.ts";
import { selectionOptions } from "../api/input.ts";
import { VoxsceneError } from "../errors.ts";
import { expandAudioPath } from "../node/directories.ts";
import {
  type Excerpt,
  enroll,
  type LibraryWarning,
  type SourceKind,
  type TimeRange,
  updateLibrary,
} from "../node/index.ts";
import { pickOptions } from "../options.ts";
import { addSchemaFlags } from "./flags.ts";
import { printIgnoredPaths } from "./ignored-paths.ts";
import { isResultPath, readLabelExcerpts, readResultExcerpt } from "./label-excerpts.ts";
import { createKindArgument } from "./library.ts";
import { withProgress } from "./progress.ts";
import { print, printWarning } from "./terminal.ts";
import { parseRange } from "./time-range.ts";

interface Flags {
  library: string;
  range?: TimeRange[];
  labels?: string;
  label?: string;
  recording?: string;
  channel?: number;
  track?: number;
}

function addRange(text: string, ranges: TimeRange[] = []): TimeRange[] {
  return [...ranges, parseRange(text)];
}

async function resolveExcerpts(paths: string[], kind: SourceKind, name: string, flags: Flags): Promise<Excerpt[]> {
  const { labels, label = name, recording, channel, range } = flags;
  if (!labels && (flags.label || recording)) {
    const problem = `${recording ? "--recording" : "--label"} selects spans from a label file, so it requires --labels`;
    throw new VoxsceneError("INVALID_OPTION", `${problem}. Add --labels.`);
  }
  const ignoredPaths: string[] = [];
  const onIgnored = (path: string) => ignoredPaths.push(path);
  const files = (await Array.fromAsync(paths, (path) => expandAudioPath(path, { onIgnored }))).flat();
  printIgnoredPaths(ignoredPaths, "enrolled", "Pass a recording by its path to enrol it whatever its extension.");
  const query = { kind, label, audioName: recording, channel };
  if (labels && isResultPath(labels)) return [await readResultExcerpt(labels, files, query)];
  if (files.length === 0) {
    const message = `paths contains no audio file for "${name}". Pass a recording, or a directory of recordings.`;
    throw new VoxsceneError("EMPTY_SOURCE", message);
  }
  if (labels) return readLabelExcerpts(labels, files, query);
  if (files.length > 1 && range) {
    const message = `--range applies to one recording, but paths contains ${files.length}. Enrol one at a time.`;
    throw new VoxsceneError("INVALID_OPTION", message);
  }
  return files.map((audio) => ({ audio, channel, ranges: range }));
}

async function runEnroll(kind: SourceKind, name: string, paths: string[], flags: Flags): Promise<void> {
  const excerpts = await resolveExcerpts(paths, kind, name, flags);
  const recordings = excerpts.map((excerpt) => ({ ...excerpt, track: flags.track ?? excerpt.track }));
  const enrolments = [{ kind, name, recordings }];
  const warnings: LibraryWarning[] = [];
  const onWarning = (warning: LibraryWarning) => warnings.push(warning);
  const library = await withProgress("Learning", ({ signal, onProgress }) => {
    const options = { ...pickOptions(enrollOptions, flags), signal, onProgress, onWarning };
    return updateLibrary(flags.library, (current) => enroll(current, enrolments, options), { signal });
  });
  const source = library.find(kind, name)!;
  const { seconds } = library.sources.find((summary) => summary.kind === kind && summary.name === source.name)!;
  print(`${flags.library} contains ${seconds.toFixed(1)} s of the ${kind} "${source.name}".`);
  for (const { message } of warnings) printWarning(message);
}

export function defineCommand(command: Command): void {
  const range = new Option(
    "--range <start-end>",
    "use only this time range, such as 12.5-40 or 1:05-1:30; may be repeated",
  );
  command
    .addArgument(createKindArgument())
    .argument("<name>", "the source's name")
    .argument("[paths...]", "audio files, or directories of them")
    .requiredOption("--library <file>", "the library to update or create")
    .addOption(range.argParser(addRange).conflicts("labels"))
    .option(
      "--labels <file>",
      "use only the spans of an RTTM, Audacity, TextGrid or WebVTT file, or of a result's .json",
    )
    .option("--label <text>", "the label of those spans, such as voice-2 (default: the name)")
    .option("--recording <id>", "the recording's ID in an RTTM file (default: the audio file's name)");
  addSchemaFlags(command, selectionOptions, enrollOptions).action(runEnroll);
}
