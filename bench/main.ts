/** `npm run bench -- [sections] [flags]`. `docs/speed.md` gives the method. */
import { mkdtempDisposableSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { loadKernels } from "../src/compute/kernels.ts";
import { Inputs, type Settings } from "./inputs.ts";
import { benchmarkApi, benchmarkPage } from "./sections/api.ts";
import {
  benchmarkAnalyze,
  benchmarkLength,
  benchmarkLibrary,
  benchmarkMp3,
  benchmarkPaper,
  benchmarkStartUp,
  benchmarkTrain,
} from "./sections/commands.ts";
import { benchmarkAsna, benchmarkDecoders } from "./sections/components.ts";
import { benchmarkEditor } from "./sections/editor.ts";
import { benchmarkOtherCommands } from "./sections/other-commands.ts";
import { benchmarkResults } from "./sections/results.ts";
import { benchmarkSearch } from "./sections/search.ts";
import { benchmarkSeparation } from "./sections/separation.ts";
import { benchmarkStages } from "./sections/stages.ts";
import { benchmarkTargets } from "./sections/targets.ts";
import { printTable, type Row } from "./table.ts";

const SECTIONS: Record<string, [title: string, run: (inputs: Inputs) => Promise<Row[]>]> = {
  targets: ["The targets; a speed above 1× is faster than the reference", benchmarkTargets],
  analyze: ["analyze --separate", benchmarkAnalyze],
  mp3: ["MP3 against WAV, on one core", benchmarkMp3],
  paper: ["analyze --engine paper --separate", benchmarkPaper],
  asna: ["ASNA against the textbook solver", benchmarkAsna],
  train: ["Learning", benchmarkTrain],
  start: ["Start-up", benchmarkStartUp],
  library: ["200 voices against 20, on one core", benchmarkLibrary],
  length: ["3 hours against 18 minutes", benchmarkLength],
  results: ["export and extract, of 18 minutes", benchmarkResults],
  search: ["find and link, of analysed recordings, on one core", benchmarkSearch],
  separation: ["Calls, stems and ranges, on one core", benchmarkSeparation],
  commands: ["The other commands", benchmarkOtherCommands],
  stages: ["The default engine, stage by stage", benchmarkStages],
  decoders: ["Decoders", benchmarkDecoders],
  api: ["The API, with one worker thread", benchmarkApi],
  page: ["The page", benchmarkPage],
  editor: ["Editing an hour with 1,000 turns in the page", benchmarkEditor],
};

async function runSections(names: string[], settings: Settings): Promise<void> {
  // Installed pretrained models would otherwise be the default.
  process.env.VOXSCENE_MODELS = "builtin";
  await loadKernels();
  console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, Node.js ${process.versions.node}`);
  using directory = mkdtempDisposableSync(join(tmpdir(), "voxscene-bench-"));
  const inputs = new Inputs(settings, directory.path);
  for (const name of names.length > 0 ? names : Object.keys(SECTIONS)) {
    const [title, section] = SECTIONS[name]!;
    console.log(`\n### ${title}\n`);
    printTable(await section(inputs));
  }
}

await new Command("npm run bench --")
  .addArgument(new Argument("[sections...]", "by default all").choices(Object.keys(SECTIONS)))
  .option("--recordings <directory>", "recordings to analyse, instead of synthetic ones")
  .option("--enrolment <directory>", "a directory for `train`, instead of a synthetic one")
  .option("--meeting <file>", "an hour of four speakers, instead of a synthetic one")
  .option("--baseline <directory>", "another version, built, which `targets` compares with")
  .option("--models <directory>", "the pretrained models, for `targets` and `commands`")
  .option("--quick", "one run per measurement, and shorter inputs in `targets`")
  .option("--runs <count>", "runs per measurement, of which the fastest is reported", Number, 2)
  .action(runSections)
  .parseAsync();
