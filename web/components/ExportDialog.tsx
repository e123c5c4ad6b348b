import { useSignal } from "@preact/signals";
import { EXPORT_FORMATS, EXPORTS } from "../../src/report/exports.ts";
import { saveExport, saveJson, saveReport, saveSeparatedAudio } from "../actions/downloads.ts";
import type { Recording } from "../state/recordings.ts";
import { Checkbox } from "./controls.tsx";
import { Dialog } from "./Dialog.tsx";
import { Icon } from "./Icon.tsx";

function Download({ title, suffix, save }: { title: string; suffix: string; save(): void }) {
  return (
    <button type="button" class="download" onClick={save}>
      <Icon name="save" />
      {title} <span class="hint">{suffix}</span>
    </button>
  );
}

export function ExportDialog({ recording, onClose }: { recording: Recording; onClose(): void }) {
  const withAudio = useSignal(false);
  const withCandidates = useSignal(false);
  return (
    <Dialog title="Export" onClose={onClose}>
      <h3>To read and print</h3>
      <div class="downloads">
        <Download {...EXPORTS.html} save={() => saveReport(recording, withAudio.value, withCandidates.value)} />
        <Checkbox
          label="Put the audio in the report"
          checked={withAudio.value}
          onChange={(checked) => (withAudio.value = checked)}
        />
      </div>
      <h3>For other programs</h3>
      <div class="downloads">
        {EXPORT_FORMATS.filter((format) => format !== "html").map((format) => (
          <Download
            key={format}
            {...EXPORTS[format]}
            save={() => saveExport(recording, format, withCandidates.value)}
          />
        ))}
      </div>
      <Checkbox
        label="List candidates, who may be absent, in the report and the spreadsheet"
        checked={withCandidates.value}
        onChange={(checked) => (withCandidates.value = checked)}
      />
      <h3>To carry on later, or elsewhere</h3>
      <div class="downloads">
        <Download title="Full result" suffix=".json" save={() => saveJson(recording)} />
        <p class="hint">Opens here with its recording. It always lists the candidates.</p>
      </div>
      <h3>Separated audio</h3>
      <div class="downloads">
        <Download title="Speech" suffix=".speech.wav" save={() => saveSeparatedAudio(recording, "speech")} />
        <Download title="Noise" suffix=".noise.wav" save={() => saveSeparatedAudio(recording, "noise")} />
      </div>
      <p class="hint">Whatever you have corrected is marked as corrected.</p>
    </Dialog>
  );
}
