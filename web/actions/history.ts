/** Undo and redo. */
import { batch } from "@preact/signals";
import { toRange } from "../model/review.ts";
import { type Direction, getLastStep, replaceWithInverse, type Step } from "../state/history.ts";
import { statusMessage } from "../state/jobs.ts";
import { libraryWarnings } from "../state/library.ts";
import { activeRecording } from "../state/recordings.ts";
import { revealRange, selection } from "../state/selection.ts";
import { cancelAnalysis } from "./analysis.ts";
import { updateLibrary } from "./library.ts";

let isBusy = false;

/** Selects the span that the step changed or, if it no longer exists, its range. */
function revealFocus({ recording, span }: NonNullable<Step["focus"]>): void {
  activeRecording.value = recording;
  if (!span) return;
  const current = recording.review.value.spans[span.kind].find(({ id }) => id === span.id);
  selection.value = current ? { span: current } : { range: toRange(span) };
  revealRange(current ?? span);
}

export async function traverseHistory(direction: Direction): Promise<void> {
  const step = getLastStep(direction);
  if (!step || isBusy) return;
  const reviews = new Map([...step.reviews.keys()].map((recording) => [recording, recording.review.value]));
  const inverse: Step = { ...step, reviews, groupKey: undefined };
  if (step.library) {
    const { store, library } = step.library;
    isBusy = true;
    const { before } = await updateLibrary(store, () => library, true).finally(() => (isBusy = false));
    inverse.library = { store, library: before };
    libraryWarnings.value = [];
    for (const recording of reviews.keys()) cancelAnalysis(recording);
  }
  batch(() => {
    for (const [recording, review] of step.reviews) recording.review.value = review;
    replaceWithInverse(direction, step, inverse);
  });
  if (step.focus) revealFocus(step.focus);
  statusMessage.value = `${direction === "undo" ? "Undone" : "Redone"}: ${step.description}`;
}
