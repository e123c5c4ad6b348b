import { linkCase } from "../actions/comparison.ts";
import { activeRecording, getRecordingName, recordings } from "../state/recordings.ts";

/** Absent while one recording is open. */
export function CaseTabs() {
  if (recordings.value.length < 2) return null;
  return (
    <nav class="case" aria-label="Open recordings">
      {recordings.value.map((recording) => (
        <button
          key={recording.key}
          type="button"
          title={getRecordingName(recording)}
          aria-current={recording === activeRecording.value}
          onClick={() => (activeRecording.value = recording)}
        >
          <span class="truncated">{getRecordingName(recording)}</span>
        </button>
      ))}
      <button type="button" class="quiet link" onClick={linkCase}>
        Who and where recurs
      </button>
    </nav>
  );
}
