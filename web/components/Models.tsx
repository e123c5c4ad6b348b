import { sumBy } from "../../src/compute/lists.ts";
import { MODEL_STAGES } from "../../src/node/models/catalog.ts";
import { getModelTitle } from "../../src/node/page-manifest.ts";
import { activeSettings, changeSettings } from "../actions/analysis.ts";
import type { Review } from "../model/review.ts";
import { downloadModels, isDownloading, manifest, modelsStatus } from "../state/models.ts";
import type { Settings } from "../state/settings.ts";
import { formatMegabytes } from "../wording.ts";

export function formatModelsSize(): string {
  return formatMegabytes(sumBy(manifest.value?.files ?? [], ({ byteCount }) => byteCount));
}

/** The choice of models or, until there is one, the offer to download the pretrained ones. */
export function ModelsField() {
  if (!manifest.value) return null;
  if (modelsStatus.value === "absent") {
    const { files } = manifest.value;
    const details = files.map(({ title, license }) => `${title} (${license})`).join(", ");
    return (
      <div class="field">
        <button type="button" title={details} disabled={isDownloading} onClick={downloadModels}>
          Get pretrained models
        </button>
        <p class="hint">
          Downloads {formatModelsSize()} from {new URL(files[0]!.url, location.href).host}, once. No audio is sent.
        </p>
      </div>
    );
  }
  return (
    <label class="field inline">
      Models
      <select
        value={activeSettings.value.models}
        onChange={(event) => changeSettings({ models: event.currentTarget.value as Settings["models"] })}
      >
        <option value="pretrained">Pretrained</option>
        <option value="builtin">Built-in</option>
      </select>
    </label>
  );
}

function describeModels({ engine, models }: Review["analysis"]): string {
  if (engine === "paper") return "the paper’s method";
  const titles = MODEL_STAGES.flatMap((stage) =>
    models && models[stage] !== "builtin" ? getModelTitle(stage, models[stage]) : [],
  );
  return titles.join(" and ") || "the built-in models";
}

export function ResultModels({ analysis }: { analysis: Review["analysis"] }) {
  return <p class="hint provenance">This result was made with {describeModels(analysis)}.</p>;
}
