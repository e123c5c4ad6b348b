import { signal, useSignal } from "@preact/signals";
import { type LabelledRecording, saveClips } from "../actions/downloads.ts";
import { Checkbox } from "./controls.tsx";
import { Dialog } from "./Dialog.tsx";

export const clipsRequest = signal<{ label: string; appearances: readonly LabelledRecording[] } | null>(null);

export function ClipsDialog() {
  const isSeparated = useSignal(false);
  const isJoined = useSignal(false);
  if (!clipsRequest.value) return null;
  const { label, appearances } = clipsRequest.value;
  const closeDialog = () => (clipsRequest.value = null);
  const submitRequest = () => {
    closeDialog();
    void saveClips(label, appearances, { isSeparated: isSeparated.value, join: isJoined.value });
  };
  return (
    <Dialog title={`Save the clips of ${label}`} onClose={closeDialog}>
      <p class="hint">
        A ZIP file with a WAV file for each turn, and a table of where each came from. Where two voices overlap, a clip
        has both.
      </p>
      <Checkbox
        label="The speech alone, without the noise"
        checked={isSeparated.value}
        onChange={(checked) => (isSeparated.value = checked)}
      />
      <Checkbox
        label="Join the turns into one file"
        checked={isJoined.value}
        onChange={(checked) => (isJoined.value = checked)}
      />
      <div class="buttons">
        <button type="button" class="primary" onClick={submitRequest}>
          Save
        </button>
      </div>
    </Dialog>
  );
}
