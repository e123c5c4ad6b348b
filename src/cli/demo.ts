import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { modelOptions } from "../api/models.ts";
import { learningOptions } from "../engines/options.ts";
import type { EngineName } from "../library/source.ts";
import { analyzeFiles, createAnalyzer, enroll, enrolmentsInFolder, type FileOutcome, Library } from "../node/index.ts";
import { formatTime } from "../report/formatting.ts";
import type { AnalysisSpans } from "../result/spans.ts";
import { threadOptions } from "../workers/pool.ts";
import type { Control } from "../workers/progress.ts";
import { splitProgress } from "../workers/progress.ts";
import { addSchemaFlags } from "./flags.ts";
import { withProgress } from "./progress.ts";
import { alignColumns, print, printWarning } from "./terminal.ts";
import { formatTimeline } from "./timeline.ts";

/** The build copies the demo audio next to the page, which also uses it. */
const DEMO_DIRECTORY = fileURLToPath(new URL("web/demo", import.meta.url));
const SCENE = "scene.flac";

interface Flags {
  out: string;
  engine?: EngineName;
  models?: string;
  threads?: number;
}

async function formatGroundTruth(): Promise<string[]> {
  const { turns, backgrounds }: Omit<AnalysisSpans, "music"> = JSON.parse(
    await readFile(join(DEMO_DIRECTORY, "truth.json"), "utf8"),
  );
  const rows = [...backgrounds, ...turns]
    .sort((first, second) => first.startSeconds - second.startSeconds)
    .map((span) => [
      `${formatTime(span.startSeconds)} – ${formatTime(span.endSeconds)}`,
      "snrDb" in span ? "voice" : "place",
      span.label,
      span.name === null ? "not enrolled" : "",
    ]);
  return alignColumns(rows).map((line) => `  ${line}`);
}

async function enrollAndAnalyze({ out, ...setup }: Flags, control: Control) {
  const [learning, analysing] = splitProgress(control, [2, 1]);
  const library = await enroll(Library.empty(), await enrolmentsInFolder(DEMO_DIRECTORY), { ...setup, ...learning });
  using analyzer = await createAnalyzer({ ...setup, library });
  let outcome: FileOutcome | undefined;
  await analyzeFiles(analyzer, [join(DEMO_DIRECTORY, SCENE)], {
    ...analysing,
    out,
    separate: true,
    export: ["html"],
    reportAudio: true,
    onFile(fileOutcome) {
      if (fileOutcome.error) throw fileOutcome.error;
      outcome = fileOutcome;
    },
  });

  return { library, result: outcome!.results[0]!, warnings: outcome!.warnings };
}

async function runDemo(flags: Flags): Promise<void> {
  const { library, result, warnings } = await withProgress("Running the demo", ({ signal, onProgress }) =>
    enrollAndAnalyze(flags, { signal, onProgress }),
  );
  for (const warning of warnings) printWarning(warning);
  const files = Object.keys(result.files!.outputs).map((name) => `  ${join(flags.out, name)}`);
  print([
    `Enrolled these synthetic speakers and noises: ${library.sources.map(({ name }) => name).join(", ")}.`,
    "",
    ...formatTimeline(SCENE, result),
    "The truth:",
    "",
    ...(await formatGroundTruth()),
    "",
    "Listen to the separated files, or open the report:",
    ...files,
  ]);
}

export function defineCommand(command: Command): void {
  command.option("--out <directory>", "the directory for the separated files and the report", "voxscene-demo");
  addSchemaFlags(command, learningOptions.pick({ engine: true }), modelOptions, threadOptions).action(runDemo);
}
