/** The engines by name, one instance per thread. Import it in workers only: it bundles the built-in models. */

import type { PretrainedModels } from "../inference/pretrained.ts";
import type { EngineName } from "../library/source.ts";
import { createDefaultEngine } from "./default/index.ts";
import { createModelLoader } from "./default/model-loader.ts";
import type { Engine } from "./engine.ts";
import { paperEngine } from "./paper/index.ts";

/** The models of this thread's pool. */
export let modelLoader = createModelLoader({});

export const ENGINES: Record<EngineName, Engine> = {
  default: createDefaultEngine(modelLoader),
  paper: paperEngine,
};

/** Replaces the default engine. A worker calls it before its first job or task. */
export function setPretrainedModels(pretrained: PretrainedModels): void {
  modelLoader = createModelLoader(pretrained);
  ENGINES.default = createDefaultEngine(modelLoader);
}
