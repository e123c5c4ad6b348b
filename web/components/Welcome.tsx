import { openFiles } from "../actions/files.ts";
import { openDemo } from "../actions/recordings.ts";
import { jobs } from "../state/jobs.ts";
import { FileButton } from "./controls.tsx";
import { Icon } from "./Icon.tsx";
import { StoredWork } from "./StoredWork.tsx";

const STEPS = [
  ["Enrol", "Give about 30 seconds of each voice and place that you know, or name them later in a recording."],
  ["Examine", "See who speaks when, and where the background changes. Hear the speech without the noise."],
  ["Hand it on", "Correct names and times. Export a report, or labels for Audacity, Praat and other tools."],
];

export function Welcome() {
  return (
    <div class="welcome">
      <h2>Who speaks when, and against what background</h2>
      <p class="lead">All of the work is done in this browser. No audio leaves your computer.</p>
      <div class="drop-zone">
        <Icon name="waves" />
        <strong>Drop recordings here</strong>
        <span class="hint">
          WAV, FLAC, MP3, M4A, Ogg, Opus, AIFF, AMR, or a video, with any result (.json) or transcript
        </span>
        <div class="buttons">
          <FileButton multiple onFiles={openFiles}>
            Choose recordings
          </FileButton>
          <button type="button" class="primary" disabled={jobs.value.length > 0} onClick={openDemo}>
            Try the demo
          </button>
        </div>
      </div>
      <ol class="steps">
        {STEPS.map(([title, text]) => (
          <li key={title}>
            <strong>{title}</strong>
            {text}
          </li>
        ))}
      </ol>
      <StoredWork />
    </div>
  );
}
