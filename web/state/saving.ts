/** Stores each open recording's review as it changes, and mirrors the changes of other tabs. */
import { batch, effect } from "@preact/signals";
import { yieldToBrowser } from "../background/client.ts";
import type { StoredRecord } from "../storage/records.ts";
import { readReview, type StoredReview, writeReview } from "../storage/reviews.ts";
import { forgetRecording } from "./history.ts";
import { statusMessage } from "./jobs.ts";
import { getRecordingName, type Recording } from "./recordings.ts";

interface Saver {
  /** The record as this tab last read or wrote it. */
  stored: StoredRecord<StoredReview> | undefined;
  /** Serialises this recording's reads and writes. */
  queue: Promise<unknown>;
  stop?(): void;
}

const savers = new WeakMap<Recording, Saver>();

function enqueue<Output>(recording: Recording, action: (saver: Saver) => Promise<Output>): Promise<Output | undefined> {
  const saver = savers.get(recording);
  if (!saver) return Promise.resolve(undefined);
  const output = saver.queue.then(() => (savers.get(recording) === saver ? action(saver) : undefined));
  saver.queue = output.catch(() => {});
  return output;
}

/** Returns false if the record has been erased. */
async function adoptStored(recording: Recording, saver: Saver): Promise<boolean> {
  const stored = await readReview(recording.key);
  if (!stored || stored.revision === saver.stored?.revision) return stored !== undefined;
  // The strength describes this tab's audio.
  saver.stored = { ...stored, strength: recording.strength.value };
  batch(() => {
    forgetRecording(recording);
    recording.review.value = stored.review;
    recording.savedReview.value = stored.review;
    statusMessage.value = `Updated ${getRecordingName(recording)} from another tab`;
  });
  return true;
}

async function storeChanges(recording: Recording, saver: Saver): Promise<void> {
  const record = { review: recording.review.value, strength: recording.strength.value, savedAt: Date.now() };
  try {
    if (record.review !== saver.stored?.review || record.strength !== saver.stored.strength) {
      const canReplace = (revision?: number) => revision === undefined || revision === saver.stored?.revision;
      const revision = await writeReview(recording.key, record, canReplace);
      if (revision === null) return void (await adoptStored(recording, saver));
      saver.stored = { ...record, revision };
    }
    recording.savedReview.value = record.review;
    recording.saveError.value = null;
  } catch (error) {
    recording.saveError.value = (error as Error).message;
  }
}

/** Resolves when the current review is stored, or `saveError` is set. */
export async function saveRecording(recording: Recording): Promise<void> {
  await enqueue(recording, (saver) => storeChanges(recording, saver));
}

/** Reads what another tab stored. Returns false if it erased the record. */
export async function reloadRecording(recording: Recording): Promise<boolean> {
  return (await enqueue(recording, (saver) => adoptStored(recording, saver))) ?? true;
}

/** @param stored The record that the recording was opened from, if any. */
export function startSaving(recording: Recording, stored: Saver["stored"]): void {
  const saver: Saver = { stored, queue: Promise.resolve() };
  savers.set(recording, saver);
  saver.stop = effect(() => {
    void [recording.review.value, recording.strength.value];
    void yieldToBrowser().then(() => saveRecording(recording));
  });
}

export function stopSaving(recording: Recording): void {
  savers.get(recording)?.stop?.();
  savers.delete(recording);
}
