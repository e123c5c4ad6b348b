import { type Command, Option } from "commander";
import * as z from "zod";
import { VoxsceneError } from "../errors.ts";
import { expandAudioPath } from "../node/directories.ts";
import {
  type Analyzer,
  type Embedding,
  embedAudio,
  findInFiles,
  getEnrolledEmbedding,
  type Match,
  poolEmbeddings,
  type SourceKind,
} from "../node/index.ts";
import { formatCount, formatTime } from "../report/formatting.ts";
import { formatLikelihoodRatio, formatRanges } from "../report/links/rows.ts";
import { addSchemaFlags } from "./flags.ts";
import { printJsonLines } from "./json-lines.ts";
import { withProgress } from "./progress.ts";
import { type ReferenceFlags, referenceOptions } from "./reference-flags.ts";
import { addIndexFlags, parseIndexFlags, runIndexing } from "./search-run.ts";
import { createAnalyzerFromFlags } from "./setup.ts";
import { alignColumns, print } from "./terminal.ts";

const DEFAULT_ROW_COUNT = 20;
const MAX_LISTED_RANGES = 3;

const displayOptions = z.strictObject({
  kind: z.enum(["speaker", "noise"]).optional().describe("the kind of --name, if the library has both"),
  top: z.int().min(1).optional().describe(`print only the best n; by default ${DEFAULT_ROW_COUNT}, or all with --json`),
});

interface Flags extends ReferenceFlags, z.input<typeof displayOptions> {
  speaker?: string[];
  noise?: string[];
  name?: string;
  library?: string;
  json?: boolean;
}

function checkQueryFlags({ speaker, noise, name, library }: Flags): void {
  if (!speaker && !noise && name === undefined)
    throw new VoxsceneError("INVALID_OPTION", "find requires a query. Add --speaker, --noise or --name.");
  if (name !== undefined && !library)
    throw new VoxsceneError(
      "LIBRARY_NEEDED",
      "--name selects an enrolled source, so it requires a library. Add --library.",
    );
}

async function embedQuery(analyzer: Analyzer, flags: Flags, signal: AbortSignal): Promise<Embedding> {
  const { speaker, noise, name, label, range } = flags;
  if (name !== undefined) return getEnrolledEmbedding(analyzer, name, flags.kind);
  const kind: SourceKind = speaker ? "speaker" : "noise";
  const paths = (await Array.fromAsync((speaker ?? noise)!, (path) => expandAudioPath(path))).flat();
  if (paths.length === 0) throw new VoxsceneError("NO_AUDIO", `--${kind} contains no audio file. Pass a recording.`);
  if (paths.length > 1 && (label ?? range) !== undefined) {
    const message = `--label and --range apply to one recording, but --${kind} has ${paths.length}. Pass one.`;
    throw new VoxsceneError("INVALID_OPTION", message);
  }
  const sources = await Array.fromAsync(paths, (path) => embedAudio(analyzer, path, { kind, label, range, signal }));
  return poolEmbeddings(sources.map(({ embedding }) => embedding));
}

function formatRow(match: Match): string[] {
  const { file, channel, label, seconds, log10LikelihoodRatio, conclusion, expectedFalseMatchCount, ranges } = match;
  return [
    channel ? `${file}, channel ${channel}` : file,
    label,
    formatTime(seconds),
    formatLikelihoodRatio(log10LikelihoodRatio),
    String(Number(expectedFalseMatchCount.toPrecision(2))),
    conclusion,
    formatRanges(ranges, MAX_LISTED_RANGES),
  ];
}

function printMatches(matches: readonly Match[], kind: SourceKind, candidateCount: number): void {
  const total = formatCount(candidateCount, kind === "speaker" ? "voice" : "place");
  const header = ["File", "Label", "Length", "Likelihood ratio", "By chance", "Evidence", "Times"];
  if (matches.length > 0) print(alignColumns([header, ...matches.map(formatRow)], [2, 3, 4]));
  print([
    "",
    candidateCount > matches.length
      ? `The best ${matches.length} of ${total}; --top shows more.`
      : `${total} searched.`,
    'A search finds look-alikes. "By chance" is the most to expect at that ratio or above in a search of this size.',
  ]);
}

async function runFind(paths: string[], flags: Flags): Promise<void> {
  checkQueryFlags(flags);
  const settings = parseIndexFlags(flags);
  using analyzer = await createAnalyzerFromFlags(flags);
  const query = await withProgress("Analysing the query", ({ signal }) => embedQuery(analyzer, flags, signal));
  const top = flags.top ?? (flags.json ? undefined : DEFAULT_ROW_COUNT);
  const { matches, candidateCount } = await runIndexing(settings, (options) =>
    findInFiles(analyzer, paths, query, { ...options, top }),
  );
  if (flags.json) printJsonLines(matches);
  else printMatches(matches, query.kind, candidateCount);
}

export function defineCommand(command: Command): void {
  const name = new Option("--name <name>", "search for this source of the library");
  command
    .addOption(
      new Option("--speaker <files...>", "search for the main speaker of these recordings").conflicts([
        "noise",
        "kind",
      ]),
    )
    .addOption(new Option("--noise <files...>", "search for the main background of these recordings").conflicts("kind"))
    .addOption(name.conflicts(["speaker", "noise", "label", "range"]))
    .option("--json", "print a line of JSON for each match");
  addIndexFlags(addSchemaFlags(command, referenceOptions, displayOptions)).action(runFind);
}
