import { setGlobalProxyFromEnv } from "node:http";
import type { Command } from "commander";
// Installs the Node.js platform, for native hashing and worker threads.
import "../node/index.ts";
import { listModels, type ModelStatus, removeModels } from "../node/models/cache.ts";
import { calibrateModel } from "../node/models/calibrate.ts";
import { getCacheDirectory } from "../node/models/directory.ts";
import { installModels } from "../node/models/install.ts";
import { getDefaultSelection } from "../node/models/selection.ts";
import { withProgress } from "./progress.ts";
import { alignColumns, print, printError } from "./terminal.ts";

const STATUS_TEXTS = {
  installed: "installed",
  "not installed": "not installed: the built-in model is used",
  corrupt: 'corrupt: run "voxscene models install"',
};

function printStatuses(models: readonly ModelStatus[]): void {
  const rows = models.map(({ stage, title, license, byteCount, status }) => [
    stage,
    title,
    license,
    `${(byteCount / 1e6).toFixed(1)} MB`,
    STATUS_TEXTS[status],
  ]);
  print([...alignColumns(rows, [3]), `Directory: ${getCacheDirectory()}`]);
  const selection = getDefaultSelection();
  if (selection === "auto" || selection === "accurate") return;
  print(`VOXSCENE_MODELS is "${selection}", which takes precedence over the installed models.`);
}

async function runInstall({ from }: { from?: string }): Promise<void> {
  if (from === undefined) setGlobalProxyFromEnv();
  const errors = await withProgress("Installing", ({ signal, onProgress }) =>
    installModels({ from, signal, onProgress }),
  );
  for (const { message } of errors) printError(message);
  printStatuses(await listModels());
  if (errors.length > 0) process.exitCode = 1;
}

async function runList({ json }: { json?: boolean }): Promise<void> {
  const models = await listModels();
  if (json) print(JSON.stringify(models));
  else printStatuses(models);
}

async function runRemove(): Promise<void> {
  const paths = await removeModels();
  print(
    paths.length > 0 ? paths.map((path) => `Removed ${path}.`) : `No model is installed in ${getCacheDirectory()}.`,
  );
}

async function runCalibrate(directory: string, { models }: { models: string }): Promise<void> {
  const { path, recordingCount, fileCount } = await withProgress("Calibrating", ({ signal, onProgress }) =>
    calibrateModel(directory, models, { signal, onProgress }),
  );
  print(`Wrote ${path}, from the ${recordingCount} of ${fileCount} recordings that have enough speech.`);
}

export function defineCommand(command: Command): void {
  command
    .command("install")
    .description("download the pretrained models from huggingface.co, and verify them")
    .option("--from <directory>", "copy them from this directory, without the network")
    .action(runInstall);
  command
    .command("list")
    .description("list the pretrained models with their licences and status")
    .option("--json", "print JSON")
    .action(runList);
  command.command("remove").description("delete the installed models").action(runRemove);
  command
    .command("calibrate")
    .description("fit a speaker model's scores to probabilities, and write its speaker.json")
    .argument("<directory>", "recordings as <speaker>/<recording>, with several days for each speaker")
    .requiredOption("--models <directory>", "the directory that holds speaker.onnx")
    .action(runCalibrate);
}
