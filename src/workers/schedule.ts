/**
 * The scheduling policy: earliest deadline first (Liu and Layland, 1973). A job's deadline is its arrival time plus its
 * duration, the seconds of audio that it processes. Short jobs therefore overtake long ones, but not indefinitely, and
 * jobs without a duration run in FIFO order.
 */

export interface Schedulable {
  readonly arrivalSeconds: number;
  /** 0 until it is known. */
  durationSeconds: number;
}

/**
 * A job preempts only one that is more than this many times as long. It then waits for at most twice its own run time,
 * and the number of suspended jobs on a thread is logarithmic in the range of durations.
 */
const MIN_PREEMPTION_RATIO = 2;

export function compareDeadlines(first: Schedulable, second: Schedulable): number {
  return first.arrivalSeconds + first.durationSeconds - (second.arrivalSeconds + second.durationSeconds);
}

export function canPreempt(job: Schedulable, runningJob: Schedulable): boolean {
  return (
    compareDeadlines(job, runningJob) < 0 && MIN_PREEMPTION_RATIO * job.durationSeconds < runningJob.durationSeconds
  );
}
