/** Keyboard shortcuts, declared once for the handler and the help dialog. */
import { deleteSpan, joinWithNext, splitSpan } from "./actions/editing.ts";
import { traverseHistory } from "./actions/history.ts";
import type { ReviewSpan } from "./model/review.ts";
import { clearErrors } from "./state/jobs.ts";
import { positionSeconds, seek, switchTrack, togglePlayback, zoomBy } from "./state/playback.ts";
import { activeRecording } from "./state/recordings.ts";
import { markEdge, selectAdjacentSpan, selectedSpan, selection } from "./state/selection.ts";
import { zoomToFit } from "./state/view.ts";

const SKIP_SECONDS = 2;

const withSelectedSpan = (action: (span: ReviewSpan) => void) => () => selectedSpan.value && action(selectedSpan.value);

export function focusTimeline(): void {
  document.querySelector<HTMLElement>(".stage")?.focus({ preventScroll: true });
}

function focusNameField(): void {
  document.querySelector<HTMLElement>(".inspector input[type=text]")?.focus();
}

export const SHORTCUTS: { help: string; keys: Record<string, () => unknown> }[] = [
  { help: "Play or pause", keys: { Space: togglePlayback } },
  {
    help: "Original, speech, noise",
    keys: { 1: () => switchTrack("original"), 2: () => switchTrack("speech"), 3: () => switchTrack("noise") },
  },
  { help: "Previous, next in the list", keys: { P: () => selectAdjacentSpan(-1), N: () => selectAdjacentSpan(1) } },
  {
    help: `Back, on by ${SKIP_SECONDS} s`,
    keys: {
      "←": () => seek(positionSeconds.value - SKIP_SECONDS),
      "→": () => seek(positionSeconds.value + SKIP_SECONDS),
    },
  },
  { help: "Select from, to here", keys: { I: () => markEdge("start"), O: () => markEdge("end") } },
  { help: "Select nothing", keys: { Esc: () => (selection.value = null) } },
  { help: "Type a name", keys: { R: focusNameField } },
  {
    help: "Split, join with the next, delete",
    keys: { S: withSelectedSpan(splitSpan), J: withSelectedSpan(joinWithNext), Delete: withSelectedSpan(deleteSpan) },
  },
  { help: "Zoom to fit, in, out", keys: { "+": () => zoomBy(2), "-": () => zoomBy(0.5), 0: zoomToFit } },
  {
    help: "Undo, redo",
    keys: { "Ctrl+Z": () => traverseHistory("undo"), "Ctrl+Shift+Z": () => traverseHistory("redo") },
  },
];

const KEY_NAMES: Record<string, string> = {
  ...{ " ": "Space", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc", "=": "+" },
  ...{ Delete: "Delete", Backspace: "Delete" },
};
const TEXT_FIELDS = "input:is([type=text], [type=search], [type=number])";

/** The control that the pointer focused, if it still has the focus. A user who clicked it expects the page's keys. */
let clickedControl: EventTarget | null = null;

function getKeyName({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  const name = KEY_NAMES[key] ?? key.toUpperCase();
  return ctrlKey || metaKey ? `Ctrl+${shiftKey ? "Shift+" : ""}${name}` : name;
}

/** True if the focused control handles `key` itself. */
function isHandledByControl(target: Element, key: string): boolean {
  if (target.matches(TEXT_FIELDS)) return key !== "Esc";
  if (target === clickedControl) return false;
  if (key === "Space") return target.matches("select, summary, [type=checkbox], button:not([tabindex='-1'])");
  return target.matches("select") || ("←→".includes(key) && target.matches("input"));
}

function handleKey(event: KeyboardEvent): void {
  if (event.key === "Tab") clickedControl = null;
  if (event.defaultPrevented || event.altKey || document.querySelector("dialog[open]")) return;
  const key = getKeyName(event);
  const target = event.target as Element;
  const action = SHORTCUTS.find(({ keys }) => key in keys)?.keys[key];
  if (!action || isHandledByControl(target, key) || !(activeRecording.value || key.startsWith("Ctrl"))) return;
  event.preventDefault();
  if (target === clickedControl || target.matches(TEXT_FIELDS)) focusTimeline();
  clearErrors();
  if (!target.matches(TEXT_FIELDS)) action();
}

export function listenForShortcuts(): void {
  addEventListener("keydown", handleKey);
  addEventListener("pointerdown", ({ target }) => {
    clickedControl =
      (target as Element).closest("label")?.control ?? (target as Element).closest("button, input, select");
  });
}
