/** The worker's side of the pool: runs jobs and tasks by name. */
import { type Endpoint, expose, type Remote, wrap } from "comlink";
import { loadKernels } from "../compute/kernels.ts";
import type { JobContext, ProgressRange, Task } from "../engines/task.ts";
import { VoxsceneError } from "../errors.ts";
import { toEndpoint } from "./endpoint.ts";
import { interpolateProgress } from "./progress.ts";
import { isRunEnded, type Job, type PoolApi, RUN_ENDED, type SerializedError } from "./protocol.ts";

const PROGRESS_INTERVAL_MS = 50;

function createJobContext(pool: Remote<PoolApi>): JobContext {
  let lastReportMs = 0;
  function reportProgress(progress: number): void {
    if (performance.now() - lastReportMs < PROGRESS_INTERVAL_MS) return;
    lastReportMs = performance.now();
    void pool.reportProgress(progress);
  }
  async function map<Input, Output>(task: Task<Input, Output>, inputs: readonly Input[], range?: ProgressRange) {
    const outputs: Output[] = [];
    for (const [index, input] of inputs.entries()) {
      const remainingRange: ProgressRange | undefined = range && [
        interpolateProgress(range, index / inputs.length),
        range[1],
      ];
      if (remainingRange) reportProgress(remainingRange[0]);
      // Posting to the pool clones the inputs, so it is done only if another thread is idle.
      if (index < inputs.length - 1 && (await pool.hasIdleThread())) {
        return [...outputs, ...((await pool.map(task.name, inputs.slice(index), remainingRange)) as Output[])];
      }
      outputs.push(await task.run(input));
    }
    return outputs;
  }
  return {
    map,
    reportProgress,
    canDispatch: (inputIndex) => pool.canDispatch(inputIndex),
    dispatch: (task, input) => pool.dispatch(task.name, input) as Promise<never>,
  };
}

async function serializeErrors(action: () => unknown): Promise<unknown> {
  try {
    return await action();
  } catch (error) {
    if (isRunEnded(error)) throw RUN_ENDED;
    const { message = String(error), stack } = error as Error;
    throw { code: error instanceof VoxsceneError ? error.code : "INTERNAL", message, stack } satisfies SerializedError;
  }
}

/** `createTasks` is called once with the pool's `workerData`, before any job or task runs. */
export function serveJobs(
  jobs: Record<string, Job>,
  createTasks: (workerData: never) => Task<never, unknown>[],
  endpoint: Endpoint,
): void {
  let tasks: Task<never, unknown>[] = [];
  const api = {
    async initialize(workerData: never) {
      await loadKernels();
      tasks = createTasks(workerData);
    },
    runJob(name: string, input: never, poolPort: MessagePort) {
      const pool = wrap<PoolApi>(toEndpoint(poolPort));
      return serializeErrors(() => jobs[name]!(input, createJobContext(pool), pool.services as never));
    },
    runTask: (name: string, input: never) =>
      serializeErrors(() => tasks.find((task) => task.name === name)!.run(input)),
  };
  expose(api, toEndpoint(endpoint));
}
