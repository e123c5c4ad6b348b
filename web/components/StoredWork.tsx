import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { formatTime } from "../../src/report/formatting.ts";
import { openRecent } from "../actions/recordings.ts";
import { eraseRecents, setKeepsAudioCopies } from "../actions/stored-work.ts";
import { eraseModels, modelsStatus } from "../state/models.ts";
import { formatInputName } from "../state/recordings.ts";
import { keepsAudioCopies } from "../storage/preferences.ts";
import { writeCount } from "../storage/records.ts";
import { listRecentRecordings, type RecentRecording } from "../storage/reviews.ts";
import { formatMegabytes } from "../wording.ts";
import { Action, Checkbox, IconButton } from "./controls.tsx";
import { formatModelsSize } from "./Models.tsx";

const DATE_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function RecentRow({ recent, onOpen }: { recent: RecentRecording; onOpen?: (() => void) | undefined }) {
  const { key, input, savedAt, audioByteCount } = recent;
  const name = formatInputName(input);
  const openRecording = () => {
    onOpen?.();
    void openRecent(key);
  };
  return (
    <li>
      <Action onClick={openRecording}>
        <span class="name">{name}</span>
      </Action>
      <span class="figure">{formatTime(input.durationSeconds, 0)}</span>
      <span class="figure wide-only">
        {audioByteCount === null ? "needs its file" : `with audio, ${formatMegabytes(audioByteCount)}`}
      </span>
      <span class="figure wide-only">{DATE_FORMAT.format(savedAt)}</span>
      <IconButton icon="remove" label={`Erase ${name}`} onClick={() => eraseRecents([recent])} />
    </li>
  );
}

/** The recent recordings, and all else that the browser keeps. */
export function StoredWork({ onOpen }: { onOpen?: () => void }) {
  const recents = useSignal<readonly RecentRecording[]>([]);
  useEffect(() => {
    const controller = new AbortController();
    // A browser that blocks storage has nothing to list.
    listRecentRecordings().then(
      (list) => {
        if (!controller.signal.aborted) recents.value = list;
      },
      () => {},
    );
    return () => controller.abort();
  }, [writeCount.value]);
  return (
    <section class="stored" aria-label="Stored work">
      {recents.value.length > 0 && (
        <>
          <div class="panel-head">
            <h3>Recent recordings</h3>
            <Action onClick={() => eraseRecents(recents.value)}>Erase all</Action>
          </div>
          <ul aria-label="Recent recordings">
            {recents.value.map((recent) => (
              <RecentRow key={recent.key} recent={recent} onOpen={onOpen} />
            ))}
          </ul>
        </>
      )}
      <p class="hint">
        Until you erase them, this browser keeps your library, and each recording’s result, corrections and transcript.
        Anyone who uses this browser profile can open them. Clearing its site data erases them all.
      </p>
      <Checkbox
        label="Keep a copy of each recording too, so that it reopens without its file"
        checked={keepsAudioCopies.value}
        onChange={setKeepsAudioCopies}
      />
      {modelsStatus.value === "stored" && (
        <p class="row hint">
          It also keeps the pretrained models, {formatModelsSize()}.
          <Action onClick={eraseModels}>Erase the models</Action>
        </p>
      )}
    </section>
  );
}
