/** The open recordings, which together form a case, and the one that is displayed. */
import { computed, type Signal, signal } from "@preact/signals";
import type { SpanEmbedding } from "../../src/index.ts";
import { getInputStem } from "../../src/report/entries.ts";
import type { SeparatedAudio } from "../audio/separated.ts";
import type { Review } from "../model/review.ts";
import { getReviewKey } from "../storage/reviews.ts";
import type { Settings } from "./settings.ts";

export interface Recording {
  /** The key of its stored review. */
  readonly key: string;
  /** The demo has its own library, and is not stored. */
  readonly isDemo: boolean;
  readonly review: Signal<Review>;
  /** `null` until the user supplies the file of a review that was opened without it. */
  readonly file: Signal<File | null>;
  /** `null` until the file has been separated in this tab. */
  readonly audio: Signal<SeparatedAudio | null>;
  /** The strength of `audio`. */
  readonly strength: Signal<number>;
  /** The analysis or separation in progress, with its settings. */
  readonly pending: Signal<{ settings: Settings; controller: AbortController; isAnalysis: boolean } | null>;
  /** The last review that was stored, or exported in full. */
  readonly savedReview: Signal<Review | null>;
  /** Why the last attempt to store the review failed. */
  readonly saveError: Signal<string | null>;
  /** They identify people, so they are kept in memory alone. */
  embeddings?: { models: Settings["models"]; spans: SpanEmbedding[] };
}

export const recordings = signal<readonly Recording[]>([]);
export const activeRecording = signal<Recording | null>(null);
export const activeAudio = computed(() => activeRecording.value?.audio.value ?? null);

export function createRecording(review: Review, file: File | null, isDemo = false): Recording {
  return {
    key: getReviewKey(review.analysis.input) + (isDemo ? "/demo" : ""),
    isDemo,
    review: signal(review),
    file: signal(file),
    audio: signal(null),
    strength: signal(Number(review.analysis.options.strength ?? 1)),
    pending: signal(null),
    savedReview: signal(isDemo ? review : null),
    saveError: signal(null),
  };
}

export function findRecording(key: string): Recording | undefined {
  return recordings.value.find((recording) => recording.key === key);
}

export function formatInputName({ name, channel }: Review["analysis"]["input"]): string {
  return (name ?? "Recording") + (channel ? `, channel ${channel}` : "");
}

export function getInput(recording: Recording): Review["analysis"]["input"] {
  return recording.review.value.analysis.input;
}

export function getRecordingName(recording: Recording): string {
  return formatInputName(getInput(recording));
}

/** The recording's file name without its extension. */
export function getStem(recording: Recording): string {
  return getInputStem(recording.review.value.analysis);
}

/** The channel and track that the recording's review is of, as options of the API. */
export function getAudioSelection(recording: Recording): { channel: number | undefined; track: number | undefined } {
  const { channel, track, defaultTrack } = getInput(recording);
  return { channel: channel ?? undefined, track: track === defaultTrack ? undefined : track };
}

export function hasUnsavedChanges(recording: Recording): boolean {
  return recording.review.value !== recording.savedReview.value;
}
