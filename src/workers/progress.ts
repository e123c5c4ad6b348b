/** Progress reporting for work that consists of several stages. */
import { sum } from "../compute/lists.ts";
import type { JobContext, ProgressRange } from "../engines/task.ts";

/** Cancellation and progress of a long-running call. */
export interface Control {
  /** Aborts the work immediately. The call then rejects with the code `ABORTED`. */
  signal?: AbortSignal | undefined;
  /** Called with the completed fraction of the work, 0 to 1. */
  onProgress?: ((progress: number) => void) | undefined;
}

/** Maps a stage's `progress`, 0 to 1, into its range of the job's. */
export function interpolateProgress([start, end]: ProgressRange, progress: number): number {
  return start + (end - start) * progress;
}

/** A context whose progress, 0 to 1, maps to `stageRange` of `context`. */
export function createStageContext(context: JobContext, stageRange: ProgressRange): JobContext {
  const toJobProgress = (progress: number) => interpolateProgress(stageRange, progress);
  return {
    ...context,
    map: (task, inputs, range) =>
      context.map(task, inputs, range && [toJobProgress(range[0]), toJobProgress(range[1])]),
    reportProgress: (progress) => context.reportProgress(toJobProgress(progress)),
  };
}

/** One `Control` per weight. `onProgress` receives the weighted mean of their progress, which never decreases. */
export function splitProgress({ signal, onProgress }: Control, weights: readonly number[]): Control[] {
  const totalWeight = sum(weights);
  let completedWeight = 0;
  return weights.map((weight) => {
    let maxProgress = 0;
    return {
      signal,
      onProgress(progress) {
        if (progress <= maxProgress || weight === 0) return;
        completedWeight += (progress - maxProgress) * weight;
        maxProgress = progress;
        // Rounded, since accumulated floating-point error would end just below 1.
        onProgress?.(Number((completedWeight / totalWeight).toFixed(6)));
      },
    };
  });
}
