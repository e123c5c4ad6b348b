import "./style/base.css";
import "./style/controls.css";
import "./style/layout.css";
import "./style/timeline.css";
import "./style/panels.css";
import "./style/list.css";
import "./style/status.css";
import { render } from "preact";
import { enrolmentDraft, hasMicrophoneTake } from "./actions/enrolment.ts";
import { adoptRemoteLibrary } from "./actions/library.ts";
import { adoptRemoteRecording, restoreCase } from "./actions/recordings.ts";
import { App } from "./components/App.tsx";
import { listenForDrops } from "./drops.ts";
import { EditError } from "./model/edits.ts";
import { listenForShortcuts } from "./shortcuts.ts";
import { clearErrors, reportError } from "./state/jobs.ts";
import { LIBRARY_KEY, refreshLibrary } from "./state/library.ts";
import { hasUnsavedChanges, recordings } from "./state/recordings.ts";
import { theme } from "./storage/preferences.ts";
import { onRemoteWrite } from "./storage/records.ts";

function hasUnsavedWork(): boolean {
  return (
    recordings.value.some(hasUnsavedChanges) ||
    (enrolmentDraft.value !== null && hasMicrophoneTake(enrolmentDraft.value))
  );
}

/** An `EditError` is the user's mistake and not the page's, so it stays out of the console. */
function handleUncaught(event: Event, error: unknown): void {
  if (error instanceof EditError) event.preventDefault();
  if (error) reportError(error);
}

addEventListener("unhandledrejection", (event) => handleUncaught(event, event.reason));
addEventListener("error", (event) => handleUncaught(event, event.error));
addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());
// An error lasts until the next command.
addEventListener("click", ({ target }) => (target as Element).closest("button, [role=option]") && clearErrors(), true);
onRemoteWrite((key) => (key === LIBRARY_KEY ? adoptRemoteLibrary() : adoptRemoteRecording(key)));
theme.subscribe((colorScheme) => Object.assign(document.documentElement.style, { colorScheme }));
listenForDrops();
listenForShortcuts();
render(<App />, document.body);
void refreshLibrary().then(restoreCase);
