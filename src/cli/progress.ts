/** A progress bar on standard error, and Ctrl-C as an abort signal. */
import type { SingleBar } from "cli-progress";

/** No bar is shown for work that completes within this delay, or reports no progress. */
const BAR_DELAY_MS = 500;
const LOG_INTERVAL_MS = 10_000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface Progress {
  signal: AbortSignal;
  onProgress(progress: number): void;
  /** Hides the bar while `print` runs. */
  suspendBar(print: () => void): void;
}

/**
 * Aborts the signal on SIGINT, SIGTERM or SIGHUP, so that `action` can clean up. A repeated signal kills the process.
 */
export async function withInterrupt<Output>(action: (signal: AbortSignal) => Promise<Output>): Promise<Output> {
  const controller = new AbortController();
  const removeListeners = () => {
    for (const name of SIGNALS) process.off(name, onSignal);
  };
  function onSignal(name: NodeJS.Signals): void {
    if (controller.signal.aborted) {
      removeListeners();
      process.kill(process.pid, name);
    }
    controller.abort();
  }
  // Not `once`: proper-lockfile kills the process if its own listener is the only one left.
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await action(controller.signal);
  } finally {
    removeListeners();
  }
}

function formatTimeRemaining(progress: number, elapsedMs: number): string {
  if (progress <= 0) return "";
  const seconds = Math.ceil((elapsedMs * (1 - progress)) / progress / 1000);
  if (seconds < 90) return `${seconds} s left`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes} min left` : `${Math.floor(minutes / 60)} h ${minutes % 60} min left`;
}

/** On a TTY the bar is redrawn, and cleared at the end; otherwise one line is logged every 10 s. */
export async function withProgress<Output>(label: string, action: (progress: Progress) => Promise<Output>) {
  const startTimeMs = performance.now();
  const isTerminal = process.stderr.isTTY;
  let progress = 0;
  let bar: SingleBar | undefined;
  let showTimeMs = startTimeMs + (isTerminal ? BAR_DELAY_MS : LOG_INTERVAL_MS / 2);
  let isDone = false;
  const createPayload = () => ({ left: formatTimeRemaining(progress, performance.now() - startTimeMs) });

  async function showBar(): Promise<void> {
    showTimeMs = Number.POSITIVE_INFINITY;
    const { default: bars } = await import("cli-progress");
    if (isDone) return;
    const format = `${label} {bar} {percentage}%  {left}`;
    const options = { format, barsize: 30, clearOnComplete: true, noTTYOutput: true, notTTYSchedule: LOG_INTERVAL_MS };
    bar = new bars.SingleBar({ ...options, linewrap: true }, bars.Presets.shades_classic);
    bar.start(1, progress, createPayload());
  }
  function onProgress(newProgress: number): void {
    progress = newProgress;
    if (performance.now() >= showTimeMs) void showBar();
    bar?.update(progress, createPayload());
  }
  function suspendBar(print: () => void): void {
    if (isTerminal) bar?.stop();
    print();
    if (isTerminal) bar?.start(1, progress, createPayload());
  }

  try {
    return await withInterrupt((signal) => action({ signal, onProgress, suspendBar }));
  } finally {
    isDone = true;
    bar?.stop();
  }
}
