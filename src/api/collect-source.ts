/** Extracts one source's clips from its recordings, and merges them with the clips that it already has. */
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import { VoxsceneError } from "../errors.ts";
import type { ApiJobs } from "../jobs/index.ts";
import {
  countSamples,
  createSource,
  excludeDuplicates,
  limitClips,
  MAX_SOURCE_SAMPLES,
  MAX_SOURCE_SECONDS,
  MUTED_LEVEL_DBFS,
  mergeClips,
  toRecordingId,
} from "../library/clips.ts";
import type { Clip, Source, SourceKind } from "../library/source.ts";
import type { TimeRange } from "../result/ranges.ts";
import type { Pool } from "../workers/pool.ts";
import { type Control, splitProgress } from "../workers/progress.ts";
import { type AudioInput, openAudioInput } from "./input.ts";
import type { LibraryWarning } from "./library-check.ts";

const MIN_SECONDS = 0.5;

/** A recording of a source, optionally restricted to time ranges and a channel. */
export interface Excerpt {
  audio: AudioInput;
  /** The time ranges to enrol; by default the whole recording. A result's turns or backgrounds are valid ranges. */
  ranges?: readonly TimeRange[] | undefined;
  /** The 1-based channel to use; by default the downmix of all. */
  channel?: number | undefined;
  /** The 1-based audio track to use; by default the file's default track. */
  track?: number | undefined;
}

export interface SourceExcerpts {
  kind: SourceKind;
  name: string;
  excerpts: Excerpt[];
}

function formatDuration(sampleCount: number): string {
  return `${(sampleCount / ANALYSIS_RATE_HZ).toFixed(1)} s`;
}

function describeContent(kind: SourceKind): string {
  return kind === "speaker" ? "speech" : "non-speech audio";
}

function checkMinDuration(
  { kind, name }: SourceExcerpts,
  sampleCount: number,
  isCleaned: boolean,
  causes: readonly string[],
): void {
  if (sampleCount >= MIN_SECONDS * ANALYSIS_RATE_HZ) return;
  const problem = `The audio for the ${kind} "${name}" contains ${formatDuration(sampleCount)} of ${describeContent(kind)}`;
  const remedy = isCleaned ? "Provide about 30 s, or enrol it unprocessed with --as-is." : "Provide about 30 s.";
  throw new VoxsceneError(
    "EMPTY_SOURCE",
    [`${problem}; the minimum is ${MIN_SECONDS} s.`, ...causes.slice(0, 1), remedy].join(" "),
  );
}

/** Returns the merged source, the `clips` that are new to it, and a warning for each omission and for stored babble. */
export async function collectSource(
  pool: Pool<ApiJobs>,
  existing: Source | undefined,
  group: SourceExcerpts,
  shouldClean: (excerpt: Excerpt) => boolean,
  control: Control,
): Promise<{ source: Source; clips: Clip[]; warnings: LibraryWarning[] }> {
  const { kind, name, excerpts } = group;
  const controls = splitProgress(
    control,
    excerpts.map(() => 1),
  );
  const omissions: string[] = [];
  const warnings: LibraryWarning[] = [];
  const existingClips = existing?.readClips() ?? [];
  let addedClips: Clip[] = [];
  let extractedSamples = 0;
  let offeredSamples = countSamples(existingClips);
  for (const [index, excerpt] of excerpts.entries()) {
    await using input = await openAudioInput(excerpt.audio, control.signal, excerpt.track);
    const request = { ...excerpt, audio: input.posted, kind, shouldClean: shouldClean(excerpt) };
    const [{ clips, stopSeconds, isMuted, hasBabble }, sha256] = await input.awaitWithHash(
      pool.run("extractClips", request, controls[index]),
    );
    const { displayName } = input.posted;
    if (isMuted) omissions.push(`${displayName} is below ${MUTED_LEVEL_DBFS} dBFS, like a muted microphone.`);
    else if (clips.length === 0) omissions.push(`${displayName} contains no ${describeContent(kind)}.`);
    if (hasBabble) {
      const problem = `${displayName} has talk throughout, which is stored in the noise "${name}"`;
      warnings.push({
        code: "BABBLE",
        kind,
        names: [name],
        message: `${problem}. If it is private, remove that noise.`,
      });
    }
    if (stopSeconds) omissions.push(`${displayName} was read only up to ${stopSeconds.toFixed(1)} s.`);
    const recording = toRecordingId(sha256, excerpt.channel, excerpt.track);
    const newClips = excludeDuplicates(clips, [...existingClips, ...addedClips]);
    extractedSamples += countSamples(clips);
    offeredSamples += countSamples(newClips);
    addedClips = limitClips([...addedClips, ...newClips.map((clip) => ({ ...clip, recording }))]);
    controls[index]!.onProgress?.(1);
  }
  checkMinDuration(group, extractedSamples, excerpts.some(shouldClean), omissions);
  const source = createSource(kind, name, mergeClips(existingClips, addedClips));
  if (offeredSamples > MAX_SOURCE_SAMPLES) {
    const rule = `a source keeps ${MAX_SOURCE_SECONDS} s, spread over its recordings`;
    omissions.push(`${formatDuration(offeredSamples - source.sampleCount)} exceeds the limit; ${rule}.`);
  }
  for (const omission of omissions) {
    const message = `Audio for the ${kind} "${name}" was left out: ${omission}`;
    warnings.push({ code: "AUDIO_LEFT_OUT", kind, names: [name], message });
  }
  return { source, clips: addedClips, warnings };
}
