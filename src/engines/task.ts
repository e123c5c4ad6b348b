/** The interface through which an engine runs work on other threads. `workers/` implements it. */

/** A pure function of structured-cloneable data. Every worker registers it under `name`. */
export interface Task<Input, Output> {
  readonly name: string;
  run(input: Input): Promise<Output>;
}

/** A job's progress, 0 to 1, before and after one of its stages. */
export type ProgressRange = [start: number, end: number];

/** Task scheduling and progress reporting for a running job. Its calls wait while a shorter job preempts it. */
export interface JobContext {
  /**
   * Runs `task` on each input, on this thread and on idle workers, and returns the outputs in input order.
   * Progress advances through `progressRange` as inputs complete.
   */
  map<Input, Output>(
    task: Task<Input, Output>,
    inputs: readonly Input[],
    progressRange?: ProgressRange,
  ): Promise<Output[]>;
  /** True if another worker has capacity for the input at `inputIndex` of a stream, and dispatching it would pay. */
  canDispatch(inputIndex: number): Promise<boolean>;
  /** Runs `task` on that worker, concurrently with this thread. */
  dispatch<Input, Output>(task: Task<Input, Output>, input: Input): Promise<Output>;
  /** Reports the job's progress, 0 to 1. */
  reportProgress(progress: number): void;
}

/** Runs every task on the current thread, and discards progress. */
export const INLINE_CONTEXT: JobContext = {
  map: (task, inputs) => Array.fromAsync(inputs, (input) => task.run(input)),
  canDispatch: async () => false,
  dispatch: (task, input) => task.run(input),
  reportProgress() {},
};
