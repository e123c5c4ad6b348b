/**
 * Child processes of a worker thread. Only the event loop that spawned a process reaps it, so terminating the worker
 * would leave a zombie. A worker with live children is therefore asked to kill and reap them, and then to exit.
 */
import { type ChildProcessWithoutNullStreams, type SpawnOptions, spawn } from "node:child_process";
import { parentPort, type Worker, workerData } from "node:worker_threads";

/** Set in the shared state once the worker must stop. The lower bits count its live children. */
const STOP_FLAG = 1 << 30;

export interface Child extends AsyncDisposable {
  process: ChildProcessWithoutNullStreams;
  /** The exit status, `null` after a signal, or the error of a failed spawn. */
  closed: Promise<number | null | Error>;
}

/** Returns the value to pass to a worker as `workerData.childState`. */
export function createChildState(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4));
}

/** Terminates `worker`, immediately unless it has live children. */
export function terminateWorker(worker: Worker, childState: Int32Array): void {
  const previous = Atomics.or(childState, 0, STOP_FLAG);
  if (previous === 0) void worker.terminate();
  else if (previous < STOP_FLAG) worker.postMessage("stop");
}

const sharedState: Int32Array | undefined = workerData?.childState;

/** In a worker, `process.exit` ends only that thread. */
function addChildCount(change: number): void {
  if (sharedState && Atomics.add(sharedState, 0, change) + Math.min(0, change) === STOP_FLAG) process.exit();
}

/** Spawns `command` with piped standard streams. Disposal kills it, and awaits its exit. */
export function spawnChild(command: string, args: string[], options: SpawnOptions = {}): Child {
  addChildCount(1);
  let child: ChildProcessWithoutNullStreams;
  try {
    child = spawn(command, args, { ...options, windowsHide: true }) as ChildProcessWithoutNullStreams;
  } catch (error) {
    addChildCount(-1);
    throw error;
  }
  function killChild(): void {
    // Unread output would prevent the "close" event.
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
    child.kill("SIGKILL");
  }
  const port = sharedState && parentPort;
  port?.on("message", killChild);
  const closed = new Promise<number | null | Error>((resolve) =>
    child.on("error", resolve).on("close", resolve),
  ).finally(() => {
    port?.off("message", killChild);
    addChildCount(-1);
  });
  return {
    process: child,
    closed,
    async [Symbol.asyncDispose]() {
      killChild();
      await closed;
    },
  };
}
