import { signal } from "@preact/signals";
import { formatPercent, formatTime } from "../../src/report/formatting.ts";
import { clearErrors, errorMessages, type Job, jobs, statusMessage } from "../state/jobs.ts";
import { activeRecording, hasUnsavedChanges } from "../state/recordings.ts";
import { IconButton } from "./controls.tsx";
import { Icon } from "./Icon.tsx";

/** A modal dialog makes the rest of the page inert, so the topmost one renders the activity. */
export const openDialogIds = signal<readonly string[]>([]);

function formatProgress({ progress, startedAt }: Job): string {
  const seconds = (performance.now() - startedAt) / 1000;
  const canEstimate = seconds > 2 && progress.value > 0.05;
  const remainingText = canEstimate ? ` · ${formatTime(seconds / progress.value - seconds, 0)} left` : "";
  return progress.value > 0 ? formatPercent(progress.value) + remainingText : "";
}

function JobRow({ job }: { job: Job }) {
  return (
    <div class="job">
      <span class="truncated">{job.title}</span>
      <progress aria-label={job.title} value={job.progress.value} />
      <span class="figure" aria-hidden="true">
        {formatProgress(job)}
      </span>
      <button type="button" class="quiet link" aria-label={`Cancel: ${job.title}`} onClick={job.cancel}>
        Cancel
      </button>
    </div>
  );
}

/** Errors and running jobs. */
export function Activity() {
  return (
    <>
      {errorMessages.value.length > 0 && (
        <div class="error" role="alert">
          <Icon name="warning" />
          <div>
            {errorMessages.value.map((message) => (
              <p key={message}>{message}</p>
            ))}
          </div>
          <IconButton icon="close" label="Dismiss" onClick={clearErrors} />
        </div>
      )}
      <div class="jobs" role="status">
        {jobs.value.map((job) => (
          <JobRow key={job} job={job} />
        ))}
      </div>
    </>
  );
}

function SaveState() {
  const recording = activeRecording.value;
  if (!recording) return null;
  if (recording.isDemo) return <span class="hint save-state">The demo is not stored</span>;
  if (recording.saveError.value)
    return (
      <strong class="save-state" title={recording.saveError.value}>
        Not saved
      </strong>
    );
  return <span class="hint save-state">{hasUnsavedChanges(recording) ? "Saving…" : "Saved in this browser"}</span>;
}

/** It has its own row of the page, so that it covers nothing. */
export function StatusBar() {
  return (
    <footer class="status">
      <p class="message truncated" role="status" title={statusMessage}>
        {statusMessage}
      </p>
      {openDialogIds.value.length === 0 && <Activity />}
      <SaveState />
    </footer>
  );
}
