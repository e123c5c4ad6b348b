/** The calling thread's handle to one worker. */
import { type Remote, wrap } from "comlink";
import { VoxsceneError } from "../errors.ts";
import { toEndpoint } from "./endpoint.ts";
import { type PlatformWorker, workerPlatform } from "./platform.ts";
import type { SerializedError, WorkerApi } from "./protocol.ts";

function createInternalError(reason: string, cause?: unknown): VoxsceneError {
  const message = `A worker failed: ${reason}. The cause is a bug in voxscene or insufficient memory; please report it.`;
  return new VoxsceneError("INTERNAL", message, { cause });
}

export class Thread {
  readonly #api: Promise<Remote<WorkerApi>>;
  readonly #rejecters = new Set<(reason: unknown) => void>();
  #worker: PlatformWorker | undefined;
  #hasStarted = false;
  #stopped: { reason: unknown } | undefined;

  constructor(workerData: unknown) {
    this.#api = this.#start(workerData);
    this.#api.catch((error) => this.stop(createInternalError(error.message, error)));
  }

  get hasStarted(): boolean {
    return this.#hasStarted;
  }

  get isStopped(): boolean {
    return this.#stopped !== undefined;
  }

  /** Awaits the worker's start, then runs `action`. Rejects immediately if the worker stops or crashes. */
  call<Output>(action: (api: Remote<WorkerApi>) => Promise<Output>): Promise<Output> {
    if (this.#stopped) return Promise.reject(this.#stopped.reason);
    const { promise, resolve, reject } = Promise.withResolvers<Output>();
    this.#rejecters.add(reject);
    this.#worker?.setKeepAlive(true);
    this.#api
      .then(action)
      .then(resolve, (error: SerializedError | Error) => {
        if (error instanceof Error) reject(createInternalError(error.message, error));
        else if (error.code !== "INTERNAL") reject(new VoxsceneError(error.code, error.message));
        // After an unexpected error, kernel memory may be inconsistent.
        else this.stop(createInternalError(error.message, error.stack));
      })
      .finally(() => {
        this.#rejecters.delete(reject);
        this.#worker?.setKeepAlive(this.#rejecters.size > 0);
      });
    return promise;
  }

  /** Terminates the worker immediately, and rejects its pending calls with `reason`. */
  stop(reason: unknown): void {
    this.#stopped ??= { reason };
    this.#worker?.terminate();
    for (const reject of this.#rejecters) reject(reason);
  }

  async #start(workerData: unknown): Promise<Remote<WorkerApi>> {
    const { code } = await import("../generated/worker-code.ts");
    if (this.#stopped) throw new Error("The worker was terminated before it started.");
    this.#worker = workerPlatform.startWorker(code, (reason) => this.stop(createInternalError(reason)));
    const api = wrap<WorkerApi>(toEndpoint(this.#worker.endpoint));
    await api.initialize(workerData);
    this.#hasStarted = true;
    return api;
  }
}
