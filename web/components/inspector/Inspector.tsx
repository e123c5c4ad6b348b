import { selectedRange, selectedSource, selectedSpan } from "../../state/selection.ts";
import { RangeDetails } from "./RangeDetails.tsx";
import { SourceDetails } from "./SourceDetails.tsx";
import { SpanDetails } from "./SpanDetails.tsx";

function Details() {
  if (selectedSpan.value) return <SpanDetails span={selectedSpan.value} />;
  if (selectedSource.value) return <SourceDetails reference={selectedSource.value} />;
  if (selectedRange.value) return <RangeDetails range={selectedRange.value} />;
  return (
    <div class="empty">
      <h2>Select a turn or a background</h2>
      <p class="hint">
        You will hear it, and can correct it. Select a lane’s name to rename, merge or follow a whole voice. Drag across
        the waveform to add a turn, or to enrol. A name is a lead, not proof of identity.
      </p>
    </div>
  );
}

export function Inspector() {
  return (
    <section class="panel inspector" aria-label="Details">
      <Details />
    </section>
  );
}
