/**
 * Extracts a source's clips from one recording, in a worker. It buffers one window at a time, and stops at
 * `MAX_SOURCE_SECONDS`.
 */
import { SampleQueue } from "../audio/queue.ts";
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import type { Recording } from "../engines/engine.ts";
import type { JobContext } from "../engines/task.ts";
import { VoxsceneError } from "../errors.ts";
import { countSamples, MAX_SOURCE_SAMPLES, MAX_SOURCE_SECONDS, MUTED_LEVEL_DBFS, toClips } from "../library/clips.ts";
import type { Clip, SourceKind } from "../library/source.ts";
import { intersectRanges, type TimeRange, uniteRanges } from "../result/ranges.ts";
import { type AudioWindow, extractNoise, extractSpeech, sliceWindow } from "./cleaning.ts";
import { openPostedAudio, type PostedAudio, toProgressRecording } from "./input.ts";

/** Context on each side of a range, from which separation estimates the noise. */
const CONTEXT_SECONDS = 5;
/** A range may end this long after the recording, since times are often rounded up. */
const END_TOLERANCE_SECONDS = 1;
const WHOLE_RECORDING = { startSeconds: 0, endSeconds: Number.POSITIVE_INFINITY };

export interface ClipsRequest {
  audio: PostedAudio;
  kind: SourceKind;
  ranges?: readonly TimeRange[] | undefined;
  channel?: number | undefined;
  shouldClean: boolean;
}

export interface Extraction {
  clips: Clip[];
  /** The time after which requested audio was not read, because the clips had reached the limit. */
  stopSeconds?: number;
  /** True if a noise was left out because it is below `MUTED_LEVEL_DBFS`. */
  isMuted: boolean;
  /** True if a noise's clips include turns that are babble. */
  hasBabble: boolean;
}

/** Yields one window per range, split at `MAX_SOURCE_SECONDS`. Reading stops after the last range. */
async function* readWindows(recording: Recording, ranges: readonly TimeRange[]): AsyncGenerator<AudioWindow> {
  const pending = ranges.map(({ startSeconds, endSeconds }) => ({
    start: Math.round(startSeconds * ANALYSIS_RATE_HZ),
    end: Math.round(endSeconds * ANALYSIS_RATE_HZ),
  }));
  const queue = new SampleQueue();
  const takeWindow = (start: number) => ({
    bandwidthHz: recording.bandwidthHz,
    startSeconds: start / ANALYSIS_RATE_HZ,
    samples: queue.takeArray(),
  });
  let blockStart = 0;
  for await (const block of recording.readBlocks()) {
    for (let range = pending[0]; range && range.start < blockStart + block.length; range = pending[0]) {
      const end = Math.min(range.end, range.start + MAX_SOURCE_SECONDS * ANALYSIS_RATE_HZ);
      queue.push(block.slice(Math.max(0, range.start - blockStart), end - blockStart));
      if (end > blockStart + block.length) break;
      yield takeWindow(range.start);
      range.start = end;
      if (end === range.end) pending.shift();
    }
    if (pending.length === 0) return;
    blockStart += block.length;
  }
  if (queue.length > 0) yield takeWindow(pending[0]!.start);
}

function checkRangesFit(ranges: readonly TimeRange[], durationSeconds: number, displayName: string): void {
  for (const { startSeconds, endSeconds } of ranges) {
    const endsLate = Number.isFinite(endSeconds) && endSeconds > durationSeconds + END_TOLERANCE_SECONDS;
    if (startSeconds < durationSeconds && !endsLate) continue;
    const range = endsLate ? `ends at ${endSeconds}` : `starts at ${startSeconds}`;
    const problem = `A range ${range} s, and ${displayName} ends at ${durationSeconds.toFixed(1)} s`;
    throw new VoxsceneError("INVALID_INPUT", `${problem}. Use ranges within the recording.`);
  }
}

/** True if the RMS level of `samples`, without their DC offset, is below `MUTED_LEVEL_DBFS`. */
function isBelowMutedLevel(samples: Float32Array): boolean {
  let [total, energy] = [0, 0];
  for (let index = 0; index < samples.length; index++) {
    total += samples[index]!;
    energy += samples[index]! ** 2;
  }
  const power = Math.max(0, energy / samples.length - (total / samples.length) ** 2);
  return 10 * Math.log10(power) < MUTED_LEVEL_DBFS;
}

export async function extractClips(
  { audio, kind, ranges, channel, shouldClean }: ClipsRequest,
  context: JobContext,
): Promise<Extraction> {
  await using source = await openPostedAudio(audio);
  const requestedRanges = ranges ? uniteRanges(ranges) : [WHOLE_RECORDING];
  const recording = toProgressRecording(source, channel, context.reportProgress);
  const clips: Clip[] = [];
  let isMuted = false;
  let hasBabble = false;
  for await (const window of readWindows(recording, uniteRanges(requestedRanges, shouldClean ? CONTEXT_SECONDS : 0))) {
    const { startSeconds, samples } = window;
    const windowRanges = intersectRanges(
      [{ startSeconds, endSeconds: startSeconds + samples.length / ANALYSIS_RATE_HZ }],
      requestedRanges,
    );
    if (windowRanges.length === 0) continue;
    let excerpts = sliceWindow(window, windowRanges);
    if (shouldClean && kind === "speaker") {
      excerpts = await extractSpeech(window, windowRanges, ranges === undefined, context);
    } else if (shouldClean) {
      const noise = await extractNoise(window, windowRanges, context);
      excerpts = noise.excerpts.filter((excerpt) => !isBelowMutedLevel(excerpt));
      isMuted ||= excerpts.length < noise.excerpts.length;
      hasBabble ||= noise.hasBabble;
    }
    clips.push(...toClips(excerpts, recording.bandwidthHz));
    const endSeconds = windowRanges.at(-1)!.endSeconds;
    const hasMore = Math.min(requestedRanges.at(-1)!.endSeconds, source.expectedSeconds) > endSeconds;
    if (countSamples(clips) >= MAX_SOURCE_SAMPLES && hasMore)
      return { clips, isMuted, hasBabble, stopSeconds: endSeconds };
  }
  // `sampleCount` is defined only if the recording was read to its end.
  if (ranges && source.sampleCount !== undefined) checkRangesFit(ranges, source.expectedSeconds, audio.displayName);
  return { clips, isMuted, hasBabble };
}
