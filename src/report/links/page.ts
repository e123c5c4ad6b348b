/** `index.html`: people and places against recordings. It is self-contained, and has no scripts. */
import type { Links } from "../../api/comparison/link.ts";
import { sumBy } from "../../compute/lists.ts";
import { VERSION } from "../../version.ts";
import { BACKGROUND_COLOUR, getSpeakerColour } from "../drawing.ts";
import { formatCount, formatTime } from "../formatting.ts";
import { REPORT_CSS } from "../html/style.ts";
import { type Content, html, renderDocument } from "../markup.ts";
import {
  type AppearanceRow,
  formatLikelihoodRatio,
  formatRanges,
  type GroupRows,
  joinRecordings,
  type ListedRecording,
} from "./rows.ts";
import { LINKS_CSS } from "./style.ts";

/** Limits that keep the page usable for any archive. `links.csv` has everything. */
const MAX_GRID_SPEAKERS = 30;
const MAX_GRID_NOISES = 15;
const MAX_GRID_RECORDINGS = 1000;
const MAX_LISTED_GROUPS = 200;
const MAX_LISTED_APPEARANCES = 100;
const MAX_LISTED_RANGES = 12;
/** A link below this ratio is drawn as an open circle. */
const MIN_FILLED_LOG10_RATIO = 2;

interface Group extends GroupRows {
  colour: string;
  recordingCount: number;
}

/** Sorted by the number of recordings, in descending order. */
function toGroups(groups: readonly GroupRows[], getColour: (index: number) => string): Group[] {
  return groups
    .map((group) => ({ ...group, recordingCount: new Set(group.rows.map(({ recording }) => recording)).size }))
    .sort((first, second) => second.recordingCount - first.recordingCount)
    .map((group, index) => ({ ...group, colour: getColour(index) }));
}

/** Removes the directories that all paths share, since their names may identify the user or the case. */
function stripCommonDirectory(recordings: readonly ListedRecording[]): ListedRecording[] {
  let prefix = recordings[0]?.file.replace(/[^/\\]*$/, "") ?? "";
  for (const { file } of recordings) while (!file.startsWith(prefix)) prefix = prefix.replace(/[^/\\]*.$/, "");
  return recordings.map((recording) => ({
    ...recording,
    result: recording.result ?? recording.file,
    file: recording.file.slice(prefix.length),
  }));
}

function renderRecording({ file, channel, report }: ListedRecording): Content {
  const name = html`<bdi>${file}</bdi>${channel && `, channel ${channel}`}`;
  return report ? html`<a href="./${report.split("/").map(encodeURIComponent).join("/")}">${name}</a>` : name;
}

function getAnchor({ label }: Group, rowIndex: number): string {
  return rowIndex < MAX_LISTED_APPEARANCES ? `${label}.${rowIndex + 1}` : label;
}

function renderMarker(group: Group, row: AppearanceRow, rowIndex: number): Content {
  const isFilled = row.name !== null || (row.log10LikelihoodRatio ?? 0) >= MIN_FILLED_LOG10_RATIO;
  const title = `${group.name ?? group.label} in ${row.recording.file}: ${formatTime(row.seconds, 0)} as ${row.label}`;
  return html`<a href="#${getAnchor(group, rowIndex)}" style="--colour:${group.colour}" title="${title}" aria-label="${title}">${isFilled ? "●" : "○"}</a>`;
}

function renderGrid(groups: readonly Group[], recordings: readonly ListedRecording[]): Content {
  const columns = groups.map((group) => Map.groupBy(group.rows.keys(), (index) => group.rows[index]!.recording));
  const head = groups.map(
    ({ label, name, colour }) =>
      html`<th scope="col"><a href="#${label}" style="--colour:${colour}"><bdi>${name ?? label}</bdi></a></th>`,
  );
  const body = recordings.map((recording) => {
    const cells = groups.map((group, column) => {
      const rowIndex = columns[column]!.get(recording)?.[0];
      return html`<td>${rowIndex !== undefined && renderMarker(group, group.rows[rowIndex]!, rowIndex)}</td>`;
    });
    return html`<tr><th scope="row">${renderRecording(recording)}</th>${cells}</tr>\n`;
  });
  return html`<div class="grid" tabindex="0" role="region" aria-label="Overview"><table><thead><tr><th scope="col">Recording</th>${head}</tr></thead><tbody>\n${body}</tbody></table></div>`;
}

function renderTruncation(totalCount: number, maxCount: number, noun: string): Content {
  return (
    totalCount > maxCount &&
    html`<p class="note">This shows ${maxCount} of ${totalCount} ${noun}; links.csv has all.</p>`
  );
}

function renderGroup(group: Group): Content {
  const { label, name, colour, recordingCount, rows } = group;
  const body = rows.slice(0, MAX_LISTED_APPEARANCES).map((row, index) => {
    const ratio = row.log10LikelihoodRatio === null ? "–" : formatLikelihoodRatio(row.log10LikelihoodRatio);
    const cells = [
      renderRecording(row.recording),
      html`<bdi>${row.label}</bdi>`,
      formatTime(row.seconds, 0),
      ratio,
      formatRanges(row.ranges, MAX_LISTED_RANGES),
    ];
    return html`<tr id="${getAnchor(group, index)}">${cells.map((cell) => html`<td>${cell}</td>`)}</tr>\n`;
  });
  const head = ["Recording", "Label there", "Length", "Likelihood ratio", "Times"].map(
    (title) => html`<th scope="col">${title}</th>`,
  );
  const totals = [
    name !== null && label,
    formatCount(recordingCount, "recording"),
    formatTime(
      sumBy(rows, ({ seconds }) => seconds),
      0,
    ),
  ];
  return html`<section id="${label}" style="--colour:${colour}">
<h3><bdi>${name ?? label}</bdi> <span class="note">${totals.filter(Boolean).join(" · ")}</span></h3>
<table class="appearances"><thead><tr>${head}</tr></thead><tbody>\n${body}</tbody></table>
${renderTruncation(rows.length, MAX_LISTED_APPEARANCES, "appearances")}</section>\n`;
}

function renderGroups(groups: readonly Group[], noun: string): Content {
  if (groups.length === 0) return html`<p>None was found in more than one recording.</p>`;
  return [
    groups.slice(0, MAX_LISTED_GROUPS).map(renderGroup),
    renderTruncation(groups.length, MAX_LISTED_GROUPS, noun),
  ];
}

/** `links` must have been made from `linkedRecordings`. The page has no embeddings. */
export function toLinksPage(links: Links, linkedRecordings: readonly ListedRecording[]): string {
  const recordings = stripCommonDirectory(linkedRecordings);
  const speakers = toGroups(joinRecordings(links.speakers, "speaker", recordings), getSpeakerColour);
  const noises = toGroups(joinRecordings(links.noises, "noise", recordings), () => BACKGROUND_COLOUR);
  const speakerCount = sumBy(recordings, ({ labels }) =>
    sumBy(labels, ({ embedding }) => Number(embedding.kind === "speaker")),
  );
  const linkedCount = sumBy(speakers, ({ rows }) => rows.length);
  const totals = [
    formatCount(recordings.length, "recording"),
    formatTime(
      sumBy(recordings, ({ durationSeconds }) => durationSeconds),
      0,
    ),
    `${speakers.length} ${speakers.length === 1 ? "person" : "people"}`,
    formatCount(noises.length, "place"),
  ];
  const body = html`<main>
<p class="kicker">voxscene links</p>
<h1>Who and where recurs</h1>
<p>${totals.join(" · ")}<br>${formatCount(speakerCount - linkedCount, "voice")} of ${speakerCount} matched no other recording.</p>
<p class="caution">A link is a lead, not proof of identity: listen before you rely on it. The likelihood ratio says how much
likelier the audio is if it has the same source as the group's other recordings than if it has another. Of 100 unrelated
voices, up to one reaches a ratio of 100 by chance. One person may have two labels, such as on the telephone and in a room.</p>
<h2>Overview</h2>
<p class="note">● has a name, or a ratio of 100 or more; ○ has less. A circle leads to its times, and a recording to its report.</p>
${renderGrid([...speakers.slice(0, MAX_GRID_SPEAKERS), ...noises.slice(0, MAX_GRID_NOISES)], recordings.slice(0, MAX_GRID_RECORDINGS))}
${renderTruncation(recordings.length, MAX_GRID_RECORDINGS, "recordings")}
${renderTruncation(speakers.length, MAX_GRID_SPEAKERS, "people")}
${renderTruncation(noises.length, MAX_GRID_NOISES, "places")}
<h2>People</h2>${renderGroups(speakers, "people")}
<h2>Places</h2>${renderGroups(noises, "places")}
<p class="note">Made by voxscene ${VERSION}.</p>
</main>`;
  return renderDocument("Who and where recurs – voxscene", REPORT_CSS + LINKS_CSS, body);
}
