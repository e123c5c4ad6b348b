/**
 * Runs jobs on worker threads, in the order of `schedule.ts`. Threads start lazily, and idle ones run the tasks of
 * active jobs. If none is idle, a short job preempts a long one, which stays suspended on the same thread. Aborting a
 * job terminates the threads that it alone uses; on a shared thread it unwinds at its next call to the pool.
 */
import { expose, transfer } from "comlink";
import * as z from "zod";
import type { ProgressRange } from "../engines/task.ts";
import { createAbortedError, VoxsceneError } from "../errors.ts";
import { onAbort } from "./abort.ts";
import { toEndpoint } from "./endpoint.ts";
import { JobRun, type QueuedJob } from "./job-run.ts";
import { workerPlatform } from "./platform.ts";
import { type Control, interpolateProgress } from "./progress.ts";
import type { Job, PoolApi } from "./protocol.ts";
import { canPreempt, compareDeadlines } from "./schedule.ts";
import { Thread } from "./thread.ts";

export const threadOptions = z.strictObject({
  threads: z.int().min(1).max(256).optional().describe("the maximum number of worker threads; by default one per core"),
});

/** Task queue depth per worker. It exceeds 1 because a job cannot dispatch while it computes. */
const MAX_DISPATCHED_TASKS = 3;
/** A job with this much audio starts a second thread at once. */
const MIN_LONG_JOB_SECONDS = 120;
/** Any other job runs the first inputs of a stream itself: they complete before another worker could start. */
const MIN_INLINE_INPUTS = 2;

function findBuffers(value: unknown): ArrayBufferLike[] {
  if (ArrayBuffer.isView(value)) return value.buffer instanceof ArrayBuffer ? [value.buffer] : [];
  return typeof value === "object" && value ? Object.values(value).flatMap(findBuffers) : [];
}

/** Transfers the buffers of a forwarded value, so that no copy remains on this thread, where GC runs rarely. */
function markTransferable(value: unknown): unknown {
  return typeof value === "object" && value
    ? transfer(value, [...new Set(findBuffers(value))] as ArrayBuffer[])
    : value;
}

export class Pool<Jobs extends Record<keyof Jobs, Job>> {
  readonly threadCount: number;
  /** If true, the durations that jobs declare are ignored, so that none is preempted or started twice. */
  isFifo = false;
  readonly #workerData: unknown;
  readonly #idle: Thread[] = [];
  readonly #busy = new Set<Thread>();
  /** By deadline. */
  readonly #queued: QueuedJob[] = [];
  /** The jobs on each thread. The last one runs, and the others are suspended. */
  readonly #stacks = new Map<Thread, JobRun[]>();
  #isDisposed = false;

  /** Every worker receives a structured clone of `workerData` before its first job or task. */
  constructor(threadCount = workerPlatform.getCoreCount(), workerData?: unknown) {
    this.#workerData = workerData;
    this.threadCount = threadCount;
  }

  /**
   * The job may call `services`, which run on this thread. If one throws, the job rejects with that error.
   * `durationSeconds` sets the job's priority until it calls `declareDuration`.
   */
  run<Name extends keyof Jobs & string>(
    name: Name,
    input: Parameters<Jobs[Name]>[0],
    { signal, onProgress, durationSeconds = 0 }: Control & { durationSeconds?: number } = {},
    services: object = {},
  ): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    if (this.#isDisposed) return Promise.reject(createDisposedError());
    if (signal?.aborted) return Promise.reject(createAbortedError(signal));
    const { promise, resolve, reject } = Promise.withResolvers<Awaited<ReturnType<Jobs[Name]>>>();
    const job: QueuedJob = {
      arrivalSeconds: performance.now() / 1000,
      durationSeconds,
      reject,
      start: (run) => {
        const settleWith = (settle: (value: never) => void) => (value: unknown) => {
          if (run.hasEnded) return;
          this.#endRun(run);
          settle(value as never);
        };
        const { port1, port2 } = new MessageChannel();
        expose(this.#createPoolApi(run, onProgress, services), toEndpoint(port1));
        run.owner
          .call((api) => api.runJob(name, input, transfer(port2, [port2])))
          .then(settleWith(resolve), settleWith(reject))
          .finally(() => port1.close());
      },
    };
    const removeAbortListener = onAbort(signal, () => this.#fail(job, createAbortedError(signal!)));
    this.#enqueue(job);
    this.#startQueued();
    return promise.finally(removeAbortListener);
  }

  /** Returns a pool of one thread, for a job that never ends. It takes over an idle thread, if there is one. */
  createDedicatedPool(): Pool<Jobs> {
    const pool = new Pool<Jobs>(1, this.#workerData);
    pool.#idle.push(...this.#idle.splice(-1));
    return pool;
  }

  /** Terminates every thread. Queued and running jobs reject with `DISPOSED`. */
  [Symbol.dispose](): void {
    this.#isDisposed = true;
    for (const job of this.#queued.splice(0)) job.reject(createDisposedError());
    for (const thread of [...this.#idle, ...this.#busy]) thread.stop(createDisposedError());
  }

  get #hasIdleThread(): boolean {
    return this.#busy.size < this.threadCount && !this.#isDisposed;
  }

  #acquireThread(): Thread {
    const idleThread = this.#idle.pop();
    const thread = idleThread && !idleThread.isStopped ? idleThread : new Thread(this.#workerData);
    this.#busy.add(thread);
    return thread;
  }

  #releaseThread(thread: Thread): void {
    this.#busy.delete(thread);
    if (!thread.isStopped) this.#idle.push(thread);
  }

  #acquireWorker(run: JobRun): Thread {
    const worker = this.#acquireThread();
    run.taskCounts.set(worker, 0);
    return worker;
  }

  #releaseWorker(run: JobRun, worker: Thread): void {
    run.taskCounts.delete(worker);
    this.#releaseThread(worker);
    this.#startQueued();
  }

  #enqueue(job: QueuedJob): void {
    this.#queued.splice(this.#queued.findLastIndex((other) => compareDeadlines(other, job) <= 0) + 1, 0, job);
  }

  /** The thread of the job with the latest deadline, among the running jobs that `job` can preempt. */
  #findPreemptibleThread(job: QueuedJob): Thread | undefined {
    return Array.from(this.#stacks.values(), (stack) => stack.at(-1)!)
      .filter((run) => !run.owner.isStopped && canPreempt(job, run.job))
      .sort((first, second) => compareDeadlines(second.job, first.job))[0]?.owner;
  }

  #startQueued(): void {
    for (let job = this.#queued[0]; job; job = this.#queued[0]) {
      const thread = this.#hasIdleThread ? this.#acquireThread() : this.#findPreemptibleThread(job);
      if (!thread) return;
      const [run, stack] = [new JobRun(this.#queued.shift()!, thread), this.#stacks.getOrInsert(thread, [])];
      stack.at(-1)?.suspend();
      stack.push(run);
      job.start(run);
    }
  }

  #endRun(run: JobRun): void {
    run.end();
    const stack = this.#stacks.get(run.owner)!;
    stack.splice(stack.indexOf(run), 1);
    stack.at(-1)?.resume();
    if (stack.length === 0) {
      this.#stacks.delete(run.owner);
      this.#releaseThread(run.owner);
    }
    this.#startQueued();
  }

  #fail(job: QueuedJob, reason: unknown): void {
    job.reject(reason);
    if (this.#queued.includes(job)) this.#queued.splice(this.#queued.indexOf(job), 1);
    const run = [...this.#stacks.values()].flat().find((candidate) => candidate.job === job);
    if (!run) return;
    for (const worker of run.taskCounts.keys()) worker.stop(reason);
    if (this.#stacks.get(run.owner)!.length === 1) run.owner.stop(reason);
    this.#endRun(run);
  }

  #declareDuration(run: JobRun, durationSeconds: number): void {
    run.isLong = durationSeconds >= MIN_LONG_JOB_SECONDS;
    if (run.isLong && this.#idle.length === 0) this.#startSpareThread(run);
    if (this.isFifo) return;
    run.job.durationSeconds = durationSeconds;
    const stack = this.#stacks.get(run.owner)!;
    const preempted = stack[stack.indexOf(run) - 1];
    if (preempted && !canPreempt(run.job, preempted.job)) {
      this.#enqueue(run.job);
      this.#endRun(run);
    } else this.#startQueued();
  }

  #createPoolApi(run: JobRun, onProgress: Control["onProgress"], services: object): PoolApi {
    // An error fails the job here, so that the caller receives the error itself rather than a clone.
    const guardService =
      (service: (...values: never[]) => unknown) =>
      (...values: unknown[]) =>
        run.serve(() =>
          Promise.try(service, ...(values as never[])).catch((error) => run.hasEnded || this.#fail(run.job, error)),
        ) as never;
    const reportProgress = (fraction: number) => {
      try {
        if (!run.hasEnded) onProgress?.(fraction);
      } catch (error) {
        this.#fail(run.job, error);
      }
    };
    const declareDuration = (durationSeconds: number) => this.#declareDuration(run, durationSeconds);
    return {
      reportProgress,
      hasIdleThread: guardService(() => this.#hasIdleThread),
      map: guardService((taskName: string, inputs: unknown[], progressRange?: ProgressRange) =>
        this.#map(
          run,
          taskName,
          inputs,
          (fraction) => progressRange && reportProgress(interpolateProgress(progressRange, fraction)),
        ),
      ),
      canDispatch: guardService((inputIndex: number) => this.#canDispatch(run, inputIndex)),
      dispatch: guardService((taskName: string, input: unknown) => this.#dispatch(run, taskName, input)),
      services: Object.fromEntries(
        Object.entries({ ...services, declareDuration, checkpoint() {} }).map(([name, service]) => [
          name,
          guardService(service),
        ]),
      ),
    };
  }

  /** Queued jobs take priority over dispatched tasks. */
  #findWorkerWithCapacity(run: JobRun): Thread | undefined {
    if (this.#queued.length > 0) return undefined;
    return [...run.taskCounts].find(([, taskCount]) => taskCount > 0 && taskCount < MAX_DISPATCHED_TASKS)?.[0];
  }

  /** Starts one thread at a time in the background, for later tasks. */
  #startSpareThread(run: JobRun): void {
    if (!this.#hasIdleThread || run.taskCounts.keys().some((worker) => !worker.hasStarted)) return;
    const worker = this.#acquireWorker(run);
    const release = () => this.#releaseWorker(run, worker);
    worker.call(async () => {}).then(release, release);
  }

  /** Never blocks on thread start-up. */
  #canDispatch(run: JobRun, inputIndex: number): boolean {
    if (inputIndex < MIN_INLINE_INPUTS && !run.isLong) return false;
    if (this.#findWorkerWithCapacity(run) || this.#idle.length > 0) return true;
    this.#startSpareThread(run);
    return false;
  }

  async #dispatch(run: JobRun, taskName: string, input: unknown): Promise<unknown> {
    const runOn = (thread: Thread) =>
      thread.call((api) => api.runTask(taskName, markTransferable(input))).then(markTransferable);
    const worker = this.#findWorkerWithCapacity(run) ?? (this.#hasIdleThread ? this.#acquireWorker(run) : undefined);
    // Another job may have acquired the idle thread since `canDispatch`.
    if (!worker) return runOn(run.owner);
    const addTaskCount = (change: number) => run.taskCounts.set(worker, run.taskCounts.get(worker)! + change);
    addTaskCount(1);
    return runOn(worker).finally(() => {
      if (addTaskCount(-1).get(worker) === 0) this.#releaseWorker(run, worker);
    });
  }

  /** Resolves at the last output, without awaiting a thread that is still starting. */
  #map(run: JobRun, taskName: string, inputs: unknown[], onProgress: (fraction: number) => unknown) {
    const { promise, resolve, reject } = Promise.withResolvers<unknown[]>();
    const outputs: unknown[] = [];
    let nextIndex = 0;
    let doneCount = 0;
    const drain = (thread: Thread) =>
      thread
        .call(async (api) => {
          while (nextIndex < inputs.length && (thread === run.owner || this.#queued.length === 0)) {
            const index = nextIndex++;
            const runTask = () => api.runTask(taskName, inputs[index]);
            outputs[index] = await (thread === run.owner ? run.serve(runTask) : runTask());
            onProgress(++doneCount / inputs.length);
            if (doneCount === inputs.length) resolve(outputs);
          }
        })
        .catch(reject);
    void drain(run.owner);
    for (let count = 1; count < inputs.length && this.#hasIdleThread; count++) {
      const worker = this.#acquireWorker(run);
      void drain(worker).then(() => this.#releaseWorker(run, worker));
    }
    return promise;
  }
}

export function createDisposedError(): VoxsceneError {
  return new VoxsceneError("DISPOSED", "The analyzer has been disposed of. Call createAnalyzer for a new one.");
}
