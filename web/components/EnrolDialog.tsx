import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { Pcm } from "../../src/index.ts";
import { formatTime } from "../../src/report/formatting.ts";
import { computeCoveredSeconds } from "../../src/result/ranges.ts";
import {
  addTakes,
  closeEnrolment,
  type EnrolmentDraft,
  enrolmentDraft,
  submitEnrolment,
  type Take,
} from "../actions/enrolment.ts";
import { Microphone } from "../audio/microphone.ts";
import { reportError } from "../state/jobs.ts";
import { getRecordingName } from "../state/recordings.ts";
import { SOURCE_NOUNS } from "../wording.ts";
import { FileButton, IconButton, NameField } from "./controls.tsx";
import { Dialog } from "./Dialog.tsx";
import { createNameSubmitHandler } from "./forms.ts";
import { Icon } from "./Icon.tsx";

const MAX_TAKE_SECONDS = 180;
const METER_INTERVAL_MS = 100;
const ADVICE = {
  speaker: "Give about 30 seconds of this person speaking alone.",
  noise: "Give about 30 seconds of this place, with nobody speaking near the microphone.",
};

function formatTakeTitle(take: Take): string {
  if ("recording" in take)
    return `${computeCoveredSeconds(take.ranges).toFixed(1)} s of ${getRecordingName(take.recording)}`;
  return take instanceof File ? take.name : `Microphone, ${formatTime(take.channels[0]!.length / take.sampleRateHz)}`;
}

/** Records while mounted. `onEnd` receives no argument if the microphone fails. */
function Recorder({ onEnd }: { onEnd(take?: Pcm): void }) {
  const live = useSignal<{ seconds: number; level: number; stop(): void } | null>(null);
  useEffect(() => {
    const unmount = new AbortController();
    const recordTake = async () => {
      const microphone = await Microphone.open();
      let isStopped = false;
      const stop = () => (isStopped = true);
      while (!isStopped && !unmount.signal.aborted && microphone.seconds < MAX_TAKE_SECONDS) {
        live.value = { seconds: microphone.seconds, level: microphone.level, stop };
        await new Promise((resolve) => setTimeout(resolve, METER_INTERVAL_MS));
      }
      return unmount.signal.aborted ? void microphone.close() : microphone.finish();
    };
    recordTake().then(onEnd, (error) => {
      onEnd();
      reportError(error);
    });
    return () => unmount.abort();
  }, []);
  if (!live.value) return <span class="hint">Waiting for the microphone…</span>;
  return (
    <>
      <button type="button" class="danger" onClick={live.value.stop}>
        Stop recording
      </button>
      <span class="figure">{formatTime(live.value.seconds, 0)}</span>
      <meter aria-label="Microphone level" value={Math.sqrt(live.value.level)} />
    </>
  );
}

function DraftDialog({ draft }: { draft: EnrolmentDraft }) {
  const { kind, takes, activity } = draft;
  const endRecording = (take?: Pcm) => {
    addTakes(draft, take ? [take] : []);
    activity.value = null;
  };
  const canSubmit = takes.value.length > 0 && activity.value === null;
  const isEnrolling = activity.value === "enrolling";
  return (
    <Dialog title={`Enrol a ${SOURCE_NOUNS[kind]}`} onClose={() => closeEnrolment(draft)}>
      <form onSubmit={createNameSubmitHandler((text) => canSubmit && submitEnrolment(draft, text))}>
        <NameField
          label="Name"
          suggestions={draft.store.library.value.listNames(kind)}
          defaultValue={draft.name}
          required
        />
        <p class="hint">
          {ADVICE[kind]} The library stores this audio, to recognise it later. A name that is enrolled already gains it.
        </p>
        <div class="row">
          {activity.value === "recording" ? (
            <Recorder onEnd={endRecording} />
          ) : (
            <>
              <FileButton multiple disabled={isEnrolling} onFiles={(files) => addTakes(draft, files)}>
                <Icon name="open" />
                Choose files
              </FileButton>
              <button type="button" disabled={activity.value !== null} onClick={() => (activity.value = "recording")}>
                <Icon name="microphone" />
                Record
              </button>
            </>
          )}
        </div>
        <ul class="takes">
          {takes.value.map((take) => (
            <li key={take}>
              <span class="truncated">{formatTakeTitle(take)}</span>
              <IconButton
                icon="close"
                disabled={isEnrolling}
                label={`Leave out ${formatTakeTitle(take)}`}
                onClick={() => (takes.value = takes.value.filter((other) => other !== take))}
              />
            </li>
          ))}
        </ul>
        <div class="buttons">
          <button type="submit" class="primary" aria-disabled={!canSubmit}>
            Enrol
          </button>
        </div>
      </form>
    </Dialog>
  );
}

export function EnrolDialog() {
  return enrolmentDraft.value && <DraftDialog key={enrolmentDraft.value} draft={enrolmentDraft.value} />;
}
