/** Starts workers with `node:worker_threads`. */
import { availableParallelism } from "node:os";
import { MessageChannel, Worker } from "node:worker_threads";
import type { Endpoint } from "comlink";
import type { WorkerPlatform } from "../workers/platform.ts";
import { createChildState, terminateWorker } from "./child-processes.ts";

/** Without a limit, V8's young generation grows with unreachable arrays over a long file. */
const YOUNG_GENERATION_MB = 12;
/** Passing the large script to `Worker` directly takes nearly twice as long to start. */
const BOOTSTRAP = `require("node:vm").runInThisContext(require("node:worker_threads").workerData.code, "worker.js")`;

export const nodeWorkerPlatform: WorkerPlatform = {
  getCoreCount: availableParallelism,
  startWorker(code, onCrash) {
    const { port1, port2 } = new MessageChannel();
    const childState = createChildState();
    // The parent's flags, such as loaders and --input-type, do not apply to this script.
    const worker = new Worker(BOOTSTRAP, {
      eval: true,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
      workerData: { code, port: port2, childState },
      transferList: [port2],
    });
    worker.on("error", (error: Error) => onCrash(error.message));
    worker.on("exit", (exitCode) => onCrash(`it exited with code ${exitCode}`));
    return {
      endpoint: port1 as unknown as Endpoint,
      setKeepAlive: (isEnabled) => {
        for (const handle of [worker, port1]) isEnabled ? handle.ref() : handle.unref();
      },
      terminate: () => {
        terminateWorker(worker, childState);
        port1.close();
      },
    };
  },
};
