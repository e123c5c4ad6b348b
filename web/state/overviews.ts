/**
 * Overviews of the selected track: one of the whole recording and, if its resolution is too low, one of the view. They
 * use a dedicated worker, so that zooming is never queued behind an analysis.
 */
import { computed, effect, signal, untracked } from "@preact/signals";
import { type Analyzer, createAnalyzer, type Overview, type Pcm } from "../../src/index.ts";
import { getDuration, type TimeRange } from "../../src/result/ranges.ts";
import type { SeparatedAudio, Track } from "../audio/separated.ts";
import { background } from "../background/client.ts";
import type { PlotScale } from "../background/worker.ts";
import { reportError } from "./jobs.ts";
import { track } from "./playback.ts";
import { activeAudio, activeRecording, getAudioSelection } from "./recordings.ts";
import { view } from "./view.ts";

const WHOLE_COLUMNS = 8192;
const VIEW_COLUMNS = 1024;
/** The minimum column width of an overview. */
const MIN_COLUMN_SECONDS = 0.008;
/** Maximum view duration for a detail overview; longer ones are slow to read and add little resolution. */
const MAX_DETAIL_SECONDS = 120;
const DEBOUNCE_MS = 120;

/** An overview from `startSeconds` on, with its spectrogram. */
export interface Plot {
  startSeconds: number;
  overview: Overview;
  image: ImageBitmap;
  scale: PlotScale;
}

type OverviewOptions = Parameters<Analyzer["overview"]>[1];

let overviewAnalyzer: Promise<Analyzer> | undefined;

export async function requestOverview(audio: Blob | Pcm, options: OverviewOptions): Promise<Overview> {
  overviewAnalyzer ??= createAnalyzer({ threads: 1 });
  return (await overviewAnalyzer).overview(audio, options);
}

/**
 * A signal of the latest result of `compute`. When a dependency changes, it resets to `null` and `compute` runs again.
 */
function createAsyncSignal<Value>(compute: (aborted: AbortSignal) => Promise<Value | null> | null) {
  const value = signal<Value | null>(null);
  effect(() => {
    const controller = new AbortController();
    value.value = null;
    compute(controller.signal)?.then(
      (output) => {
        if (!controller.signal.aborted) value.value = output;
      },
      (error) => controller.signal.aborted || reportError(error),
    );
    return () => controller.abort();
  });
  return value;
}

async function requestPlot(audio: Blob | Pcm, options: OverviewOptions, scale?: PlotScale): Promise<Plot> {
  const overview = await requestOverview(audio, options);
  return { startSeconds: 0, overview, ...(await background.renderSpectrogram(overview, scale)) };
}

const plotCache = new WeakMap<object, Plot>();

async function requestWholePlot(cacheKey: object, file: Blob, options: OverviewOptions, scale?: PlotScale) {
  if (!plotCache.has(cacheKey))
    plotCache.set(cacheKey, await requestPlot(file, { ...options, columns: WHOLE_COLUMNS }, scale));
  return plotCache.get(cacheKey)!;
}

/** It also sets the scale of the separated tracks' plots, so that attenuation is visible. */
const originalPlot = createAsyncSignal((signal) => {
  const recording = activeRecording.value;
  const file = recording?.file.value;
  return file ? requestWholePlot(recording, file, { ...untracked(() => getAudioSelection(recording)), signal }) : null;
});

const separatedPlot = createAsyncSignal((signal) => {
  const file = track.value !== "original" && activeAudio.value?.files[track.value];
  return file && originalPlot.value ? requestWholePlot(file, file, { signal }, originalPlot.value.scale) : null;
});

async function requestViewPlot(
  audio: SeparatedAudio,
  selectedTrack: Track,
  range: TimeRange,
  scale: PlotScale,
  signal: AbortSignal,
): Promise<Plot> {
  await new Promise((resolve) => setTimeout(resolve, DEBOUNCE_MS));
  signal.throwIfAborted();
  const toSampleIndex = (seconds: number) => Math.round(seconds * audio.sampleRateHz);
  const pcm = await audio.read(selectedTrack, toSampleIndex(range.startSeconds), toSampleIndex(range.endSeconds));
  return { ...(await requestPlot(pcm, { columns: VIEW_COLUMNS, signal }, scale)), startSeconds: range.startSeconds };
}

const detailPlot = createAsyncSignal((signal) => {
  if (!originalPlot.value) return null;
  const { overview, scale } = originalPlot.value;
  const seconds = getDuration(view.value);
  const isCoarse = overview.columnSeconds > Math.max(MIN_COLUMN_SECONDS, seconds / VIEW_COLUMNS);
  if (!activeAudio.value || !isCoarse || seconds > MAX_DETAIL_SECONDS) return null;
  return requestViewPlot(activeAudio.value, track.value, view.value, scale, signal);
});

/** The highest-resolution plot that covers the view, or `null` while none is ready. */
export const visiblePlot = computed(
  () => detailPlot.value ?? (track.value === "original" ? originalPlot.value : separatedPlot.value),
);
