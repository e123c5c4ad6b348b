/** The enrolment dialog's draft, and the enrolment itself. No audio is stored before the user confirms it there. */
import { type Signal, signal } from "@preact/signals";
import { enroll, type LibraryWarning, type Pcm, type SourceKind, type TimeRange } from "../../src/index.ts";
import { findOverlapRanges } from "../../src/result/overlap.ts";
import { subtractRanges } from "../../src/result/ranges.ts";
import { assignSource } from "../model/edits.ts";
import { parseName } from "../model/identity.ts";
import { getSource, listSourceSpans, resolveSource } from "../model/review.ts";
import { loadSetupOptions } from "../state/analyzers.ts";
import { requestConfirmation } from "../state/confirmation.ts";
import { activeStore, type LibraryStore } from "../state/library.ts";
import { activeRecording, getAudioSelection, type Recording } from "../state/recordings.ts";
import type { SourceReference } from "../state/selection.ts";
import { activeSettings } from "./analysis.ts";
import { requireFile } from "./audio-file.ts";
import { runLibraryCommand, showWarnings } from "./library.ts";

/** Ranges of an open recording. With `sourceId`, that source takes the enrolled name. */
export interface RecordingTake {
  recording: Recording;
  ranges: readonly TimeRange[];
  sourceId?: number;
}

export type Take = File | Pcm | RecordingTake;

export interface EnrolmentDraft {
  readonly kind: SourceKind;
  readonly store: LibraryStore;
  name: string;
  readonly takes: Signal<readonly Take[]>;
  readonly activity: Signal<"recording" | "enrolling" | null>;
}

export const enrolmentDraft = signal<EnrolmentDraft | null>(null);

export function startEnrolment(kind: SourceKind, name = "", takes: readonly Take[] = []): void {
  enrolmentDraft.value = { kind, name, store: activeStore.value, takes: signal(takes), activity: signal(null) };
}

/** Offers every span of the source, except where another speaker overlaps it. */
export function startSourceEnrolment(source: SourceReference, name: string): void {
  const { kind, sourceId } = source;
  const recording = activeRecording.value!;
  const review = recording.review.value;
  const overlaps = findOverlapRanges(review.spans[kind].map((span) => ({ ...span, label: String(span.sourceId) })));
  const ranges = subtractRanges(listSourceSpans(review, kind, sourceId), overlaps);
  if (ranges.length === 0) throw new Error("Another voice overlaps all of this one, so there is nothing to enrol.");
  startEnrolment(kind, name || (getSource(review, source).name ?? ""), [{ recording, ranges, sourceId }]);
}

export function addTakes({ takes }: EnrolmentDraft, newTakes: readonly Take[]): void {
  takes.value = [...takes.value, ...newTakes];
}

/** True if the draft has microphone audio, which exists nowhere else. */
export function hasMicrophoneTake({ takes, activity }: EnrolmentDraft): boolean {
  return activity.value === "recording" || takes.value.some((take) => "channels" in take);
}

/** An enrolment in progress continues. */
export async function closeEnrolment(draft: EnrolmentDraft): Promise<void> {
  const question = { title: "Discard the microphone take?", text: "It has not been enrolled.", action: "Discard" };
  if (draft.activity.value !== "enrolling" && hasMicrophoneTake(draft) && !(await requestConfirmation(question)))
    return;
  if (enrolmentDraft.value === draft) enrolmentDraft.value = null;
}

function nameSources({ kind, takes }: EnrolmentDraft, name: string): void {
  for (const take of takes.value) {
    if (!("recording" in take) || take.sourceId === undefined) continue;
    const { review } = take.recording;
    const sources = review.value.sources[kind];
    if (sources[take.sourceId])
      review.value = assignSource(review.value, kind, resolveSource(sources, take.sourceId).id, { name });
  }
}

/** If the enrolment fails after its dialog was closed, the dialog opens again, so that no take is lost. */
export async function submitEnrolment(draft: EnrolmentDraft, text: string): Promise<void> {
  const { kind, store, takes, activity } = draft;
  const name = parseName(text, store.library.value.listNames(kind));
  const settings = activeSettings.value;
  let warnings: LibraryWarning[] = [];
  draft.name = text;
  activity.value = "enrolling";
  const isDone = await runLibraryCommand({
    store,
    title: `Enrolling ${name}`,
    description: `Enrolled ${name}`,
    async change(current, controls) {
      const recordings = await Array.fromAsync(takes.value, async (take) =>
        "recording" in take
          ? { audio: await requireFile(take.recording), ranges: take.ranges, ...getAudioSelection(take.recording) }
          : take,
      );
      warnings = [];
      const options = { ...controls, ...(await loadSetupOptions(settings, controls.signal)) };
      return enroll(current, [{ kind, name, recordings }], {
        ...options,
        onWarning: (warning) => warnings.push(warning),
      });
    },
    onChanged: () => nameSources(draft, name),
  });
  activity.value = null;
  if (isDone) showWarnings(warnings);
  if (!isDone) enrolmentDraft.value ??= draft;
  else if (enrolmentDraft.value === draft) enrolmentDraft.value = null;
}
