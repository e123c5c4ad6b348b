/** The one script that every worker runs, in Node.js and in a browser. `scripts/bundle-worker.ts` bundles it. */
import type { Endpoint } from "comlink";
import type { RuntimeModels } from "./api/runtime.ts";
import { ENGINES, setPretrainedModels } from "./engines/index.ts";
import { experimentJobs } from "./experiment/jobs.ts";
import { setRuntimeLoader } from "./inference/onnx-session.ts";
import { createPretrainedModels } from "./inference/pretrained.ts";
import { apiJobs } from "./jobs/index.ts";
import { setPathOpener } from "./jobs/input.ts";
import { isRunEnded } from "./workers/protocol.ts";
import { serveJobs } from "./workers/server.ts";

/** Node.js defines `require` in a worker that is started from a string. */
declare function require<Module>(name: string): Module;

const isNode = !("WorkerGlobalScope" in globalThis);
const endpoint: Endpoint = isNode
  ? require<typeof import("node:worker_threads")>("node:worker_threads").workerData.port
  : globalThis;

// A cancelled job's pending calls reject, also those that it no longer awaits.
if (isNode) {
  process.on("unhandledRejection", (reason) => {
    if (!isRunEnded(reason)) throw reason;
  });
}

setPathOpener(async (...values) => (await import("./node/audio.ts")).openNodeAudio(...values));
serveJobs(
  { ...apiJobs, ...experimentJobs },
  (models: RuntimeModels | undefined) => {
    const modulePath = models?.nativeRuntimePath;
    if (modulePath)
      setRuntimeLoader(async () => (await import("./node/models/native-runtime.ts")).startNativeRuntime(modulePath));
    if (models) setPretrainedModels(createPretrainedModels(models));
    return Object.values(ENGINES).flatMap(({ tasks }) => tasks);
  },
  endpoint,
);
