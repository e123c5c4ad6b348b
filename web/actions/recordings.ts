/** Adds recordings to the case, and closes them. Opening one never closes another that has changes. */
import { batch, effect, signal, untracked } from "@preact/signals";
import { enroll, Library } from "../../src/index.ts";
import { splitProgress } from "../../src/workers/progress.ts";
import { fetchDemo } from "../demo.ts";
import { createReview } from "../model/conversion.ts";
import { loadSetupOptions } from "../state/analyzers.ts";
import { requestConfirmation } from "../state/confirmation.ts";
import { NO_FILTER, requestedFilter } from "../state/filter.ts";
import { forgetLibrary, forgetRecording, getLastStep } from "../state/history.ts";
import { type JobControls, runJob, statusMessage } from "../state/jobs.ts";
import { demoStore, getLibraryStore, libraryWarnings } from "../state/library.ts";
import { modelsStatusReady } from "../state/models.ts";
import { pause, positionSeconds, track } from "../state/playback.ts";
import {
  activeRecording,
  createRecording,
  findRecording,
  getAudioSelection,
  getInput,
  getRecordingName,
  hasUnsavedChanges,
  type Recording,
  recordings,
} from "../state/recordings.ts";
import { reloadRecording, saveRecording, startSaving, stopSaving } from "../state/saving.ts";
import { selection } from "../state/selection.ts";
import { initialSettings, type Settings } from "../state/settings.ts";
import { zoomToFit } from "../state/view.ts";
import { createStoredSignal } from "../storage/preferences.ts";
import { getReviewKey, readReview } from "../storage/reviews.ts";
import { type AnalysisRequest, analyzeFile, getSettings, separateAgain } from "./analysis.ts";
import { attachFile, findReadableFile, requireFile } from "./audio-file.ts";

/** The keys of this tab's recordings, which a reload opens again. */
const storedCase = createStoredSignal<{ keys: string[]; activeKey?: string | undefined }>(
  "case",
  { keys: [] },
  "sessionStorage",
);

export const isDemoLoading = signal(false);

function resetView(): void {
  pause();
  zoomToFit();
  selection.value = null;
  requestedFilter.value = NO_FILTER;
  positionSeconds.value = 0;
  track.value = "original";
}

/** Separates the displayed recording if it has no separated audio, and its file is readable. */
export async function prepareAudio(recording: Recording): Promise<void> {
  if (!(await findReadableFile(recording)) || recording.audio.value || recording.pending.value) return;
  if (recording === activeRecording.value) await separateAgain(recording);
}

effect(() => {
  const recording = activeRecording.value;
  untracked(() => {
    document.title = recording ? `${getRecordingName(recording)} – voxscene` : "voxscene";
    resetView();
    if (recording) void prepareAudio(recording);
  });
});

/** Returns the open recording with the key of `recording`, which is added unless there is one already. */
export function addRecording(recording: Recording, stored?: Parameters<typeof startSaving>[1]): Recording {
  const existing = findRecording(recording.key);
  if (existing) return existing;
  recordings.value = [...recordings.value, recording];
  if (!recording.isDemo) startSaving(recording, stored);
  return recording;
}

/** Returns the recording with this key, from the case or else from storage. */
export async function loadRecording(key: string): Promise<Recording | undefined> {
  const stored = findRecording(key) ? undefined : await readReview(key).catch(() => undefined);
  if (!stored) return findRecording(key);
  const recording = createRecording(stored.review, null);
  recording.strength.value = stored.strength;
  recording.savedReview.value = stored.review;
  return addRecording(recording, stored);
}

export async function analyzeNewRecording(
  file: File,
  request: Omit<AnalysisRequest, "store"> & { isDemo?: boolean },
  controls: JobControls,
): Promise<Recording> {
  const { isDemo = false } = request;
  const store = getLibraryStore({ isDemo });
  const { result, audio, embeddings, libraryKey } = await analyzeFile(file, { ...request, store }, controls);
  controls.signal.throwIfAborted();
  const recording = createRecording({ ...createReview(result), libraryKey }, null, isDemo);
  recording.audio.value = audio;
  recording.embeddings = embeddings;
  // Another tab may have stored a review of this file meanwhile.
  const added = (await loadRecording(recording.key)) ?? addRecording(recording);
  attachFile(added, file);
  return added;
}

export function removeRecording(recording: Recording): void {
  const index = recordings.value.indexOf(recording);
  recording.pending.value?.controller.abort();
  stopSaving(recording);
  batch(() => {
    forgetRecording(recording);
    if (recording.isDemo) forgetLibrary(demoStore);
    if (recording.isDemo) libraryWarnings.value = [];
    recordings.value = recordings.value.filter((other) => other !== recording);
    if (activeRecording.value === recording) activeRecording.value = recordings.value[Math.max(0, index - 1)] ?? null;
  });
}

/**
 * Returns a function that displays a recording once it has loaded, unless the user has meanwhile started work on
 * another. An unchanged demo is then closed.
 */
export function createPresenter(): (recording: Recording) => void {
  const [initialStep, initialRecording] = [getLastStep(), activeRecording.value];
  return (recording) => {
    const current = activeRecording.value;
    const isInterrupting =
      current !== initialRecording ||
      getLastStep() !== initialStep ||
      document.querySelector("dialog[open], input[type=text]:focus");
    if (current && current !== recording && isInterrupting) {
      statusMessage.value = `${getRecordingName(recording)} is ready, in its tab above`;
      return;
    }
    activeRecording.value = recording;
    if (current?.isDemo && current !== recording && !hasUnsavedChanges(current)) removeRecording(current);
    void prepareAudio(recording);
  };
}

export async function closeRecording(recording: Recording): Promise<void> {
  await saveRecording(recording);
  const cause = recording.isDemo ? "The demo is not stored" : "The browser could not store them";
  const text = `${cause}, and they have not been exported as a full result (.json).`;
  const isConfirmed =
    !hasUnsavedChanges(recording) ||
    (await requestConfirmation({ title: "Discard your changes?", text, action: "Discard" }));
  if (!isConfirmed) return;
  statusMessage.value = "";
  removeRecording(recording);
}

export async function openRecent(key: string): Promise<void> {
  const present = createPresenter();
  const recording = await loadRecording(key);
  if (recording) present(recording);
}

export async function locateFile(recording: Recording): Promise<void> {
  await requireFile(recording);
  await prepareAudio(recording);
}

/** Each channel has its own review, which opens beside this one. `undefined` is the downmix. */
export async function openChannel(recording: Recording, channel: number | undefined): Promise<void> {
  const present = createPresenter();
  const request = { settings: getSettings(recording), selection: { ...getAudioSelection(recording), channel } };
  const opened = await runJob(`Analysing ${getInput(recording).name}`, async (controls) => {
    const file = await requireFile(recording, controls.signal);
    const stored = await loadRecording(getReviewKey({ ...getInput(recording), channel: channel ?? null }));
    if (stored) attachFile(stored, file);
    return stored ?? analyzeNewRecording(file, request, controls);
  });
  if (opened) present(opened);
}

export async function openDemo(): Promise<void> {
  const present = createPresenter();
  isDemoLoading.value = true;
  const recording = await runJob("Preparing the demo", async (controls) => {
    await modelsStatusReady;
    const settings: Settings = initialSettings.value;
    const { scene, enrolments } = await fetchDemo(controls.signal);
    const [learning, analysis] = splitProgress(controls, [1, 1]) as JobControls[];
    const setup = await loadSetupOptions(settings, controls.signal);
    demoStore.library.value = await enroll(Library.empty(), enrolments, { ...learning, ...setup });
    return analyzeNewRecording(scene, { settings, selection: {}, isDemo: true }, analysis!);
  });
  isDemoLoading.value = false;
  if (recording) present(recording);
}

/** Follows another tab's write of the record `key`. */
export async function adoptRemoteRecording(key: string): Promise<void> {
  const recording = findRecording(key);
  if (!recording || (await reloadRecording(recording))) return;
  removeRecording(recording);
  statusMessage.value = `Closed ${getRecordingName(recording)}, which another tab erased`;
}

/** Opens the recordings that this tab had open before a reload, and records them from then on. */
export async function restoreCase(): Promise<void> {
  const { keys, activeKey } = storedCase.value;
  await modelsStatusReady;
  for (const key of keys) await loadRecording(key);
  activeRecording.value ??= findRecording(activeKey ?? "") ?? recordings.value[0] ?? null;
  effect(() => {
    storedCase.value = { keys: recordings.value.map(({ key }) => key), activeKey: activeRecording.value?.key };
  });
}
