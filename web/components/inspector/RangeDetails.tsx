import { useSignal } from "@preact/signals";
import type { SourceKind, TimeRange } from "../../../src/index.ts";
import { formatTime } from "../../../src/report/formatting.ts";
import { findMatches } from "../../actions/comparison.ts";
import { addSpan } from "../../actions/editing.ts";
import { startEnrolment } from "../../actions/enrolment.ts";
import { activeRecording } from "../../state/recordings.ts";
import { SOURCE_NOUNS, SPAN_NOUNS } from "../../wording.ts";
import { Action, Choice } from "../controls.tsx";
import { CompareAction, EnrolButton, NamingForm, Times } from "./parts.tsx";

const KINDS = [
  ["speaker", "A voice"],
  ["noise", "A place"],
] as const;

export function RangeDetails({ range }: { range: TimeRange }) {
  const chosenKind = useSignal<SourceKind>("speaker");
  const kind = chosenKind.value;
  const recording = activeRecording.value!;
  const title = `the selection ${formatTime(range.startSeconds)} – ${formatTime(range.endSeconds)}`;
  const operand = { recording, kind, title, range };
  const commands = {
    add: (text: string) => addSpan(kind, range, text),
    enrol: (text: string) => startEnrolment(kind, text, [{ recording, ranges: [range] }]),
  };
  return (
    <>
      <div class="panel-head">
        <h2>Selection</h2>
        <Times range={range} />
      </div>
      <div class="row">
        <Choice label="The selection is" options={KINDS} value={kind} onChange={(next) => (chosenKind.value = next)} />
        <p class="hint">
          {kind === "speaker" ? "A new turn may overlap other voices." : "A new background replaces those here."}
        </p>
      </div>
      <NamingForm
        kind={kind}
        label={kind === "speaker" ? "Who is it?" : "Where is it?"}
        commands={commands}
        isNameOptional
      >
        <button type="submit" class="primary" value="add">
          Add {SPAN_NOUNS[kind]}
        </button>
        <EnrolButton />
      </NamingForm>
      <div class="actions">
        <Action title="In all open recordings" onClick={() => findMatches(operand)}>
          Find this {SOURCE_NOUNS[kind]}
        </Action>
        <CompareAction operand={operand} />
      </div>
    </>
  );
}
