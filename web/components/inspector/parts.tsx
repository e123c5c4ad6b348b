/** Parts that the details of a span, a source and a range share. */
import type { ComponentChildren } from "preact";
import type { SourceKind, TimeRange } from "../../../src/index.ts";
import { formatTime } from "../../../src/report/formatting.ts";
import { getDuration } from "../../../src/result/ranges.ts";
import { compareOperands, firstOperand, type Operand } from "../../actions/comparison.ts";
import { getLabel, type ReviewSource } from "../../model/review.ts";
import { focusTimeline } from "../../shortcuts.ts";
import { committedReview } from "../../state/editing.ts";
import { clearErrors } from "../../state/jobs.ts";
import { listEnrolledNames } from "../../state/library.ts";
import { play } from "../../state/playback.ts";
import { Action, IconButton, NameField } from "../controls.tsx";
import { createNameSubmitHandler } from "../forms.ts";
import { Swatch } from "../swatches.tsx";

export function SourceTitle({ kind, source }: { kind: SourceKind; source: ReviewSource }) {
  return (
    <>
      <Swatch kind={kind} source={source} />
      <h2 class="name">{getLabel(source)}</h2>
      {(source.name === null || source.tag) && <span class="tag">{source.name === null ? "unknown" : source.tag}</span>}
    </>
  );
}

export function Times({ range }: { range: TimeRange }) {
  return (
    <>
      <span class="figure times">
        {formatTime(range.startSeconds, 2)} – {formatTime(range.endSeconds, 2)} · {getDuration(range).toFixed(1)} s
      </span>
      <IconButton icon="play" label="Play this again" onClick={() => play([range])} />
    </>
  );
}

interface NamingFormProps {
  kind: SourceKind;
  label: string;
  /** What each submit button does with the text, by the button's `value`. Enter presses the first button. */
  commands: Record<string, (text: string) => void>;
  isNameOptional?: boolean;
  children: ComponentChildren;
}

/** Afterwards the focus returns to the timeline, so that the page's keys work at once. */
export function NamingForm({ kind, label, commands, isNameOptional, children }: NamingFormProps) {
  const { sources, spans } = committedReview.value!;
  const usedIds = new Set(spans[kind].map(({ sourceId }) => sourceId));
  const labels = sources[kind].filter(({ id }) => usedIds.has(id)).map(getLabel);
  const submitName = (event: SubmitEvent) => {
    clearErrors();
    createNameSubmitHandler((text, button) => commands[button]!(text))(event);
    (event.target as HTMLFormElement).reset();
    focusTimeline();
  };
  return (
    <form class="name-form" onSubmit={submitName}>
      <NameField
        label={label}
        suggestions={[...new Set([...labels, ...listEnrolledNames(kind), "unknown"])]}
        placeholder="A name or a tag"
        required={!isNameOptional}
      />
      {children}
    </form>
  );
}

export function EnrolButton() {
  return (
    <button type="submit" value="enrol" formNoValidate title="Store this audio in the library, to recognise it later">
      Enrol…
    </button>
  );
}

/** The first press holds `operand`; a press on another selection compares the two. */
export function CompareAction({ operand }: { operand: Operand }) {
  const first = firstOperand.value;
  if (first?.kind !== operand.kind || (first.title === operand.title && first.recording === operand.recording))
    return <Action onClick={() => (firstOperand.value = operand)}>Compare…</Action>;
  return <Action onClick={() => compareOperands(first, operand)}>Compare with the first</Action>;
}
