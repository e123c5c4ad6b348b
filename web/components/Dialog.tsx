import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { pendingQuestions } from "../state/confirmation.ts";
import { FileButton, IconButton } from "./controls.tsx";
import { Activity, openDialogIds } from "./Status.tsx";

interface DialogProps {
  title: string;
  /** A request to close. The dialog stays open until it is unmounted. */
  onClose(): void;
  children: ComponentChildren;
  isWide?: boolean;
}

/** A modal dialog that is open for as long as it is rendered. */
export function Dialog({ title, onClose, children, isWide }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    element.querySelector<HTMLElement>("input[type=text]")?.focus();
    openDialogIds.value = [...openDialogIds.value, id];
    return () => {
      element.close();
      openDialogIds.value = openDialogIds.value.filter((other) => other !== id);
    };
  }, []);
  // Browsers do not let a page cancel a second Esc, so the dialog is reopened instead.
  const handleNativeClose = () => {
    if (!dialog.current?.isConnected) return;
    dialog.current.showModal();
    onClose();
  };
  return (
    <dialog ref={dialog} class={isWide ? "wide" : undefined} aria-labelledby={id} onClose={handleNativeClose}>
      <div class="panel-head">
        <h2 id={id}>{title}</h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </div>
      {children}
      {openDialogIds.value.at(-1) === id && <Activity />}
    </dialog>
  );
}

export function QuestionDialog() {
  const [question] = pendingQuestions.value;
  if (!question) return null;
  const { title, text, action, needsFile, answer } = question;
  return (
    <Dialog key={question} title={title} onClose={() => answer(false)}>
      <p>{text}</p>
      <div class="buttons">
        <button type="button" onClick={() => answer(false)}>
          Cancel
        </button>
        {needsFile ? (
          <FileButton class="primary" onFiles={([file]) => answer(file!)}>
            {action}
          </FileButton>
        ) : (
          <button type="button" class="danger" onClick={() => answer(true)}>
            {action}
          </button>
        )}
      </div>
    </Dialog>
  );
}
