import { formatCount, formatTime } from "../../../src/report/formatting.ts";
import { computeCoveredSeconds } from "../../../src/result/ranges.ts";
import { findMatches } from "../../actions/comparison.ts";
import { correctSource } from "../../actions/editing.ts";
import { startSourceEnrolment } from "../../actions/enrolment.ts";
import { getLabel, getSource, listSourceSpans } from "../../model/review.ts";
import { committedReview } from "../../state/editing.ts";
import { changeFilter, filter } from "../../state/filter.ts";
import { play } from "../../state/playback.ts";
import { activeRecording } from "../../state/recordings.ts";
import type { SourceReference } from "../../state/selection.ts";
import { SOURCE_NOUNS, SPAN_NOUNS } from "../../wording.ts";
import { clipsRequest } from "../ClipsDialog.tsx";
import { Action, IconButton } from "../controls.tsx";
import { CompareAction, EnrolButton, NamingForm, SourceTitle } from "./parts.tsx";

export function SourceDetails({ reference }: { reference: SourceReference }) {
  const { kind, sourceId } = reference;
  const recording = activeRecording.value!;
  const source = getSource(committedReview.value!, reference);
  const spans = listSourceSpans(committedReview.value!, kind, sourceId);
  const label = getLabel(source);
  const noun = SOURCE_NOUNS[kind];
  const operand = { recording, kind, title: label, label };
  const isFollowed = filter.value.kind === kind && filter.value.sourceId === sourceId;
  const commands = {
    rename: (text: string) => correctSource(reference, text),
    enrol: (text: string) => startSourceEnrolment(reference, text),
  };
  return (
    <>
      <div class="panel-head">
        <SourceTitle kind={kind} source={source} />
        <span class="figure times">
          {formatCount(spans.length, SPAN_NOUNS[kind])} · {formatTime(computeCoveredSeconds(spans))}
        </span>
        <IconButton icon="play" label={`Play only this ${noun}`} onClick={() => play(spans)} />
      </div>
      <p class="hint">
        A name given here applies to this recording alone. Give another {noun}’s name or tag to merge the two. Enrol it
        to recognise it in other recordings.
      </p>
      <NamingForm key={`${kind} ${sourceId}`} kind={kind} label={`Rename or merge this ${noun}`} commands={commands}>
        <button type="submit" class="primary" value="rename">
          Rename
        </button>
        <EnrolButton />
      </NamingForm>
      <div class="actions">
        <Action
          title={`List, step through and play this ${noun} alone`}
          onClick={() => changeFilter({ kind, sourceId: isFollowed ? null : sourceId })}
        >
          {isFollowed ? "Stop following" : "Follow"}
        </Action>
        <Action title="In all open recordings" onClick={() => findMatches(operand)}>
          Find this {noun}
        </Action>
        <CompareAction operand={operand} />
        {kind === "speaker" && (
          <Action onClick={() => (clipsRequest.value = { label, appearances: [{ recording, label }] })}>
            Save clips…
          </Action>
        )}
      </div>
    </>
  );
}
