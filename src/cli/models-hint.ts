/** The line that mentions `models install` after a run on built-in models. */
import { existsSync } from "node:fs";
import { MODEL_STAGES } from "../node/models/catalog.ts";
import { getCacheDirectory, getModelPath } from "../node/models/directory.ts";
import { getDefaultSelection } from "../node/models/selection.ts";
import { printError } from "./terminal.ts";

/** Prints nothing if the user selected the models, or an engine that has none. */
export function printModelsHint({ models, engine = "default" }: { models?: string; engine?: string }): void {
  if (engine !== "default" || (models ?? getDefaultSelection()) !== "auto") return;
  const stages = MODEL_STAGES.filter((stage) => !existsSync(getModelPath(getCacheDirectory(), stage)));
  if (stages.length === 0) return;
  const subject = stages.length === 1 ? `the built-in ${stages[0]} model` : "the built-in models";
  printError(`This run used ${subject}. For higher accuracy, run "voxscene models install".`);
}
