import type { Command } from "commander";
import { evaluateOptions } from "../node/experiment/evaluate.ts";
import { type EvaluateOptions, evaluate } from "../node/index.ts";
import { addSchemaFlags } from "./flags.ts";
import { withProgress } from "./progress.ts";
import { alignColumns, print } from "./terminal.ts";

async function runEvaluate(flags: EvaluateOptions): Promise<void> {
  const { claims, csvPath, reportPath } = await withProgress("Evaluating", ({ signal, onProgress }) =>
    evaluate({ ...flags, signal, onProgress }),
  );
  print([...alignColumns(claims.map(({ verdict, claim }) => [verdict, claim])), `Wrote ${csvPath} and ${reportPath}.`]);
}

export function defineCommand(command: Command): void {
  addSchemaFlags(command, evaluateOptions).action(runEvaluate);
}
