import { join } from "node:path";
import type { Command } from "commander";
import { simulateOptions } from "../node/experiment/simulate.ts";
import { type SimulateOptions, simulate } from "../node/index.ts";
import { formatCount } from "../report/formatting.ts";
import { addSchemaFlags } from "./flags.ts";
import { withProgress } from "./progress.ts";
import { print } from "./terminal.ts";

async function runSimulate(flags: SimulateOptions): Promise<void> {
  const stems = await withProgress("Mixing", ({ signal, onProgress }) => simulate({ ...flags, signal, onProgress }));
  print(
    `${join(flags.out, "audio")} contains ${formatCount(stems.length, "scene")}; the components and ground truth are in ${join(flags.out, "truth")}.`,
  );
}

export function defineCommand(command: Command): void {
  addSchemaFlags(command, simulateOptions).action(runSimulate);
}
