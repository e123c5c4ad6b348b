/** The report's figure: waveform, spectrogram and lanes over one time axis. */
import type { Overview } from "../../dsp/overview.ts";
import { findOverlapRanges } from "../../result/overlap.ts";
import { getDuration, type TimeRange } from "../../result/ranges.ts";
import { type AnalysisResult, getAnalyzedRange } from "../../result/result.ts";
import {
  BACKGROUND_COLOUR,
  computeTimeTicks,
  countColumns,
  createSpectrogramPalette,
  createWaveformPath,
  DAMAGE_COLOUR,
  getPeak,
  getSpeakerColour,
  MUSIC_COLOUR,
  toSpectrogramRows,
} from "../drawing.ts";
import { type Entry, getBackgroundEntries, getTurnEntries, groupByLabel, isCorrected } from "../entries.ts";
import { formatTime } from "../formatting.ts";
import { type Content, html, type Markup } from "../markup.ts";
import { toPng } from "../png.ts";

const OVERLAP_COLOUR = "#181d26";

/** Converts a time range to the CSS of its position in the figure, which clips it. */
type Scale = (range: TimeRange) => string;

function renderRow(heading: Content, className: string, track: Content): Markup {
  return html`<div class="heading ${className}">${heading}</div><div class="track ${className}">${track}</div>\n`;
}

function renderPlots(overview: Overview, scale: Scale): Content {
  const count = countColumns(overview);
  if (count === 0) return null;
  const style = scale({ startSeconds: 0, endSeconds: count * overview.columnSeconds });
  const outline = html`<path d="${createWaveformPath(overview.peaks, getPeak(overview))}"/>`;
  const png = toPng(toSpectrogramRows(overview), createSpectrogramPalette(overview)).toBase64();
  return [
    renderRow(
      "Waveform",
      "waveform",
      html`<svg role="img" aria-label="Waveform" style="${style}" viewBox="0 -100 ${count} 200" preserveAspectRatio="none">${outline}</svg>`,
    ),
    renderRow(
      ["8 kHz", "4 kHz", "0"].map((text) => html`<span>${text}</span>`),
      "spectrogram",
      html`<img alt="Spectrogram from 0 to 8 kHz; lighter is louder" style="${style}" src="data:image/png;base64,${png}">`,
    ),
  ];
}

function renderBlock(
  range: TimeRange,
  scale: Scale,
  block: { className: string; colour: string; label: string; text?: Content },
): Markup {
  const style = `${scale(range)};--colour:${block.colour}`;
  const title = `${block.label}, ${formatTime(range.startSeconds)} to ${formatTime(range.endSeconds)}`;
  return html`<span class="${block.className}" style="${style}" title="${title}">${block.text}</span>`;
}

function renderBlocks(entries: readonly Entry[], scale: Scale, colour: string): Markup[] {
  return entries.map((entry) => {
    const { label, name, kind } = entry;
    const text = [isCorrected(entry) && "✎ ", kind === "background" && label];
    return renderBlock(entry, scale, { className: name === null ? "unknown" : "named", colour, label, text });
  });
}

/** Renders a lane of ranges that have no source, or nothing if `ranges` is empty. */
function renderRangeRow(label: string, ranges: readonly TimeRange[], scale: Scale, colour: string): Content {
  const blocks = ranges.map((range) => renderBlock(range, scale, { className: "range", colour, label }));
  return ranges.length > 0 && renderRow(label, "lane", blocks);
}

export function renderTimeline(result: AnalysisResult, overview: Overview | undefined): Markup {
  const bounds = getAnalyzedRange(result.input);
  const toPercent = (seconds: number) => `${((100 * seconds) / (getDuration(bounds) || 1)).toFixed(3)}%`;
  const formatLeft = (seconds: number) => `left:${toPercent(seconds - bounds.startSeconds)}`;
  const scale: Scale = (range) => `${formatLeft(range.startSeconds)};width:${toPercent(getDuration(range))}`;
  const ticks = computeTimeTicks(bounds.startSeconds, bounds.endSeconds - 0.05 * getDuration(bounds), 9).map(
    ({ seconds, text }) => html`<span style="${formatLeft(seconds)}">${text}</span>`,
  );
  const lanes = groupByLabel(getTurnEntries(result)).map(({ label, entries }, index) =>
    renderRow(label, "lane", renderBlocks(entries, scale, getSpeakerColour(index))),
  );
  return html`<figure><div class="timeline">${[
    renderRow("", "axis", ticks),
    overview && renderPlots(overview, scale),
    lanes,
    renderRangeRow("Overlap", findOverlapRanges(result.turns), scale, OVERLAP_COLOUR),
    renderRangeRow("Music", result.music, scale, MUSIC_COLOUR),
    renderRangeRow("Damage", result.input.damaged, scale, DAMAGE_COLOUR),
    renderRow("Background", "lane", renderBlocks(getBackgroundEntries(result), scale, BACKGROUND_COLOUR)),
  ]}</div>
<figcaption>Solid: named. Dashed outline: unknown. ✎&nbsp;Corrected by a person.</figcaption></figure>`;
}
