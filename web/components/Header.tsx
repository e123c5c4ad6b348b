import { useSignal } from "@preact/signals";
import { formatSummary } from "../../src/report/summary.ts";
import { openFiles } from "../actions/files.ts";
import { traverseHistory } from "../actions/history.ts";
import { closeRecording } from "../actions/recordings.ts";
import { toResultWithoutTranscript } from "../model/conversion.ts";
import { SHORTCUTS } from "../shortcuts.ts";
import { type Direction, getLastStep } from "../state/history.ts";
import { activeRecording, getRecordingName, type Recording } from "../state/recordings.ts";
import { theme } from "../storage/preferences.ts";
import { FileButton, IconButton } from "./controls.tsx";
import { Dialog } from "./Dialog.tsx";
import { ExportDialog } from "./ExportDialog.tsx";
import { Icon } from "./Icon.tsx";
import { StoredWork } from "./StoredWork.tsx";

/** The page follows the system's colour scheme until this is called. */
function switchTheme(): void {
  const isDark = theme.value ? theme.value === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  theme.value = isDark ? "light" : "dark";
}

function HelpDialog({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keyboard and mouse" onClose={onClose}>
      <dl class="definitions">
        {SHORTCUTS.map(({ help, keys }) => (
          <div key={help}>
            <dt>{help}</dt>
            <dd>
              {Object.keys(keys).map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
      <p class="hint">
        Click the waveform to move the playhead, and drag across it to select. The wheel scrolls with Shift, and zooms
        with Ctrl. The edges of a selected turn can be dragged, or moved with the arrow keys.
      </p>
    </Dialog>
  );
}

function RecordingTitle({ recording }: { recording: Recording }) {
  const review = recording.review.value;
  // The summary needs no transcript, whose words are slow to assign.
  const summary = formatSummary(toResultWithoutTranscript(review));
  return (
    <div class="recording">
      <strong class="truncated" title={getRecordingName(recording)}>
        {review.analysis.input.name}
      </strong>
      <span class="hint truncated">{summary}</span>
      <IconButton icon="close" label="Close the recording" onClick={() => closeRecording(recording)} />
    </div>
  );
}

function HistoryButton({ direction, label }: { direction: Direction; label: string }) {
  const step = getLastStep(direction);
  const title = step ? `${label}: ${step.description}` : label;
  return (
    <IconButton
      icon={direction}
      label={label}
      title={title}
      disabled={!step}
      onClick={() => traverseHistory(direction)}
    />
  );
}

export function Header() {
  const dialog = useSignal<"help" | "export" | "recent" | null>(null);
  const recording = activeRecording.value;
  const closeDialog = () => (dialog.value = null);
  return (
    <header>
      <h1>
        <img src="./icon.svg" alt="" />
        voxscene
      </h1>
      {recording && <RecordingTitle recording={recording} />}
      <div class="buttons">
        <HistoryButton direction="undo" label="Undo" />
        <HistoryButton direction="redo" label="Redo" />
        <IconButton icon="keyboard" class="quiet wide-only" label="Shortcuts" onClick={() => (dialog.value = "help")} />
        <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
        {recording && (
          <>
            <button type="button" onClick={() => (dialog.value = "recent")}>
              Recent
            </button>
            <FileButton multiple onFiles={openFiles}>
              <Icon name="open" />
              Open
            </FileButton>
            <button type="button" class="primary" onClick={() => (dialog.value = "export")}>
              <Icon name="save" />
              Export
            </button>
          </>
        )}
      </div>
      {dialog.value === "help" && <HelpDialog onClose={closeDialog} />}
      {dialog.value === "recent" && (
        <Dialog title="Kept in this browser" isWide onClose={closeDialog}>
          <StoredWork onOpen={closeDialog} />
        </Dialog>
      )}
      {dialog.value === "export" && recording && <ExportDialog recording={recording} onClose={closeDialog} />}
    </header>
  );
}
