/** Opens the files that a user chooses or drops: recordings, results, transcripts and libraries, in any mix. */
import { background } from "../background/client.ts";
import { withTranscript } from "../model/review.ts";
import { parseReview, parseTranscript, serializeReview } from "../model/serialization.ts";
import { requestConfirmation } from "../state/confirmation.ts";
import { commitReview } from "../state/editing.ts";
import { reportError, runJob } from "../state/jobs.ts";
import { refreshLibrary, userStore } from "../state/library.ts";
import { modelsStatusReady } from "../state/models.ts";
import {
  activeRecording,
  createRecording,
  getInput,
  getRecordingName,
  getStem,
  type Recording,
  recordings,
} from "../state/recordings.ts";
import { initialSettings } from "../state/settings.ts";
import { getReviewKey } from "../storage/reviews.ts";
import { toPageWording } from "../wording.ts";
import { attachFile, computeFileSha256 } from "./audio-file.ts";
import { openLibraryFile } from "./library.ts";
import { addRecording, analyzeNewRecording, createPresenter, loadRecording } from "./recordings.ts";

type FileType = "library" | "result" | "transcript" | "audio";

async function detectType(file: File): Promise<FileType> {
  if (/\.npz$/i.test(file.name)) return "library";
  if (/\.(srt|vtt)$/i.test(file.name)) return "transcript";
  if (!/\.json$/i.test(file.name)) return "audio";
  return (await background.isResultFile(file)) ? "result" : "transcript";
}

/** If the browser has other work on the same recording, the user chooses which to keep. */
async function openResult(file: File): Promise<Recording> {
  await refreshLibrary();
  const library = userStore.library.value;
  const enrolledNames = { speaker: library.listNames("speaker"), noise: library.listNames("noise") };
  const serialized = await background.readResultFile(file, enrolledNames);
  const review = parseReview(serialized);
  const existing = await loadRecording(getReviewKey(review.analysis.input));
  if (!existing) return addRecording(createRecording(review, null));
  const question = {
    title: `Replace your work on ${getRecordingName(existing)}?`,
    text: `This browser has a different result for that recording. Replace it with ${file.name}, or keep it.`,
    action: "Replace",
  };
  const isSame = await background.hasSameContent(serializeReview(existing.review.value), serialized);
  if (!isSame && (await requestConfirmation(question)))
    commitReview(existing, review, { description: `Opened ${file.name}` });
  return existing;
}

/** A file that has a review, open or stored, continues it instead of being analysed. */
function openAudio(file: File, isSeparated: boolean): Promise<Recording | undefined> {
  return runJob(`Analysing ${file.name}`, async (controls) => {
    const sha256 = await computeFileSha256(file, controls.signal);
    const listMatches = () => recordings.value.filter((open) => !open.isDemo && getInput(open).sha256 === sha256);
    if (listMatches().length === 0) await loadRecording(getReviewKey({ sha256, channel: null }));
    for (const recording of listMatches()) attachFile(recording, file);
    await modelsStatusReady;
    return (
      listMatches()[0] ??
      analyzeNewRecording(file, { settings: initialSettings.value, selection: {}, isSeparated }, controls)
    );
  });
}

/** If the transcript's times suggest another recording, the user decides. */
export async function openTranscript(file: File, recording: Recording | null | undefined): Promise<void> {
  const fileJson = await background.readTranscriptFile(file);
  if (!recording) throw new Error(`${file.name} is a transcript. Open its recording first, or drop both together.`);
  const { json, mismatch } = await background.alignTranscript(serializeReview(recording.review.value), fileJson);
  if (mismatch) {
    const text = toPageWording(mismatch);
    if (!(await requestConfirmation({ title: "Is this the right transcript?", text, action: "Use it anyway" }))) return;
  }
  const description = `Added the transcript ${file.name} to ${getRecordingName(recording)}`;
  commitReview(recording, withTranscript(recording.review.value, parseTranscript(json)), { description });
}

/** Returns the open recording whose stem is the longest that `fileName` starts with, as in `talk.wav.srt`. */
function findRecordingByStem(fileName: string): Recording | undefined {
  const candidates = [...new Set([activeRecording.value ?? [], recordings.value].flat())];
  return candidates
    .filter((recording) => fileName.toLowerCase().startsWith(`${getStem(recording).toLowerCase()}.`))
    .sort((first, second) => getStem(second).length - getStem(first).length)[0];
}

/** The first recording is displayed. A file that fails is reported, and the others still open. */
export async function openFiles(files: readonly File[]): Promise<void> {
  const types = await Promise.all(files.map(detectType));
  const { library = [], result = [], audio = [], transcript = [] } = Object.groupBy(files, (_, index) => types[index]!);
  for (const file of library) await openLibraryFile(file);
  const present = createPresenter();
  let first: Recording | undefined;
  for (const file of result) {
    const opened = await openResult(file).catch(reportError);
    first ??= opened ?? undefined;
  }
  for (const file of audio) {
    const opened = await openAudio(file, !first);
    if (!first && opened) present(opened);
    first ??= opened;
  }
  if (first && result.length > 0) present(first);
  for (const file of transcript) {
    const fallback = audio.length + result.length > 0 ? first : activeRecording.value;
    await openTranscript(file, findRecordingByStem(file.name) ?? fallback).catch(reportError);
  }
}
