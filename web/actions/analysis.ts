/** Analyses and separates recordings. A recording's review and audio stay in use until a new run succeeds. */
import { batch, computed } from "@preact/signals";
import type { AnalysisResult, AnalyzeOptions, Separation, SpanEmbedding } from "../../src/index.ts";
import { createBlobSink } from "../audio/blob-sink.ts";
import { SeparatedAudio } from "../audio/separated.ts";
import { toResultWithoutTranscript } from "../model/conversion.ts";
import { applyAnalysis } from "../model/reanalysis.ts";
import { findRenames, getLibraryKey, renameInResult } from "../model/renames.ts";
import { withAnalyzer } from "../state/analyzers.ts";
import { commitReview } from "../state/editing.ts";
import { getLastStep, type Step } from "../state/history.ts";
import { type JobControls, runJob } from "../state/jobs.ts";
import { activeLibrary, getLibraryStore, type LibraryStore, refreshLibrary } from "../state/library.ts";
import { activeRecording, getAudioSelection, getInput, getRecordingName, type Recording } from "../state/recordings.ts";
import { getReviewSettings, initialSettings, type Settings, settingOverrides } from "../state/settings.ts";
import { requireFile } from "./audio-file.ts";

export interface Analysis {
  result: AnalysisResult;
  audio: SeparatedAudio | null;
  embeddings: Recording["embeddings"];
  libraryKey: string;
}

export function getSettings(recording: Recording | null): Settings {
  if (!recording) return initialSettings.value;
  return recording.pending.value?.settings ?? getReviewSettings(recording.review.value, recording.strength.value);
}

export const activeSettings = computed(() => getSettings(activeRecording.value));

const activeLibraryKey = computed(() => getLibraryKey(activeLibrary.value));

/** True if the library's audio has changed since the displayed analysis, and no new one is running. */
export const isStale = computed(() => {
  const recording = activeRecording.value;
  const libraryKey = recording?.review.value.libraryKey ?? activeLibraryKey.value;
  return libraryKey !== activeLibraryKey.value && !recording!.pending.value?.isAnalysis;
});

async function collectSeparation<Output>(write: (outputs: Pick<Separation, "speech" | "noise">) => Promise<Output>) {
  const [speech, noise] = [createBlobSink(), createBlobSink()];
  const output = await write({ speech: speech.writable, noise: noise.writable });
  return { output, audio: await SeparatedAudio.open(await speech.blob, await noise.blob) };
}

/** Names that the library changed during the analysis are changed in its result. */
export async function analyzeFile(
  file: File,
  { store, settings, selection, isSeparated = true }: AnalysisRequest,
  controls: JobControls,
): Promise<Analysis> {
  await refreshLibrary();
  const library = store.library.value;
  const { engine, models, confidence, speakers, strength } = settings;
  let embeddings: Analysis["embeddings"];
  const onEmbeddings = (spans: SpanEmbedding[]) => (embeddings = { models, spans });
  const options = {
    ...selection,
    ...controls,
    strength,
    ...(engine === "default" && { confidence, speakers, onEmbeddings }),
  };
  const { output, audio } = await withAnalyzer(library, settings, controls, async (analyzer) =>
    isSeparated
      ? collectSeparation((separate) => analyzer.analyze(file, { ...options, separate }))
      : { output: await analyzer.analyze(file, options), audio: null },
  );
  const result = renameInResult(output, findRenames(library, store.library.value));
  return { result, audio, embeddings, libraryKey: getLibraryKey(library) };
}

export interface AnalysisRequest {
  store: LibraryStore;
  settings: Settings;
  selection: Pick<AnalyzeOptions, "channel" | "track" | "channelNames">;
  isSeparated?: boolean;
}

export function createRequest(recording: Recording, settings: Settings): AnalysisRequest {
  const selection = { ...getAudioSelection(recording), channelNames: getInput(recording).channelNames };
  return { store: getLibraryStore(recording), settings, selection };
}

export function cancelAnalysis(recording: Recording): void {
  if (recording.pending.value?.isAnalysis) recording.pending.value.controller.abort();
}

/** Runs `action` as the recording's only job, and cancels any earlier one. */
async function runExclusively(
  recording: Recording,
  request: { settings: Settings; isAnalysis: boolean },
  action: (file: File, controls: JobControls) => Promise<void>,
): Promise<void> {
  recording.pending.value?.controller.abort();
  const pending = { ...request, controller: new AbortController() };
  recording.pending.value = pending;
  await runJob(
    `${request.isAnalysis ? "Analysing" : "Separating"} ${getRecordingName(recording)}`,
    async (controls) => action(await requireFile(recording, controls.signal), controls),
    pending.controller,
  );
  if (recording.pending.value === pending) recording.pending.value = null;
}

/** @param cause The step that requires this analysis. If it is still the last one, both are undone together. */
export function analyzeAgain(recording: Recording, settings = getSettings(recording), cause?: Step): Promise<void> {
  return runExclusively(recording, { settings, isAnalysis: true }, async (file, controls) => {
    const request = createRequest(recording, settings);
    const { result, audio, embeddings, libraryKey } = await analyzeFile(file, request, controls);
    controls.signal.throwIfAborted();
    const next = { ...applyAnalysis(recording.review.value, result), libraryKey };
    recording.embeddings = embeddings;
    batch(() => {
      if (cause?.reviews.has(recording) && cause === getLastStep()) recording.review.value = next;
      else commitReview(recording, next, { description: `Analysed ${getRecordingName(recording)} again` });
      recording.audio.value = audio;
      recording.strength.value = settings.strength;
    });
  });
}

/** Replaces the recording's audio, and leaves its review as it is. */
export function separateAgain(recording: Recording, settings = getSettings(recording)): Promise<void> {
  return runExclusively(recording, { settings, isAnalysis: false }, async (file, controls) => {
    const { input, ...result } = toResultWithoutTranscript(recording.review.value);
    // The player needs the whole recording, even if only a range was analysed.
    const wholeResult = { ...result, input: { ...input, range: undefined } };
    const library = getLibraryStore(recording).library.value;
    const { audio } = await withAnalyzer(library, settings, controls, (analyzer) =>
      collectSeparation((outputs) =>
        analyzer.separate(file, wholeResult, { ...outputs, ...controls, strength: settings.strength }),
      ),
    );
    controls.signal.throwIfAborted();
    batch(() => {
      recording.audio.value = audio;
      recording.strength.value = settings.strength;
    });
  });
}

/** Changes the displayed recording's settings or, without one, those of the next to be opened. */
export function changeSettings(changes: Partial<Settings>): void {
  const recording = activeRecording.value;
  if (!recording) settingOverrides.value = { ...settingOverrides.value, ...changes };
  else {
    const needsAnalysis = recording.pending.value?.isAnalysis || Object.keys(changes).some((key) => key !== "strength");
    void (needsAnalysis ? analyzeAgain : separateAgain)(recording, { ...getSettings(recording), ...changes });
  }
}
