import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { DOUBT_RULE } from "../../model/doubt.ts";
import { getLabel } from "../../model/review.ts";
import { committedReview } from "../../state/editing.ts";
import { changeFilter, filter } from "../../state/filter.ts";
import { SOURCE_NOUNS } from "../../wording.ts";
import { Checkbox, Choice } from "../controls.tsx";
import { SpanList } from "./SpanList.tsx";
import { TranscriptList } from "./TranscriptList.tsx";

const TABS = [
  ["speaker", "Turns"],
  ["noise", "Backgrounds"],
  ["transcript", "Transcript"],
] as const;

function SourceFilter() {
  const { kind, sourceId } = filter.value;
  const { sources, spans } = committedReview.value!;
  const usedIds = new Set([sourceId, ...spans[kind].map((span) => span.sourceId)]);
  return (
    <select
      aria-label="Follow"
      value={sourceId ?? ""}
      onChange={({ currentTarget: { value } }) => changeFilter({ sourceId: value ? Number(value) : null })}
    >
      <option value="">All {SOURCE_NOUNS[kind]}s</option>
      {sources[kind]
        .filter(({ id }) => usedIds.has(id))
        .map((source) => (
          <option key={source.id} value={source.id}>
            {getLabel(source)}
          </option>
        ))}
    </select>
  );
}

export function ListPanel() {
  const transcript = committedReview.value?.analysis.transcript;
  const showsTranscript = useSignal(transcript !== undefined);
  const { kind, isDoubtfulOnly } = filter.value;
  useEffect(() => {
    showsTranscript.value = transcript !== undefined;
  }, [transcript?.name]);
  if (!committedReview.value) return null;
  const tab = showsTranscript.value && kind === "speaker" ? "transcript" : kind;
  const selectTab = (next: typeof tab) => {
    const nextKind = next === "noise" ? next : "speaker";
    showsTranscript.value = next === "transcript";
    if (nextKind !== kind) changeFilter({ kind: nextKind, sourceId: null });
  };
  return (
    <section class="panel list" aria-label="Turns, backgrounds and transcript">
      <div class="list-tools">
        <Choice label="List" options={TABS} value={tab} onChange={selectTab} />
        <SourceFilter />
        <Checkbox
          label="Doubtful"
          title={DOUBT_RULE}
          checked={isDoubtfulOnly}
          onChange={(checked) => changeFilter({ isDoubtfulOnly: checked })}
        />
      </div>
      {tab === "transcript" ? <TranscriptList /> : <SpanList key={kind} />}
    </section>
  );
}
