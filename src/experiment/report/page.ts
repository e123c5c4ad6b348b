/** `report.html`: a self-contained page. */

import { formatCount } from "../../report/formatting.ts";
import { type Content, html, renderDocument } from "../../report/markup.ts";
import { VERSION } from "../../version.ts";
import type { Claim } from "../claims.ts";
import type { CorpusSource } from "../corpus.ts";
import { PUBLISHED_SDRS_DB } from "../published.ts";
import type { Results } from "../results.ts";
import { DEFAULT_METHOD } from "../trial.ts";
import { renderCaseFigure, renderConfusionFigure, renderRetainedFramesFigure } from "./charts.ts";
import { renderDetectionFigure, renderSceneFigure, renderSimilarityFigure } from "./illustrations.ts";
import { EXPERIMENT_CSS } from "./style.ts";
import {
  renderAccuracyByNoiseTable,
  renderChangeTable,
  renderClaimsTable,
  renderDetectionTable,
  renderFacTable,
  renderNoiseTable,
  renderPosterTable,
  renderSdrTable,
  renderSpeakerTable,
} from "./tables.ts";

const TITLE = "The paper's experiments, rerun";

/** Renders nothing if `content` is empty, as when its learners were not run. */
function renderSection(title: string, note: string, content: Content): Content {
  return content && html`<h2>${title}</h2>${note && html`<p class="note">${note}</p>`}${content}`;
}

function renderIntroduction({ experiment, learners }: Results): Content {
  const { corpus, scenes, atoms, seed } = experiment;
  const formatNames = (sources: readonly CorpusSource[]) => sources.map(({ name }) => name).join(", ");
  const getMinBandwidth = (sources: readonly CorpusSource[]) =>
    Math.min(...sources.map(({ clips }) => clips[0]!.bandwidthHz));
  const noiseHz = getMinBandwidth(corpus.noises);
  return html`<p class="kicker">voxscene ${VERSION}</p><h1>${TITLE}</h1>
<p>Girish, Ramakrishnan and Ananthapadmanabha, “Adaptive dictionary based approach for background noise and speaker
classification and subsequent source separation”, and their poster.</p>
<dl><dt>Scenes</dt><dd>${scenes.length} at each SNR, with two utterances each; seed ${seed}; ${atoms} atoms in a dictionary</dd>
<dt>${formatCount(corpus.speakers.length, "speaker")}</dt><dd>${formatNames(corpus.speakers)}</dd>
<dt>${formatCount(corpus.noises.length, "noise")}</dt><dd>${formatNames(corpus.noises)}</dd></dl>
<p>A cell shows the <b>measured value</b>, <span class="published">(the published one)</span> and, below them, a 95 %
interval. Scenes reuse speakers and noises, so an interval is taken over whole speakers for speaker accuracy, and over
whole noises for all else. The paper had 20 TIMIT speakers, 15 NOISEX-92 noises and 150 scenes.</p>
${
  learners.includes(DEFAULT_METHOD) &&
  html`<p>The column “default” is voxscene's default engine. Its speaker is the first candidate of the turn that covers most
of the utterance, and a missed utterance counts as wrong. Its update enrols the same audio as a new source.
Its SNRs and peaks are taken from the masked mixture.</p>`
}
${
  noiseHz < getMinBandwidth(corpus.speakers) &&
  html`<p class="caution">Some noise holds nothing above ${noiseHz} Hz. The speech is clean up there, which flatters every figure about speech.</p>`
}`;
}

function renderNoiseSections(results: Results): Content {
  return [
    renderSection("Table II: noise named rightly, %", "", renderNoiseTable(results)),
    renderSection(
      "Table IV: error in the instant of change",
      "Errors are over the scenes in which a change was found.",
      renderChangeTable(results),
    ),
    renderSection(
      "Confusion of noises, %",
      "Rows are the truth and columns the answer, over all SNRs.",
      renderConfusionFigure(results, "noise"),
    ),
    renderSection(
      "Figure 1: how alike atoms are",
      "Within each of two dictionaries, and between them.",
      renderSimilarityFigure(results.experiment),
    ),
    renderSection(
      "Figure 2: a scene at 0 dB",
      "Utterances are shaded; the dashed line is the change of noise.",
      renderSceneFigure(results.experiment),
    ),
  ];
}

function renderSpeakerSections(results: Results): Content {
  return [
    renderSection(
      "Table III: speaker named rightly, %",
      "Every case works on the two segments that the complete dictionaries find.",
      renderSpeakerTable(results),
    ),
    renderSection(
      "Readings of Algorithm 3, step 7: speaker named rightly, %",
      "The last is the paper's formula, which all other tables use.",
      renderFacTable(results),
    ),
    renderSection(
      "Figure 3: frames that the fac rule keeps",
      "Of the loudest 30 % of a segment's frames.",
      renderRetainedFramesFigure(results),
    ),
    renderSection("Section V-A: speaker named rightly, by noise, %", "", renderAccuracyByNoiseTable(results)),
    renderSection(
      "Confusion of speakers, %",
      "Rows are the truth and columns the answer, over all SNRs.",
      renderConfusionFigure(results, "speaker"),
    ),
    renderSection(
      "The poster's table: named rightly, %",
      "One utterance in one noise, with random atoms. The poster had ten speakers and ten noises.",
      renderPosterTable(results),
    ),
  ];
}

function renderSeparationSections(results: Results): Content {
  const intervals = "Lines are 95 % intervals.";
  return [
    renderSection(
      "Figure 5: SDR",
      `${intervals} The dashed line is the paper's mean over every case but an unknown noise.`,
      [renderCaseFigure(results, "sdr", "SDR, dB", PUBLISHED_SDRS_DB), renderSdrTable(results)],
    ),
    renderSection(
      "Figure 6: mean absolute error of the segmental SNR",
      intervals,
      renderCaseFigure(results, "snr-error-mean-absolute", "error, dB"),
    ),
    renderSection(
      "Figure 7: standard deviation of that error",
      intervals,
      renderCaseFigure(results, "snr-error-deviation", "deviation, dB"),
    ),
    renderSection(
      "Figure 4: detection of speech at 0 dB",
      "Utterances are shaded; the dashed line is the change that was found.",
      renderDetectionFigure(results.experiment),
    ),
    renderSection(
      "Table V: utterances missed, %",
      "k is the number of clusters in Algorithm 5.",
      renderDetectionTable(results, "miss-rate"),
    ),
    renderSection(
      "Table VI: false alarms, %",
      "The share of a segment's peaks that lie outside the utterances.",
      renderDetectionTable(results, "false-alarm-rate"),
    ),
  ];
}

export function renderReportPage(results: Results, claims: readonly Claim[]): string {
  const body = html`<main>${renderIntroduction(results)}
${renderSection("The paper's claims", "Differences are taken utterance by utterance.", renderClaimsTable(claims))}
${renderNoiseSections(results)}
${!results.experiment.noiseOnly && [renderSpeakerSections(results), renderSeparationSections(results)]}</main>`;
  return renderDocument(TITLE, EXPERIMENT_CSS, body);
}
