/** Finds a recording's file again after it has moved, or when its review was opened without it. */
import { computeSha256 } from "../../src/api/hash.ts";
import { iterateChunks } from "../../src/api/streams.ts";
import { requestFile } from "../state/confirmation.ts";
import { getInput, type Recording } from "../state/recordings.ts";
import { keepsAudioCopies } from "../storage/preferences.ts";
import { readAudioCopy, storeAudioCopy } from "../storage/reviews.ts";

export function computeFileSha256(file: File, signal?: AbortSignal): Promise<string> {
  return computeSha256(iterateChunks(file.stream()), signal);
}

/** A `File` is a reference to the disk, which fails once the file is moved or modified. */
async function isReadable(file: File): Promise<boolean> {
  const bytes = await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => null);
  return bytes?.byteLength === 1;
}

export function attachFile(recording: Recording, file: File): void {
  recording.file.value = file;
  if (recording.isDemo || !keepsAudioCopies.value) return;
  // Without a copy, the list of recent recordings says that it needs the file.
  storeAudioCopy(getInput(recording).sha256, file).catch(() => {});
}

/** Returns the recording's file or the browser's copy of it, whichever can be read. */
export async function findReadableFile(recording: Recording): Promise<File | null> {
  const current = recording.file.value;
  if (current && (await isReadable(current))) return current;
  const copy = await readAudioCopy(getInput(recording).sha256).catch(() => undefined);
  const replacement = copy && (await isReadable(copy)) ? copy : null;
  // The user may have supplied the file meanwhile.
  if (recording.file.value === current) recording.file.value = replacement;
  return recording.file.value;
}

/** Asks the user for the file if it cannot be found. Rejects if they decline, or choose another recording. */
export async function requireFile(recording: Recording, signal?: AbortSignal): Promise<File> {
  const readable = await findReadableFile(recording);
  if (readable) return readable;
  const { name, sha256 } = getInput(recording);
  const displayName = name ?? "the recording";
  const file = await requestFile({
    title: `Where is ${displayName}?`,
    text: "The page has no access to it: it may have been moved or changed. Choose it to carry on; your work is unaffected.",
    action: "Choose the file",
  });
  if (!file) throw new Error(`This needs the file ${displayName}. Try again when you have it.`);
  if ((await computeFileSha256(file, signal)) !== sha256)
    throw new Error(`${file.name} is not the recording that was analysed: its contents differ. Choose ${displayName}.`);
  attachFile(recording, file);
  return file;
}
