/** Erases what the browser keeps of recordings. */
import { formatCount } from "../../src/report/formatting.ts";
import { requestConfirmation } from "../state/confirmation.ts";
import { statusMessage } from "../state/jobs.ts";
import { findRecording, formatInputName, recordings } from "../state/recordings.ts";
import { saveRecording } from "../state/saving.ts";
import { keepsAudioCopies } from "../storage/preferences.ts";
import { eraseAudioCopies, eraseRecentRecording, hasAudioCopies, type RecentRecording } from "../storage/reviews.ts";
import { removeRecording } from "./recordings.ts";

/** An open recording is closed too. Others are then saved, in case storage was full. */
export async function eraseRecents(recents: readonly RecentRecording[]): Promise<void> {
  const subject = recents.length === 1 ? formatInputName(recents[0]!.input) : formatCount(recents.length, "recording");
  const text =
    "The result, your corrections and any copy of the audio leave this browser. This cannot be undone. Your own files and the library are untouched.";
  if (!(await requestConfirmation({ title: `Erase ${subject}?`, text, action: "Erase" }))) return;
  for (const recent of recents) {
    const open = findRecording(recent.key);
    if (open) await saveRecording(open).then(() => removeRecording(open));
    await eraseRecentRecording(recent);
  }
  statusMessage.value = `Erased ${subject}`;
  await Promise.all(recordings.value.map(saveRecording));
}

export async function setKeepsAudioCopies(isKept: boolean): Promise<void> {
  keepsAudioCopies.value = isKept;
  const question = {
    title: "Erase the copies that it has?",
    text: "The browser will make no more copies. Erase the present ones too, if you still have the files.",
    action: "Erase",
  };
  if (!isKept && (await hasAudioCopies()) && (await requestConfirmation(question))) await eraseAudioCopies();
}
