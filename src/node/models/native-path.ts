/** Finds the optional peer dependency `onnxruntime-node`, without loading it. */
import { createRequire } from "node:module";
import { VoxsceneError } from "../../errors.ts";

export function resolveNativeRuntime(): string {
  try {
    return createRequire(import.meta.url).resolve("onnxruntime-node");
  } catch (cause) {
    const remedy =
      'Run "npm install --ignore-scripts onnxruntime-node" beside voxscene (with --global if it is global)';
    const message = `runtime is "native", but onnxruntime-node is not installed. ${remedy}, or omit the option.`;
    throw new VoxsceneError("INVALID_OPTION", message, { cause });
  }
}
