/** The state of a job, and of one attempt to run it on a thread. */
import { RUN_ENDED } from "./protocol.ts";
import type { Schedulable } from "./schedule.ts";
import type { Thread } from "./thread.ts";

export interface QueuedJob extends Schedulable {
  start(run: JobRun): void;
  reject(reason: unknown): void;
}

export class JobRun {
  readonly job: QueuedJob;
  /** The thread that runs the job. It may also hold suspended jobs. */
  readonly owner: Thread;
  /** The other threads that run its tasks, each with its number of pending dispatched tasks. */
  readonly taskCounts = new Map<Thread, number>();
  /** True if the job has enough audio for other threads to help from its start. */
  isLong = false;
  readonly #rejecters = new Set<(reason: unknown) => void>();
  #resumption: PromiseWithResolvers<void> | undefined;
  #hasEnded = false;

  constructor(job: QueuedJob, owner: Thread) {
    this.job = job;
    this.owner = owner;
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** Takes effect at the job's next call to the pool. */
  suspend(): void {
    this.#resumption ??= Promise.withResolvers();
  }

  resume(): void {
    this.#resumption?.resolve();
    this.#resumption = undefined;
  }

  /** Rejects the job's pending and later calls to the pool, which unwinds it if its thread is not terminated. */
  end(): void {
    this.#hasEnded = true;
    for (const reject of this.#rejecters) reject(RUN_ENDED);
    this.resume();
  }

  /** Serves one call of the job. The reply is withheld while the job is suspended. */
  async serve<Output>(action: () => Output): Promise<Awaited<Output>> {
    await this.#waitUntilRunning();
    const { promise, resolve, reject } = Promise.withResolvers<Output>();
    this.#rejecters.add(reject);
    Promise.try(action).then(resolve, reject);
    const output = await promise.finally(() => this.#rejecters.delete(reject));
    await this.#waitUntilRunning();
    return output;
  }

  async #waitUntilRunning(): Promise<void> {
    while (this.#resumption) await this.#resumption.promise;
    if (this.#hasEnded) throw RUN_ENDED;
  }
}
