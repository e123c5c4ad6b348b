/** One undo history for the tab: edits of every open recording, new analyses, and changes to the library. */
import { signal } from "@preact/signals";
import type { Library } from "../../src/index.ts";
import type { Review, ReviewSpan } from "../model/review.ts";
import type { LibraryStore } from "./library.ts";
import type { Recording } from "./recordings.ts";

/** The state on the other side of one command. */
export interface Step {
  /** Completes "Undo: …". */
  description: string;
  reviews: Map<Recording, Review>;
  library?: { store: LibraryStore; library: Library };
  /** What to display when the step is undone or redone. */
  focus?: { recording: Recording; span?: ReviewSpan | undefined };
  /** Consecutive steps with an equal key are undone together. */
  groupKey?: string | undefined;
}

export type Direction = "undo" | "redo";

/** Reviews share most of their objects, but each library holds its audio. */
const MAX_STEPS = 1000;
const MAX_LIBRARY_STEPS = 20;

export const history = signal<Record<Direction, readonly Step[]>>({ undo: [], redo: [] });

export function getLastStep(direction: Direction = "undo"): Step | undefined {
  return history.value[direction].at(-1);
}

/** Returns the steps after the last one that satisfies `isLost`, since earlier ones depend on it. */
function truncateSteps(steps: readonly Step[], isLost: (step: Step) => boolean): Step[] {
  return steps.slice(steps.findLastIndex(isLost) + 1);
}

export function pushStep(step: Step): void {
  const { undo, redo } = history.value;
  if (step.groupKey && step.groupKey === undo.at(-1)?.groupKey && redo.length === 0) return;
  const steps = [...undo, step].slice(-MAX_STEPS);
  const oldestLibraryStep = steps.filter(({ library }) => library).at(-MAX_LIBRARY_STEPS - 1);
  history.value = { undo: truncateSteps(steps, (other) => other === oldestLibraryStep), redo: [] };
}

/** Moves `step` to the opposite stack, as `inverse`. */
export function replaceWithInverse(direction: Direction, step: Step, inverse: Step): void {
  const opposite = direction === "undo" ? "redo" : "undo";
  const remaining = history.value[direction].filter((other) => other !== step);
  history.value = { ...history.value, [direction]: remaining, [opposite]: [...history.value[opposite], inverse] };
}

function transformStacks(transform: (steps: readonly Step[]) => Step[]): void {
  history.value = { undo: transform(history.value.undo), redo: transform(history.value.redo) };
}

/** Call it when the recording is closed, or another tab has changed it. */
export function forgetRecording(recording: Recording): void {
  transformStacks((steps) =>
    steps.filter((step) => {
      step.reviews.delete(recording);
      if (step.focus?.recording === recording) delete step.focus;
      return step.library || step.reviews.size > 0;
    }),
  );
}

/** Call it when the library is discarded, or another tab has changed it. */
export function forgetLibrary(store: LibraryStore): void {
  transformStacks((steps) => truncateSteps(steps, ({ library }) => library?.store === store));
}
