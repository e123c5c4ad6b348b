import { formatTime } from "../../src/report/formatting.ts";
import { describeInputFaults } from "../../src/report/summary.ts";
import { analyzeAgain, isStale } from "../actions/analysis.ts";
import { firstOperand } from "../actions/comparison.ts";
import { saveJson } from "../actions/downloads.ts";
import { locateFile } from "../actions/recordings.ts";
import { activeRecording, getInput, type Recording } from "../state/recordings.ts";
import { saveRecording } from "../state/saving.ts";
import { SOURCE_NOUNS } from "../wording.ts";

function Notice({ text, actions = {} }: { text: string; actions?: Record<string, () => unknown> }) {
  return (
    <p>
      <span>{text}</span>
      {Object.entries(actions).map(([label, action]) => (
        <button key={label} type="button" onClick={action}>
          {label}
        </button>
      ))}
    </p>
  );
}

function AudioNotice({ recording }: { recording: Recording }) {
  if (recording.audio.value || recording.pending.value) return null;
  const name = getInput(recording).name ?? "the recording";
  const requestAudioFile = () => locateFile(recording);
  return recording.file.value ? (
    <Notice text="The audio is not ready to play." actions={{ "Prepare it": requestAudioFile }} />
  ) : (
    <Notice
      text={`To see and hear this result, the page needs ${name}. Drop it here.`}
      actions={{ "Find the file": requestAudioFile }}
    />
  );
}

/** What the user should know about the displayed recording, each with its remedy. */
export function Notices() {
  const recording = activeRecording.value;
  if (!recording) return null;
  const input = getInput(recording);
  const operand = firstOperand.value;
  return (
    <div class="notices" role="status">
      {recording.saveError.value && (
        <Notice
          text={`Your work is not being saved. ${recording.saveError.value}`}
          actions={{ "Export it": () => saveJson(recording), "Try again": () => saveRecording(recording) }}
        />
      )}
      <AudioNotice recording={recording} />
      {describeInputFaults(input).map((fault) => (
        <Notice key={fault} text={fault} />
      ))}
      {input.range && (
        <Notice
          text={`Only ${formatTime(input.range.startSeconds)} – ${formatTime(input.range.endSeconds)} was analysed.`}
          actions={{ "Analyse all of it": () => analyzeAgain(recording) }}
        />
      )}
      {isStale.value && (
        <Notice
          text="The library has changed since this analysis."
          actions={{ "Analyse again": () => analyzeAgain(recording) }}
        />
      )}
      {operand && (
        <Notice
          text={`Comparing ${operand.title}. Select another ${SOURCE_NOUNS[operand.kind]}, in any open recording, then press “Compare with the first”.`}
          actions={{ "Stop comparing": () => (firstOperand.value = null) }}
        />
      )}
    </div>
  );
}
