/** The `models` option, on the calling thread: validates it, and loads the files that it selects. */
import * as z from "zod";
import { VoxsceneError } from "../errors.ts";
import type { ModelFile } from "../inference/onnx-session.ts";
import type { ModelFiles, PostedModels } from "../inference/pretrained.ts";
import type { EngineName } from "../library/source.ts";
import type { AnalysisResult } from "../result/result.ts";
import { computeSha256 } from "./hash.ts";
import { filePlatform } from "./platform.ts";

/** ONNX models in memory. A stage without one uses its built-in model. */
export interface ModelBytes {
  segmentation?: Blob | Uint8Array | ArrayBuffer | undefined;
  speaker?: Blob | Uint8Array | ArrayBuffer | undefined;
  /** The parsed contents of `speaker.json`. */
  speakerConfig?: unknown;
}

/** `"auto"`, `"builtin"`, `"accurate"`, the path of a model directory (Node.js only), or models in memory. */
export type ModelSelection = string | ModelBytes;

const onnxBytes = z.union([z.instanceof(Blob), z.instanceof(Uint8Array), z.instanceof(ArrayBuffer)]).optional();
const modelBytesSchema = z
  .strictObject({ segmentation: onnxBytes, speaker: onnxBytes, speakerConfig: z.json().optional() })
  .refine(({ segmentation, speaker }) => segmentation ?? speaker);

/** `loadModels` validates the value. The declared type is that of the command-line flag. */
export const modelOptions = z.strictObject({
  models: z.custom<ModelSelection>().optional().meta({
    type: "string",
    description: "default engine: auto, builtin, accurate, or a directory (default: $VOXSCENE_MODELS, or auto)",
  }),
});

export async function createModelFile(name: string, data: Blob | Uint8Array | ArrayBuffer): Promise<ModelFile> {
  const bytes = data instanceof Blob ? await data.bytes() : data instanceof Uint8Array ? data : new Uint8Array(data);
  // A copy even of a Blob, since Node.js cannot post one that is backed by a file.
  return { name, blob: new Blob([bytes as BlobPart]), sha256: await computeSha256([bytes]) };
}

async function readSelection(selection: ModelSelection | undefined): Promise<ModelFiles> {
  if (selection === undefined || (typeof selection === "string" && selection !== "")) {
    return filePlatform.readModelFiles(selection);
  }
  if (!modelBytesSchema.safeParse(selection).success) {
    const value =
      selection && typeof selection === "object"
        ? `{ ${Object.keys(selection).slice(0, 4).join(", ")} }`
        : JSON.stringify(selection);
    const rule = "auto, builtin, accurate, a directory, or { segmentation, speaker, speakerConfig } with ONNX bytes";
    throw new VoxsceneError("INVALID_OPTION", `models is ${value}; it must be ${rule}. Give another value.`);
  }
  const { segmentation, speaker, speakerConfig } = selection as ModelBytes;
  return {
    segmentation: segmentation && (await createModelFile("models.segmentation", segmentation)),
    speaker: speaker && (await createModelFile("models.speaker", speaker)),
    speakerConfig: structuredClone(speakerConfig),
  };
}

/** Returns what to pass to a `Pool`: `undefined` if every stage uses its built-in model. */
export async function loadModels(
  selection: ModelSelection | undefined,
  engine: EngineName = "default",
): Promise<PostedModels | undefined> {
  if (engine !== "default") {
    if (selection === undefined || selection === "auto" || selection === "builtin") return undefined;
    const message = "models is an option of the default engine. Omit it, or use --engine default.";
    throw new VoxsceneError("INVALID_OPTION", message);
  }
  const files = await readSelection(selection);
  if (!files.segmentation && !files.speaker) return undefined;
  const { base64 } = await import("../generated/onnx-runtime.ts");
  return { ...files, runtime: new Blob([Uint8Array.fromBase64(base64)]) };
}

/** The `models` field of a result. */
export async function computeModelHashes({ segmentation, speaker, speakerConfig }: ModelFiles = {}) {
  const hashes: NonNullable<AnalysisResult["models"]> = {
    segmentation: segmentation?.sha256 ?? "builtin",
    speaker: speaker?.sha256 ?? "builtin",
  };
  if (speaker && speakerConfig !== undefined) {
    hashes.speakerConfig = await computeSha256([new TextEncoder().encode(JSON.stringify(speakerConfig))]);
  }
  return hashes;
}
