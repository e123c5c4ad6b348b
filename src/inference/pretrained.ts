/** Pretrained ONNX models, as the calling thread posts them and as an engine uses them. */
import { createLazy } from "../compute/lazy.ts";
import { createOnnxSession, type ModelFile, type OnnxSession } from "./onnx-session.ts";

export type { OnnxSession };

export interface PretrainedModel {
  /** Of the ONNX file, in hexadecimal. */
  sha256: string;
  /**
   * Loads the runtime and the model on the first call in each thread, and caches the session.
   * @throws `INVALID_MODEL`, naming the file, if it is not a loadable ONNX model.
   */
  loadSession(): Promise<OnnxSession>;
}

/** A stage without an entry uses its built-in model. */
export interface PretrainedModels {
  segmentation?: PretrainedModel;
  /** `config` is the parsed `speaker.json`, or `undefined` if there is none. The engine validates it. */
  speaker?: PretrainedModel & { config: unknown };
}

export interface ModelFiles {
  segmentation?: ModelFile | undefined;
  speaker?: ModelFile | undefined;
  speakerConfig?: unknown;
}

/** What every worker of a pool receives when it starts. Structured-cloneable. */
export interface PostedModels extends ModelFiles {
  /** ONNX Runtime's WebAssembly binary, gzipped. */
  runtime: Blob;
}

function createPretrainedModel(file: ModelFile, runtime: Blob): PretrainedModel {
  return {
    sha256: file.sha256,
    loadSession: createLazy(() => createOnnxSession(file, runtime)),
  };
}

export function createPretrainedModels({ segmentation, speaker, speakerConfig, runtime }: PostedModels) {
  const models: PretrainedModels = {};
  if (segmentation) models.segmentation = createPretrainedModel(segmentation, runtime);
  if (speaker) models.speaker = { ...createPretrainedModel(speaker, runtime), config: speakerConfig };
  return models;
}
