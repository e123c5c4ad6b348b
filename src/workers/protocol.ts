/** The RPC interfaces between the pool and its workers. */
import type { JobContext, ProgressRange } from "../engines/task.ts";
import type { ErrorCode } from "../errors.ts";

/** `services` are functions on the calling thread, which the caller passes to `Pool.run`. */
export type Job = (input: never, context: JobContext, services: never) => unknown;

/** The pool's methods that a worker may call while it runs a job. */
export interface PoolApi {
  reportProgress(progress: number): void;
  hasIdleThread(): Promise<boolean>;
  map(taskName: string, inputs: readonly unknown[], progressRange: ProgressRange | undefined): Promise<unknown[]>;
  canDispatch(inputIndex: number): Promise<boolean>;
  dispatch(taskName: string, input: unknown): Promise<unknown>;
  services: object;
}

/** The services that the pool adds to those of every job. */
export interface SchedulerService {
  /**
   * States the seconds of audio that the job processes, which determine its priority. If it no longer outranks the job
   * that it preempted, it is unwound and started again later, so it must call this before it has any side effect.
   */
  declareDuration(durationSeconds: number): Promise<void>;
  /** Like every call to the pool, it waits while the job is preempted, and rejects once the job is cancelled. */
  checkpoint(): Promise<void>;
}

export interface WorkerApi {
  /** `workerData` is the value that was passed to the pool's constructor. */
  initialize(workerData: unknown): Promise<void>;
  /** `poolPort` serves the `PoolApi`. */
  runJob(name: string, input: unknown, poolPort: MessagePort): Promise<unknown>;
  runTask(name: string, input: unknown): Promise<unknown>;
}

/** An error in transit between threads; a cloned `Error` would lose its `code`. */
export interface SerializedError {
  code: ErrorCode;
  message: string;
  stack?: string;
}

/** What a job's calls to the pool reject with, once the job has been cancelled or requeued. */
export const RUN_ENDED: SerializedError = { code: "ABORTED", message: "The job was cancelled." };

export function isRunEnded(error: unknown): boolean {
  return (error as Partial<SerializedError> | undefined)?.code === RUN_ENDED.code;
}
