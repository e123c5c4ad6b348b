/** The stored review of each recent recording, and the optional copy of its audio. */
import type { AnalysisResult } from "../../src/index.ts";
import { applyRenames, type Renames } from "../model/renames.ts";
import type { Review } from "../model/review.ts";
import { parseReview, type SerializedReview, serializeReview } from "../model/serialization.ts";
import { listKeys, readRecord, type StoredRecord, writeRecord } from "./records.ts";

/** The number is the version of `StoredReview`. */
const REVIEW_PREFIX = "review-1/";
const AUDIO_PREFIX = "audio/";
/** Audio copies leave the rest of the quota to reviews and the library, which cannot be recreated. */
const MAX_QUOTA_FRACTION = 0.8;

export interface StoredReview {
  review: Review;
  strength: number;
  /** Milliseconds since the epoch. */
  savedAt: number;
}

/** Earlier versions stored the review as an object. */
type ReviewRecord = Omit<StoredReview, "review"> & { review: SerializedReview | Review };

export interface RecentRecording {
  key: string;
  input: AnalysisResult["input"];
  savedAt: number;
  /** The size of the audio copy; `null` without one. */
  audioByteCount: number | null;
}

/** Each channel and track of a recording has its own review. */
export function getReviewKey(input: Pick<AnalysisResult["input"], "sha256" | "channel" | "track" | "defaultTrack">) {
  const track = input.track === input.defaultTrack ? "" : input.track;
  return `${REVIEW_PREFIX}${input.sha256}/${input.channel ?? ""}/${track}`;
}

function toStoredReview({ review, ...record }: StoredRecord<ReviewRecord>): StoredRecord<StoredReview> {
  return { ...record, review: "json" in review ? parseReview(review) : review };
}

export async function readReview(key: string): Promise<StoredRecord<StoredReview> | undefined> {
  const record = await readRecord<ReviewRecord>(key);
  return record && toStoredReview(record);
}

/** Has the parameters, result and errors of `writeRecord`. */
export function writeReview(key: string, stored: StoredReview | undefined, canReplace: (revision?: number) => boolean) {
  const record: ReviewRecord | undefined = stored && { ...stored, review: serializeReview(stored.review) };
  return writeRecord(key, record, canReplace);
}

export async function readAudioCopy(sha256: string): Promise<File | undefined> {
  return (await readRecord<{ file: File }>(AUDIO_PREFIX + sha256))?.file;
}

/** Returns false if there is no room for the copy. */
export async function storeAudioCopy(sha256: string, file: File): Promise<boolean> {
  if (await readAudioCopy(sha256)) return true;
  const { usage = 0, quota = Number.POSITIVE_INFINITY } = (await navigator.storage?.estimate()) ?? {};
  if (usage + file.size > MAX_QUOTA_FRACTION * quota) return false;
  await writeRecord(AUDIO_PREFIX + sha256, { file });
  return true;
}

export async function hasAudioCopies(): Promise<boolean> {
  return (await listKeys(AUDIO_PREFIX)).length > 0;
}

export async function eraseAudioCopies(): Promise<void> {
  for (const key of await listKeys(AUDIO_PREFIX)) await writeRecord(key, undefined);
}

/** The latest first. */
export async function listRecentRecordings(): Promise<RecentRecording[]> {
  const recents: RecentRecording[] = [];
  for (const key of await listKeys(REVIEW_PREFIX)) {
    const stored = await readRecord<ReviewRecord>(key);
    if (!stored) continue;
    const { input } = toStoredReview({ ...stored, review: { ...stored.review, transcriptJson: undefined } }).review
      .analysis;
    const audioByteCount = (await readAudioCopy(input.sha256))?.size ?? null;
    recents.push({ key, input, savedAt: stored.savedAt, audioByteCount });
  }
  return recents.sort((first, second) => second.savedAt - first.savedAt);
}

/** The audio copy is erased with the last review of it. */
export async function eraseRecentRecording({ key, input }: RecentRecording): Promise<void> {
  await writeRecord(key, undefined);
  const otherKeys = await listKeys(REVIEW_PREFIX + input.sha256);
  if (otherKeys.length === 0) await writeRecord(AUDIO_PREFIX + input.sha256, undefined);
}

export async function renameInStoredReviews(renames: Renames, excludedKeys: readonly string[]): Promise<void> {
  for (const key of new Set(await listKeys(REVIEW_PREFIX)).difference(new Set(excludedKeys))) {
    for (let isDone = false; !isDone;) {
      const stored = await readReview(key);
      const renamed = stored && { ...stored, review: applyRenames(stored.review, renames) };
      isDone = (await writeReview(key, renamed, (revision) => revision === stored?.revision)) !== null;
    }
  }
}
