import { analysisOptions } from "../../src/engines/options.ts";
import { formatPercent } from "../../src/report/formatting.ts";
import { activeSettings, changeSettings } from "../actions/analysis.ts";
import { openChannel } from "../actions/recordings.ts";
import { activeRecording, getInput, type Recording } from "../state/recordings.ts";
import type { Settings } from "../state/settings.ts";
import { Slider } from "./controls.tsx";
import { ModelsField, ResultModels } from "./Models.tsx";

const { minValue: MIN_CONFIDENCE } = analysisOptions.shape.confidence.unwrap();
const { maxValue: MAX_SPEAKERS } = analysisOptions.shape.speakers.unwrap();

function SpeakerCountField({ speakers }: Pick<Settings, "speakers">) {
  return (
    <label class="field inline">
      Number of voices
      <input
        key={speakers}
        type="number"
        min={1}
        max={MAX_SPEAKERS!}
        placeholder="Any"
        defaultValue={speakers}
        onChange={({ currentTarget: input }) =>
          input.reportValidity() && changeSettings({ speakers: input.valueAsNumber || undefined })
        }
      />
    </label>
  );
}

function ChannelField({ recording }: { recording: Recording }) {
  const { channel, channelCount } = getInput(recording);
  const openSelected = ({ currentTarget: select }: { currentTarget: HTMLSelectElement }) => {
    void openChannel(recording, Number(select.value) || undefined);
    select.value = String(channel ?? 0);
  };
  if (channelCount === 1) return null;
  return (
    <label class="field inline">
      Channel
      <select value={channel ?? 0} onChange={openSelected}>
        {Array.from({ length: channelCount + 1 }, (_, number) => (
          <option key={number} value={number}>
            {number > 0 ? `${number} alone` : "All, combined"}
          </option>
        ))}
      </select>
    </label>
  );
}

export function SettingsPanel() {
  const { engine, confidence, speakers } = activeSettings.value;
  const recording = activeRecording.value;
  return (
    <section class="settings" aria-labelledby="settings-title">
      <h2 id="settings-title">Analysis</h2>
      {engine === "default" && (
        <Slider
          label="Confidence needed for a name"
          hint="Below this, a voice is left unknown"
          range={{ min: MIN_CONFIDENCE!, max: 0.99, step: 0.01 }}
          value={confidence}
          format={formatPercent}
          onChange={(threshold) => changeSettings({ confidence: threshold })}
        />
      )}
      {engine === "default" && recording && <SpeakerCountField speakers={speakers} />}
      {recording && <ChannelField recording={recording} />}
      <label class="field inline">
        Engine
        <select
          value={engine}
          onChange={(event) => changeSettings({ engine: event.currentTarget.value as Settings["engine"] })}
        >
          <option value="default">Default</option>
          <option value="paper">The paper’s</option>
        </select>
      </label>
      {engine === "default" && <ModelsField />}
      {recording && <ResultModels analysis={recording.review.value.analysis} />}
    </section>
  );
}
