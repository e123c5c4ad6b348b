/** The `runtime` option: which build of ONNX Runtime runs the pretrained models. */
import * as z from "zod";
import type { PostedModels } from "../inference/pretrained.ts";
import { filePlatform } from "./platform.ts";

export const runtimeOptions = z.strictObject({
  runtime: z
    .enum(["wasm", "native"])
    .default("wasm")
    .describe("what runs pretrained models; native is faster, and requires the onnxruntime-node package"),
});

export interface RuntimeModels extends PostedModels {
  /** The entry point of `onnxruntime-node`, if it replaces the WebAssembly runtime. */
  nativeRuntimePath?: string;
}

/** @throws `INVALID_OPTION` if `runtime` is not installed, even if no pretrained model is in use. */
export function selectRuntime(
  models: PostedModels | undefined,
  runtime: z.output<typeof runtimeOptions>["runtime"],
): RuntimeModels | undefined {
  if (runtime === "wasm") return models;
  const nativeRuntimePath = filePlatform.resolveNativeRuntime();
  return models && { ...models, nativeRuntimePath };
}
