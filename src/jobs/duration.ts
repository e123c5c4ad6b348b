/** The duration of a recording before its analysis: for a probe, a limit, and the scheduler. */
import type { AudioSource } from "../audio/source.ts";
import { VoxsceneError } from "../errors.ts";
import type { SchedulerService } from "../workers/protocol.ts";

export interface AudioProbe {
  durationSeconds: number;
  /** True if `durationSeconds` comes from the header or the bit rate, rather than from a count of all samples. */
  isDurationEstimated: boolean;
  sampleRateHz: number;
  channelCount: number;
}

export interface DurationLimit {
  maxDurationSeconds?: number | undefined;
}

const PROBE_SECONDS = 30;
/** A recording that declares no duration is scheduled as at most this long. */
const MAX_COUNTED_SECONDS = 120;

/** Decodes until the end, or until more than `maxSeconds`, and returns the seconds decoded. */
async function countSeconds(source: AudioSource, maxSeconds: number, onBlock?: () => unknown): Promise<number> {
  const { sampleRateHz } = source.format;
  let sampleCount = 0;
  for await (const [samples] of source.readBlocks()) {
    sampleCount += samples!.length;
    if (sampleCount / sampleRateHz > maxSeconds) break;
    await onBlock?.();
  }
  return sampleCount / sampleRateHz;
}

export async function probeSource(source: AudioSource): Promise<AudioProbe> {
  await countSeconds(source, Number.isFinite(source.expectedSeconds) ? PROBE_SECONDS : Number.POSITIVE_INFINITY);
  const { sampleRateHz, channelCount } = source.format;
  const isDurationEstimated = source.sampleCount === undefined;
  return { durationSeconds: source.expectedSeconds, isDurationEstimated, sampleRateHz, channelCount };
}

/**
 * Declares the duration of `source` to the scheduler, and checks it against the limit. The samples are counted, since a
 * header can be wrong.
 * @throws `LIMIT_EXCEEDED`, after decoding at most the limit.
 */
export async function admitSource(
  source: AudioSource,
  { maxDurationSeconds = Number.POSITIVE_INFINITY }: DurationLimit,
  scheduler: SchedulerService,
): Promise<void> {
  const { expectedSeconds } = source;
  const seconds = Number.isFinite(expectedSeconds) ? expectedSeconds : await countSeconds(source, MAX_COUNTED_SECONDS);
  // A recording that is expected to exceed the limit keeps its priority, so that it is rejected without a wait.
  if (seconds <= maxDurationSeconds) await scheduler.declareDuration(seconds);
  if (!Number.isFinite(maxDurationSeconds)) return;
  const countedSeconds = await countSeconds(source, maxDurationSeconds, () => scheduler.checkpoint());
  if (countedSeconds > maxDurationSeconds) {
    const message = `${source.name} is longer than maxDurationSeconds, ${maxDurationSeconds} s. Shorten it, or raise the limit.`;
    throw new VoxsceneError("LIMIT_EXCEEDED", message);
  }
  await scheduler.declareDuration(countedSeconds);
}
