/** The report: one self-contained, printable HTML file without scripts. */

import { sumBy } from "../../compute/lists.ts";
import type { Overview } from "../../dsp/overview.ts";
import { VoxsceneError } from "../../errors.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { getBackgroundEntries, getEntries, getInputStem, getTurnEntries, isCorrected } from "../entries.ts";
import { formatCount } from "../formatting.ts";
import { type Content, html, renderDocument } from "../markup.ts";
import { describeInputFaults, formatSummary, formatTotals, IDENTITY_CAVEAT, SCORE_DESCRIPTIONS } from "../summary.ts";
import { REPORT_CSS } from "./style.ts";
import { renderProvenanceTable, renderRangeTable, renderSpanTable, renderSpeakingTimeTable } from "./tables.ts";
import { renderTimeline } from "./timeline.ts";
import { renderTranscript } from "./transcript.ts";

/** Browsers become slow, and then fail, on pages with much more embedded audio. */
export const MAX_REPORT_AUDIO_BYTES = 100 * 2 ** 20;

/** Optional content of the HTML report. The CSV export uses only `candidates`. */
export interface ReportOptions {
  /** Whether to list each span's candidates, which name enrolled people and places that may be absent. */
  candidates?: boolean;
  /** From `Analyzer.overview`. Without it the timeline has no waveform or spectrogram. */
  overview?: Overview;
  /** Audio files to embed, at most 100 MiB in total. Each `name` has its format's extension, such as `.wav`. */
  audio?: readonly { name: string; bytes: Uint8Array }[];
}

/** @throws `LIMIT_EXCEEDED` if `byteCount` is too large. Call it before reading the audio into memory. */
export function checkReportAudioSize(byteCount: number): void {
  if (byteCount <= MAX_REPORT_AUDIO_BYTES) return;
  const sizes = `${Math.ceil(byteCount / 2 ** 20)} MiB; the maximum for a report is ${MAX_REPORT_AUDIO_BYTES / 2 ** 20} MiB`;
  throw new VoxsceneError(
    "LIMIT_EXCEEDED",
    `The audio has ${sizes}. Omit it, and distribute the audio files separately.`,
  );
}

/**
 * Returns the files to embed: `original`, and as many of `separated`, in order, as fit beside it. Separated audio is
 * uncompressed, so it may be many times larger than a compressed original. `size` is in bytes.
 * @throws `LIMIT_EXCEEDED` if `original` alone is too large.
 */
export function selectReportAudio<File extends { size: number }>(original: File, separated: readonly File[]): File[] {
  checkReportAudioSize(original.size);
  const files = [original, ...separated];
  while (sumBy(files, ({ size }) => size) > MAX_REPORT_AUDIO_BYTES) files.pop();
  return files;
}

function renderPlayers(audio: NonNullable<ReportOptions["audio"]>): Content {
  checkReportAudioSize(sumBy(audio, (file) => file.bytes.length));
  const figures = audio.map(({ name, bytes }) => {
    const format = /\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? "wav";
    const source = `data:audio/${format};base64,${bytes.toBase64()}`;
    return html`<figure><figcaption>${name}</figcaption><audio controls aria-label="${name}" src="${source}"></audio></figure>\n`;
  });
  return audio.length > 0 && html`<section class="audio"><h2>Audio</h2>${figures}</section>`;
}

function formatCaveats(result: AnalysisResult): string {
  const correctedCount = getEntries(result).filter(isCorrected).length;
  return [
    `${IDENTITY_CAVEAT} ${SCORE_DESCRIPTIONS[result.engine].meaning}`,
    ...describeInputFaults(result.input),
    correctedCount > 0 &&
      `A person corrected ${formatCount(correctedCount, "span")}, marked ✎; scores and SNR are those found before.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function toHtmlReport(
  result: AnalysisResult,
  { overview, audio = [], candidates = false }: ReportOptions,
): string {
  const scoreTitle = SCORE_DESCRIPTIONS[result.engine].title;
  const body = html`<main>
<p class="kicker">voxscene report</p>
<h1>${result.input.name ?? "Recording"}</h1>
<p>${formatSummary(result)}<br>${formatTotals(result)}</p>
<p class="caution">${formatCaveats(result)}</p>
<h2>Timeline</h2>${renderTimeline(result, overview)}
${renderPlayers(audio)}
<h2>Speaking time</h2>${renderSpeakingTimeTable(result)}
${renderTranscript(result)}
<h2>Turns</h2>${renderSpanTable(getTurnEntries(result), scoreTitle, candidates)}
<h2>Backgrounds</h2>${renderSpanTable(getBackgroundEntries(result), scoreTitle, candidates)}
${result.music.length > 0 && html`<h2>Music</h2>${renderRangeTable(result.music)}`}
${result.input.damaged.length > 0 && html`<h2>Damage</h2>${renderRangeTable(result.input.damaged)}`}
<h2>How this was made</h2>${renderProvenanceTable(result)}
</main>`;
  return renderDocument(`${getInputStem(result)} – voxscene report`, REPORT_CSS, body);
}
