/** Long-running jobs with their progress, and the messages of the status bar. */
import { type Signal, signal } from "@preact/signals";
import { toPageWording } from "../wording.ts";

export interface Job {
  title: string;
  /** A `performance.now()` timestamp. */
  startedAt: number;
  /** 0 to 1, rounded to hundredths to limit repaints. */
  progress: Signal<number>;
  cancel(): void;
}

export interface JobControls {
  signal: AbortSignal;
  onProgress(progress: number): void;
}

export const jobs = signal<readonly Job[]>([]);
/** The errors since the user's last command. */
export const errorMessages = signal<readonly string[]>([]);
/** The outcome of the last command. */
export const statusMessage = signal("");

export function reportError(error: unknown): void {
  const message = toPageWording(error instanceof Error ? error.message : String(error));
  errorMessages.value = [...new Set([...errorMessages.value, message])];
}

export function clearErrors(): void {
  if (errorMessages.value.length > 0) errorMessages.value = [];
}

/** Lists the job while `action` runs. Returns `undefined` if it fails or is cancelled. */
export async function runJob<Output>(
  title: string,
  action: (controls: JobControls) => Promise<Output>,
  controller = new AbortController(),
): Promise<Output | undefined> {
  const cancel = () => {
    controller.abort();
    statusMessage.value = `Cancelled: ${title}`;
  };
  const job: Job = { title, startedAt: performance.now(), progress: signal(0), cancel };
  const onProgress = (progress: number) => (job.progress.value = Math.ceil(progress * 100) / 100);
  jobs.value = [...jobs.value, job];
  try {
    const output = await action({ signal: controller.signal, onProgress });
    return controller.signal.aborted ? undefined : output;
  } catch (error) {
    if (!controller.signal.aborted) reportError(error);
    return undefined;
  } finally {
    jobs.value = jobs.value.filter((other) => other !== job);
  }
}
