/** Storage of a source's enrolment audio: level-normalised, deduplicated and limited in duration. */

import crc32 from "crc-32";
import { sampleEvenly, sumBy } from "../compute/lists.ts";
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import { allocateLengths, computeMaxLength } from "./allocation.ts";
import type { Clip, Source, SourceKind } from "./source.ts";

export const MAX_SOURCE_SECONDS = 120;
export const MAX_SOURCE_SAMPLES = MAX_SOURCE_SECONDS * ANALYSIS_RATE_HZ;
/** To meet `MAX_SOURCE_SAMPLES`, recordings and their clips are omitted instead of being trimmed below these lengths. */
const MIN_RECORDING_SAMPLES = 2 * ANALYSIS_RATE_HZ;
const MIN_TRIMMED_SAMPLES = 4 * ANALYSIS_RATE_HZ;
/** A noise below this RMS level, about 3 steps of 16-bit audio, is a recorder's residue and not a place's sound. */
export const MUTED_LEVEL_DBFS = -80;
/** −26 dBFS, the nominal speech level. */
const STORED_RMS = 0.05;

export function countSamples(clips: readonly { samples: ArrayLike<number> }[]): number {
  return sumBy(clips, ({ samples }) => samples.length);
}

/** Scales the `excerpts` of one recording by a common gain, limited to avoid clipping. Returns no clips for silence. */
export function toClips(excerpts: readonly Float32Array[], bandwidthHz: number): Clip[] {
  let energy = 0;
  let peak = 0;
  let count = 0;
  for (const samples of excerpts) {
    for (let index = 0; index < samples.length; index++) {
      energy += samples[index]! * samples[index]!;
      peak = Math.max(peak, Math.abs(samples[index]!));
    }
    count += samples.length;
  }
  if (peak === 0) return [];
  const gain = 32_767 * Math.min(STORED_RMS / Math.sqrt(energy / count), 1 / peak);
  return excerpts.map((excerpt) => {
    const samples = new Int16Array(excerpt.length);
    for (let index = 0; index < samples.length; index++) samples[index] = Math.round(excerpt[index]! * gain);
    return { samples, bandwidthHz };
  });
}

/**
 * Returns the `recording` of the clips from one channel, or the downmix, of the audio with the hash `sha256`. `track` is
 * undefined for the default track.
 */
export function toRecordingId(sha256: string, channel: number | undefined, track?: number): string {
  return sha256.slice(0, 16) + (track ? `:${track}` : "") + (channel ? `/${channel}` : "");
}

/** A trimmed clip is a prefix of its original. */
function isSameAudio({ samples: first }: Clip, { samples: second }: Clip): boolean {
  const [shorter, longer] = first.length < second.length ? [first, second] : [second, first];
  const isComparable = shorter.length === longer.length || shorter.length >= MIN_RECORDING_SAMPLES / 2;
  return isComparable && shorter.every((sample, index) => sample === longer[index]);
}

export function excludeDuplicates(clips: readonly Clip[], storedClips: readonly Clip[]): Clip[] {
  return clips.filter((clip) => !storedClips.some((other) => isSameAudio(clip, other)));
}

/** Returns the clips of each recording. The order is that of the IDs, which are hashes, so a prefix is a fair sample. */
function groupByRecording(clips: readonly Clip[]): Clip[][] {
  const groups = Map.groupBy(clips, ({ recording }) => recording ?? "");
  return [...groups.keys()].sort().map((id) => groups.get(id)!);
}

/** Limits `clips` to `budget` samples, divided equally among their recordings and spread evenly within each. */
export function limitClips(clips: readonly Clip[], budget = MAX_SOURCE_SAMPLES): Clip[] {
  if (countSamples(clips) <= budget) return [...clips];
  const recordingLengths = allocateLengths(
    groupByRecording(clips),
    countSamples,
    { budget, minLength: MIN_RECORDING_SAMPLES },
    (recordings, count) => recordings.slice(0, count),
  );
  const clipLengths = new Map(
    [...recordingLengths].flatMap(([group, length]) => [
      ...allocateLengths(
        group,
        ({ samples }) => samples.length,
        { budget: length, minLength: MIN_TRIMMED_SAMPLES },
        sampleEvenly,
      ),
    ]),
  );
  return clips.flatMap((clip) => {
    const length = clipLengths.get(clip);
    return length ? { ...clip, samples: clip.samples.slice(0, length) } : [];
  });
}

/**
 * Appends `added` to `existing`, within `MAX_SOURCE_SAMPLES`. The added recordings get their equal share, but displace
 * `existing` from at most half of the limit.
 */
export function mergeClips(existing: readonly Clip[], added: readonly Clip[]): Clip[] {
  const listLengths = (clips: readonly Clip[]) => groupByRecording(clips).map(countSamples);
  const maxLength = computeMaxLength([...listLengths(existing), ...listLengths(added)], MAX_SOURCE_SAMPLES);
  const addedSampleCount = sumBy(listLengths(added), (length) =>
    Math.min(length, Math.max(maxLength, MIN_RECORDING_SAMPLES)),
  );
  const freeSamples = MAX_SOURCE_SAMPLES - countSamples(existing);
  const newClips = limitClips(added, Math.max(freeSamples, Math.min(addedSampleCount, MAX_SOURCE_SAMPLES / 2)));
  return [...limitClips(existing, MAX_SOURCE_SAMPLES - countSamples(newClips)), ...newClips];
}

/** Creates a source without learnt arrays. */
export function createSource(kind: SourceKind, name: string, clips: Clip[]): Source {
  const checksum = clips.reduce(
    (crc, { samples }) => crc32.buf(new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength), crc),
    0,
  );
  return { kind, name, sampleCount: countSamples(clips), checksum, readClips: () => clips, learnt: {} };
}
