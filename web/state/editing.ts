/** The displayed review, and the commit of an edit to it. */
import { computed, signal } from "@preact/signals";
import type { Review, ReviewSpan } from "../model/review.ts";
import { pushStep } from "./history.ts";
import { statusMessage } from "./jobs.ts";
import { activeRecording, type Recording } from "./recordings.ts";

/** The uncommitted edit of the drag in progress. */
export const previewEdit = signal<((review: Review) => Review) | null>(null);

export const committedReview = computed(() => activeRecording.value?.review.value ?? null);
export const review = computed(
  () => committedReview.value && (previewEdit.value?.(committedReview.value) ?? committedReview.value),
);

export interface EditDetails {
  /** In the past tense, such as "Deleted ada's turn at 0:12.5". */
  description: string;
  /** The span to display when the edit is undone or redone. */
  span?: ReviewSpan;
  groupKey?: string | undefined;
}

/** Makes `next` the recording's review, as one step of the history. */
export function commitReview(recording: Recording, next: Review, { description, span, groupKey }: EditDetails): void {
  const previous = recording.review.value;
  if (next === previous) return;
  pushStep({ description, groupKey, reviews: new Map([[recording, previous]]), focus: { recording, span } });
  recording.review.value = next;
  statusMessage.value = description;
}
