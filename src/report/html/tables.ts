/** The report's tables. */
import { getDuration, type TimeRange } from "../../result/ranges.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { getSpeakerColour } from "../drawing.ts";
import { type Entry, getConfidence, isCorrected } from "../entries.ts";
import { formatCount, formatDecibels, formatPercent, formatScore, formatTime } from "../formatting.ts";
import { type Content, html, type Markup } from "../markup.ts";
import { computeSpeakerRows, type SpeakerRow } from "../speaker-rows.ts";

interface Column<Row> {
  title: string;
  numeric?: boolean;
  cell(row: Row, index: number): Content;
}

const TIME_COLUMNS: Column<TimeRange>[] = [
  { title: "Start", numeric: true, cell: (range) => formatTime(range.startSeconds, 2) },
  { title: "End", numeric: true, cell: (range) => formatTime(range.endSeconds, 2) },
];

function renderTable<Row>(rows: readonly Row[], columns: readonly Column<NoInfer<Row>>[]): Markup {
  if (rows.length === 0) return html`<p>None was found.</p>`;
  const renderClass = (column: Column<Row>) => column.numeric && html` class="number"`;
  const head = columns.map((column) => html`<th scope="col"${renderClass(column)}>${column.title}</th>`);
  const body = rows.map(
    (row, index) =>
      html`<tr>${columns.map((column) => html`<td${renderClass(column)}>${column.cell(row, index)}</td>`)}</tr>\n`,
  );
  return html`<table><thead><tr>${head}</tr></thead><tbody>\n${body}</tbody></table>`;
}

function renderLabel({ label, name }: Pick<Entry, "label" | "name">): Markup {
  // The label of a named channel differs from the name of its speaker.
  return html`<bdi>${label}</bdi>${name !== label && html` <bdi class="note">${name ?? "unknown"}</bdi>`}`;
}

function renderCorrection(entry: Entry): Content {
  return isCorrected(entry) && html` <span class="note">✎ corrected: ${entry.corrected!.join(", ")}</span>`;
}

function formatConfidence(entry: Entry): string {
  const score = getConfidence(entry);
  return score === null ? "–" : formatScore(score);
}

function renderCandidates(entry: Entry): Content {
  return entry.candidates
    .slice(0, 3)
    .map(({ name, score }, rank) => html`${rank > 0 && ", "}<bdi>${name}</bdi>&nbsp;${formatScore(score)}`);
}

export function renderSpeakingTimeTable(result: AnalysisResult): Markup {
  const speakers = computeSpeakerRows(result);
  const hasOverlap = speakers.some(({ overlapSeconds }) => overlapSeconds > 0);
  const overlap: Column<SpeakerRow> = {
    title: "Overlapped",
    numeric: true,
    cell: (speaker) => formatTime(speaker.overlapSeconds),
  };
  const table = renderTable(speakers, [
    { title: "Voice", cell: renderLabel },
    { title: "Turns", numeric: true, cell: (speaker) => speaker.turnCount },
    { title: "Time", numeric: true, cell: (speaker) => formatTime(speaker.talkSeconds) },
    ...(hasOverlap ? [overlap] : []),
    {
      title: "Share of speech",
      cell: ({ speechFraction }, index) => {
        const percent = formatPercent(speechFraction);
        return html`<span class="bar"><span style="width:${percent};background:${getSpeakerColour(index)}"></span></span>${percent}`;
      },
    },
  ]);
  const note = "Overlapped speech counts for each of its voices, so the shares add up to more than 100%.";
  return html`${table}${hasOverlap && html`<p class="note">${note}</p>`}`;
}

/** Renders turns or backgrounds. `scoreTitle` is the heading of the score column. */
export function renderSpanTable(entries: readonly Entry[], scoreTitle: string, hasCandidates: boolean): Markup {
  const areTurns = entries[0]?.kind === "turn";
  const snr: Column<Entry> = {
    title: "SNR",
    numeric: true,
    cell: ({ snrDb }) => (snrDb === undefined ? "–" : formatDecibels(snrDb)),
  };
  return renderTable(entries, [
    ...TIME_COLUMNS,
    { title: areTurns ? "Voice" : "Place", cell: (entry) => [renderLabel(entry), renderCorrection(entry)] },
    { title: scoreTitle, numeric: true, cell: formatConfidence },
    ...(areTurns ? [snr] : []),
    ...(hasCandidates ? [{ title: "Candidates", cell: renderCandidates }] : []),
  ]);
}

export function renderRangeTable(ranges: readonly TimeRange[]): Markup {
  return renderTable(ranges, [...TIME_COLUMNS, { title: "Length", cell: (range) => formatTime(getDuration(range)) }]);
}

/** Renders the inputs and options needed to reproduce the analysis. */
export function renderProvenanceTable({
  input,
  library,
  models,
  options,
  engine,
  voxsceneVersion,
}: AnalysisResult): Markup {
  const renderHash = (hex: string) => html`<code>${hex}</code>`;
  const channels = `${formatCount(input.channelCount, "channel")}${input.channel ? `, of which number ${input.channel} was analysed` : ""}`;
  const fields: [string, Content][] = [
    ["Recording", html`<bdi>${input.name ?? "unnamed"}</bdi>, ${input.sampleRateHz} Hz, ${channels}`],
    ["Recording SHA-256", renderHash(input.sha256)],
    [
      "Library",
      library ? `${formatCount(library.speakerCount, "voice")}, ${formatCount(library.noiseCount, "place")}` : "none",
    ],
    ["Library SHA-256", library ? renderHash(library.sha256) : "–"],
    ["Program", `voxscene ${voxsceneVersion}, ${engine} engine`],
    ...Object.entries(models ?? {}).map(([name, hash]): [string, Content] => [`Model: ${name}`, renderHash(hash)]),
    ["Options", Object.entries(options).map(([name, value]) => html`<code>${name}=${String(value)}</code> `)],
  ];
  return html`<dl>${fields.map(([term, value]) => html`<dt>${term}</dt><dd>${value}</dd>\n`)}</dl>`;
}
