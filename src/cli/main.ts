#!/usr/bin/env node
/** The command line. Only the requested command's module is loaded, which keeps `--help` fast. */
import { setFlagsFromString } from "node:v8";
import { Command } from "commander";
import { VERSION } from "../version.ts";
import { getExitStatus, printError } from "./terminal.ts";

// V8 counts sample buffers against the heap's limit. With its default margin over a small heap, it runs a full
// collection for every 15 s of audio, which costs a tenth of an analysis on one core.
setFlagsFromString("--heap-growing-percent=200");

type Loader = () => Promise<{ defineCommand(command: Command): void }>;

const COMMANDS: Record<string, [summary: string, load: Loader]> = {
  demo: ["enrol and analyse the bundled sample audio", () => import("./demo.ts")],
  train: ["learn a library from directories of speakers and noises", () => import("./train.ts")],
  enroll: ["add a speaker or a noise to a library, or extend one", () => import("./enroll.ts")],
  library: ["list, rename, remove, check or relearn a library's sources", () => import("./library.ts")],
  models: ["install, list or remove the pretrained models", () => import("./models.ts")],
  analyze: ["find who speaks when, and against what background", () => import("./analyze.ts")],
  compare: ["weigh whether recordings have the same voice, or the same place", () => import("./compare.ts")],
  find: ["rank every voice or place in many recordings against one", () => import("./find.ts")],
  link: ["find the voices and places that recur across recordings", () => import("./link.ts")],
  export: ["write exports of stored results, without analysing again", () => import("./export.ts")],
  extract: ["write one speaker's turns as audio clips", () => import("./extract.ts")],
  listen: ["analyse live audio from standard input", () => import("./listen.ts")],
  simulate: ["mix test scenes with their ground truth", () => import("./simulate.ts")],
  evaluate: ["rerun the paper's experiments on a corpus", () => import("./evaluate.ts")],
  serve: ["open the workbench: see, hear and correct an analysis in the browser", () => import("./serve.ts")],
};

const program = new Command("voxscene")
  .description("Who speaks when in a noisy recording, against what background, and the speech without the noise.")
  .version(VERSION)
  .hook("postAction", async (_, command) => {
    if (!process.stderr.isTTY || process.exitCode || !command.options.some(({ long }) => long === "--models")) return;
    (await import("./models-hint.ts")).printModelsHint(command.opts());
  })
  .configureOutput({
    outputError: (text) =>
      printError(
        text
          .replace(/^error: /, "")
          .trim()
          .replaceAll("\n", " "),
      ),
  });

// Ignore EPIPE, as from `head`, so that output files are still written.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  printError(`Standard output cannot be written: ${error.message}.`);
  process.exitCode = 1;
});

try {
  const requestedCommand = process.argv.slice(2).find((argument) => Object.hasOwn(COMMANDS, argument));
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (name === requestedCommand) (await load()).defineCommand(command);
  }
  await program.parseAsync();
} catch (error) {
  printError((error as Error).message);
  process.exitCode = getExitStatus(error);
}
