import { formatDecibels, formatScore } from "../../../src/report/formatting.ts";
import { SCORE_DESCRIPTIONS } from "../../../src/report/summary.ts";
import { correctSource, correctSpan, deleteSpan, joinWithNext, splitSpan } from "../../actions/editing.ts";
import { startSourceEnrolment } from "../../actions/enrolment.ts";
import { getSpanConfidence } from "../../model/doubt.ts";
import {
  getSource,
  listCorrectedFields,
  listSourceSpans,
  type Review,
  type ReviewSpan,
  toRange,
} from "../../model/review.ts";
import { review as currentReview } from "../../state/editing.ts";
import { activeRecording } from "../../state/recordings.ts";
import { selection } from "../../state/selection.ts";
import { describeSpan, SOURCE_NOUNS, SPAN_NOUNS } from "../../wording.ts";
import { Action } from "../controls.tsx";
import { getColour } from "../swatches.tsx";
import { CompareAction, EnrolButton, NamingForm, SourceTitle, Times } from "./parts.tsx";

const MAX_VISIBLE_CANDIDATES = 3;

function Candidates({ review, span }: { review: Review; span: ReviewSpan }) {
  const source = getSource(review, span);
  if (span.candidates.length === 0)
    return (
      <p class="hint">{span.origin ? "The library had none to compare with." : "Added by hand, so not scored."}</p>
    );
  return (
    <ol class="candidates" aria-label="Candidates">
      {span.candidates.slice(0, MAX_VISIBLE_CANDIDATES).map(({ name, score }) => (
        <li key={name}>
          <span class="truncated" title={name}>
            {name}
          </span>
          <span
            class="bar"
            style={{ "--fraction": score, "--colour": name === source.name ? getColour(span.kind, source) : undefined }}
          />
          <span class="figure">{formatScore(score)}</span>
        </li>
      ))}
    </ol>
  );
}

function Evidence({ review, span }: { review: Review; span: ReviewSpan }) {
  const confidence = getSpanConfidence(review, span);
  const description = SCORE_DESCRIPTIONS[review.analysis.engine];
  return (
    <div class="evidence">
      <dl class="figures">
        {confidence !== null && (
          <div title={description.meaning}>
            <dt>{description.title}</dt>
            <dd>{formatScore(confidence)}</dd>
          </div>
        )}
        {span.snrDb !== undefined && (
          <div title="Speech over noise, across the turn">
            <dt>SNR</dt>
            <dd>{formatDecibels(span.snrDb)}</dd>
          </div>
        )}
      </dl>
      <div class="ranking">
        <h3>Candidates</h3>
        <Candidates review={review} span={span} />
      </div>
    </div>
  );
}

export function SpanDetails({ span }: { span: ReviewSpan }) {
  const review = currentReview.value!;
  const { kind, sourceId } = span;
  const reference = { kind, sourceId };
  const source = getSource(review, span);
  const spanCount = listSourceSpans(review, kind, sourceId).length;
  const commands = {
    span: (text: string) => correctSpan(span, text),
    source: (text: string) => correctSource(reference, text),
    enrol: (text: string) => startSourceEnrolment(reference, text),
  };
  const operand = { recording: activeRecording.value!, kind, title: describeSpan(review, span), range: toRange(span) };
  return (
    <>
      <div class="panel-head">
        <SourceTitle kind={kind} source={source} />
        {listCorrectedFields(source, span).length > 0 && <span class="tag">corrected</span>}
        <Times range={span} />
      </div>
      <Evidence review={review} span={span} />
      <NamingForm
        key={selection.value}
        kind={kind}
        label={kind === "speaker" ? "Who is it?" : "Where is it?"}
        commands={commands}
      >
        <button type="submit" class="primary" value="span" title={`Correct this ${SPAN_NOUNS[kind]} alone (Enter)`}>
          This {SPAN_NOUNS[kind]}
        </button>
        <button
          type="submit"
          value="source"
          title={`Rename or merge the whole ${SOURCE_NOUNS[kind]}: ${spanCount} in all`}
        >
          Whole {SOURCE_NOUNS[kind]}
        </button>
        <EnrolButton />
      </NamingForm>
      <div class="actions">
        <Action title="At the playhead (S)" onClick={() => splitSpan(span)}>
          Split
        </Action>
        <Action title="With the next of this lane (J)" onClick={() => joinWithNext(span)}>
          Join next
        </Action>
        <Action onClick={() => deleteSpan(span)}>Delete</Action>
        <Action onClick={() => correctSpan(span, "unknown")}>Mark unknown</Action>
        <CompareAction operand={operand} />
        <Action onClick={() => (selection.value = { source: reference })}>This {SOURCE_NOUNS[kind]}…</Action>
      </div>
    </>
  );
}
