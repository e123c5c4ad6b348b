/** Files that are dropped anywhere on the page: they go to the enrolment dialog if it is open, and otherwise open. */
import { signal } from "@preact/signals";
import { addTakes, enrolmentDraft } from "./actions/enrolment.ts";
import { openFiles } from "./actions/files.ts";
import { pendingQuestions } from "./state/confirmation.ts";
import { clearErrors, reportError } from "./state/jobs.ts";

export const isDraggingFile = signal(false);

function hasFiles(event: DragEvent): boolean {
  return event.dataTransfer!.types.includes("Files");
}

function receiveFiles(files: readonly File[]): void {
  const [question] = pendingQuestions.value;
  clearErrors();
  if (question?.needsFile) question.answer(files[0]!);
  else if (enrolmentDraft.value && !question && enrolmentDraft.value.activity.value !== "enrolling")
    addTakes(enrolmentDraft.value, files);
  else if (document.querySelector("dialog[open]")) reportError("Close this dialog, then drop the files again.");
  else void openFiles(files);
}

export function listenForDrops(): void {
  addEventListener("dragover", (event) => {
    isDraggingFile.value = hasFiles(event);
    if (hasFiles(event)) event.preventDefault();
  });
  addEventListener("dragleave", () => {
    isDraggingFile.value = false;
  });
  addEventListener("drop", (event) => {
    isDraggingFile.value = false;
    if (!hasFiles(event)) return;
    event.preventDefault();
    receiveFiles([...event.dataTransfer!.files]);
  });
}
