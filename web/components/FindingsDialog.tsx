import { formatTime } from "../../src/report/formatting.ts";
import {
  type Appearance,
  type Findings,
  findings,
  type RecurringSource,
  revealAppearance,
} from "../actions/comparison.ts";
import { getRecordingName, recordings } from "../state/recordings.ts";
import { SOURCE_NOUNS, toPageWording } from "../wording.ts";
import { clipsRequest } from "./ClipsDialog.tsx";
import { Action } from "./controls.tsx";
import { Dialog } from "./Dialog.tsx";

const MAX_LISTED_MATCHES = 20;
const CAVEAT = "A match is a lead, not proof of identity.";

type FindingsOf<Type> = Extract<Findings, { type: Type }>;

/** `120 : 1` for one source, `1 : 30` for two. */
function formatOdds(log10LikelihoodRatio: number): string {
  const ratio = Number((10 ** Math.abs(log10LikelihoodRatio)).toPrecision(2));
  return log10LikelihoodRatio >= 0 ? `${ratio} : 1` : `1 : ${ratio}`;
}

function AppearanceLink({ appearance }: { appearance: Appearance }) {
  return (
    <Action onClick={() => revealAppearance(appearance)}>
      <span class="name">
        {appearance.label} in {getRecordingName(appearance.recording)}
      </span>
      <span class="figure">{formatTime(appearance.seconds, 0)}</span>
    </Action>
  );
}

function RecurringRow({ source }: { source: RecurringSource }) {
  return (
    <tr>
      <th scope="row">{source.label}</th>
      <td>
        {source.appearances.map((appearance) => (
          <div key={appearance} class="row">
            <AppearanceLink appearance={appearance} />
            <span class="figure odds" title="Likelihood ratio, against the other recordings">
              {appearance.log10LikelihoodRatio !== null && formatOdds(appearance.log10LikelihoodRatio)}
            </span>
          </div>
        ))}
      </td>
      <td>{source.kind === "speaker" && <Action onClick={() => (clipsRequest.value = source)}>Save clips…</Action>}</td>
    </tr>
  );
}

function Links({ sources }: FindingsOf<"links">) {
  if (sources.length === 0) return <p>No voice or place was found in more than one of these recordings.</p>;
  return (
    <table class="findings">
      <thead>
        <tr>
          <th>Who or where</th>
          <th colSpan={2}>Found as, with the likelihood ratio of the match</th>
        </tr>
      </thead>
      <tbody>
        {sources.map((source) => (
          <RecurringRow key={source} source={source} />
        ))}
      </tbody>
    </table>
  );
}

function Matches({ query, matches }: FindingsOf<"matches">) {
  const noun = SOURCE_NOUNS[query.kind];
  return (
    <>
      {matches.length > 0 && (
        <table class="findings">
          <thead>
            <tr>
              <th>Where</th>
              <th>Evidence</th>
              <th>Likelihood ratio</th>
            </tr>
          </thead>
          <tbody>
            {matches.slice(0, MAX_LISTED_MATCHES).map((match) => (
              <tr key={match}>
                <td>
                  <AppearanceLink appearance={match.candidate} />
                </td>
                <td>{toPageWording(match.conclusion)}</td>
                <td class="figure">{formatOdds(match.log10LikelihoodRatio)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {matches.length === 0 && <p>There is no other {noun} to compare with.</p>}
      {recordings.value.length === 1 && <p>Open more recordings to search them too.</p>}
      <p class="hint">About one in every N other {noun}s, or fewer, reaches N : 1 by chance.</p>
    </>
  );
}

function ComparisonDetails({ operands, comparison }: FindingsOf<"comparison">) {
  return (
    <>
      <ul>
        {operands.map((operand) => (
          <li key={operand}>
            {operand.title}, in {getRecordingName(operand.recording)}
          </li>
        ))}
      </ul>
      <p class="conclusion">{toPageWording(comparison.conclusion)}</p>
      <p>
        Likelihood ratio {formatOdds(comparison.log10LikelihoodRatio)}: how likely this audio is with one{" "}
        {SOURCE_NOUNS[operands[0].kind]}, against two.
      </p>
    </>
  );
}

export function FindingsDialog() {
  const current = findings.value;
  if (!current) return null;
  const title =
    current.type === "matches"
      ? `Matches of ${current.query.title}`
      : current.type === "links"
        ? "Who and where recurs"
        : "Comparison";
  return (
    <Dialog key={current} title={title} isWide={current.type !== "comparison"} onClose={() => (findings.value = null)}>
      {current.type === "links" && <Links {...current} />}
      {current.type === "matches" && <Matches {...current} />}
      {current.type === "comparison" && <ComparisonDetails {...current} />}
      <p class="hint">{CAVEAT}</p>
    </Dialog>
  );
}
