/** The paper's tables, with the published value next to each measured one. */
import { type Content, html, type Markup } from "../../report/markup.ts";
import type { Claim } from "../claims.ts";
import { dependsOnSex, MEASURES, type MeasureName, type Query } from "../measures.ts";
import { getPublishedValue } from "../published.ts";
import type { Results } from "../results.ts";
import { PAPER_SNRS_DB } from "../scenes.ts";
import type { Figure } from "../statistics.ts";
import { CASES } from "../trial.ts";

const DECIMALS: Record<string, number> = { "%": 0, points: 1, s: 2, dB: 1 };

interface Row {
  labels: string[];
  query: Partial<Query>;
}

function formatNumber(value: number, unit: string): string {
  const text = value.toFixed(DECIMALS[unit]);
  return text.replace("-", Number(text) === 0 ? "" : "−");
}

export const formatSnr = (snrDb: number) => `${String(snrDb).replace("-", "−")} dB`;

function renderInterval({ low, high }: Figure, unit: string): Content {
  return Number.isFinite(low) && html`<small>${formatNumber(low, unit)} to ${formatNumber(high, unit)}</small>`;
}

function renderCell(results: Results, query: Query): Content {
  const { unit } = MEASURES[query.measure];
  const figure = results.computeFigure(query);
  const published = getPublishedValue(query);
  const paper = published !== undefined && html` <span class="published">(${formatNumber(published, unit)})</span>`;
  return figure ? html`<b>${formatNumber(figure.value, unit)}</b>${paper}${renderInterval(figure, unit)}` : "–";
}

/** `groups` are the column headers. A row label equal to the previous row's is omitted. */
function renderTable(results: Results, rows: Row[], groups: { title: string; columns: Row[] }[]): Markup {
  const labelCount = rows[0]!.labels.length;
  const corner = Array.from({ length: labelCount }, () => html`<th></th>`);
  const mapColumns = (content: (column: Row, edge: string) => Content) =>
    groups.flatMap(({ columns }) => columns.map((column, index) => content(column, index === 0 ? "first" : "")));
  const isSplit = groups.some(({ columns }) => columns.length > 1);
  const body = rows.map((row, index) => {
    const labels = row.labels.map((label, offset) =>
      offset < labelCount - 1 && label === rows[index - 1]?.labels[offset] ? "" : label,
    );
    return html`<tr>${labels.map((label) => html`<th scope="row">${label}</th>`)}${mapColumns(
      (column, edge) =>
        html`<td class="${edge}">${renderCell(results, { case: "complete", ...row.query, ...column.query } as Query)}</td>`,
    )}</tr>`;
  });
  return html`<div class="scroll"><table class="figures">
<tr>${corner}${groups.map(({ title, columns }) => html`<th class="first" colspan="${columns.length}">${title}</th>`)}</tr>
${isSplit && html`<tr>${corner}${mapColumns(({ labels }, edge) => html`<th class="${edge}">${labels}</th>`)}</tr>`}
${body}</table></div>`;
}

/** A row for each SNR and each of `rows`, and a column for each learner to which the first row's measure applies. */
function renderLearnerTable(
  results: Results,
  rows: Row[],
  bySex = rows.every(({ query }) => dependsOnSex(query.measure!)),
): Content {
  const snrRows = PAPER_SNRS_DB.flatMap((snrDb) =>
    rows.map(({ labels, query }) => ({ labels: [formatSnr(snrDb), ...labels], query: { ...query, snrDb } })),
  );
  const groups = results.learners
    .filter((learner) =>
      results.computeFigure({ case: "complete", ...snrRows[0]!.query, noise: undefined, learner } as Query),
    )
    .map((learner) => ({
      title: learner,
      columns: (bySex ? results.sexes : [undefined]).map((sex) => ({ labels: [sex ?? ""], query: { learner, sex } })),
    }));
  return groups.length > 0 && renderTable(results, snrRows, groups);
}

const createRow = (label: string, measure: MeasureName, name: Query["case"] = "complete"): Row => ({
  labels: [label],
  query: { measure, case: name },
});

export const renderNoiseTable = (results: Results) =>
  renderLearnerTable(results, [{ labels: [], query: { measure: "noise-accuracy" } }]);

export const renderSpeakerTable = (results: Results) =>
  renderLearnerTable(results, [
    ...(["complete", "unknown-noise", "updated-noise"] as const).map((name) =>
      createRow(name, "speaker-accuracy", name),
    ),
    createRow("complete, top 3", "speaker-top-3"),
  ]);

export const renderChangeTable = (results: Results) =>
  renderLearnerTable(results, [
    createRow("mean absolute error, s", "change-error-mean-absolute"),
    createRow("standard deviation, s", "change-error-deviation"),
    createRow("change found, %", "change-found"),
    createRow("found with unknown noises, %", "change-found", "unknown-noise"),
  ]);

export const renderDetectionTable = (results: Results, rate: "miss-rate" | "false-alarm-rate") =>
  renderLearnerTable(
    results,
    CASES.slice(0, 4).flatMap((name) => [
      createRow(`${name}, k = 2`, `${rate}-k2`, name),
      createRow(`${name}, k = 4`, `${rate}-k4`, name),
    ]),
  );

export const renderFacTable = (results: Results) =>
  renderLearnerTable(
    results,
    [
      createRow("no fac rule", "speaker-accuracy-without-fac"),
      createRow("fac × the speakers' sum", "speaker-accuracy-fac-of-sum"),
      createRow("fac × their mean", "speaker-accuracy"),
    ],
    false,
  );

export const renderSdrTable = (results: Results) =>
  renderLearnerTable(
    results,
    [
      ...CASES.map((name) => createRow(name, "sdr", name)),
      createRow("complete, equation 8 as written", "sdr-equation-8"),
    ],
    false,
  );

export const renderAccuracyByNoiseTable = (results: Results) =>
  renderLearnerTable(
    results,
    results.experiment.corpus.noises.map(({ name }) => ({
      labels: [name],
      query: { measure: "speaker-accuracy", noise: name },
    })),
    false,
  );

export function renderPosterTable(results: Results): Content {
  const groups = PAPER_SNRS_DB.map((snrDb) => ({
    title: formatSnr(snrDb),
    columns: [{ labels: [], query: { snrDb, learner: "random" } }],
  }));
  const rows = [createRow("speaker", "speaker-accuracy", "poster"), createRow("noise", "noise-accuracy", "poster")];
  return results.learners.includes("random") && renderTable(results, rows, groups);
}

export function renderClaimsTable(claims: readonly Claim[]): Content {
  const rows = claims.map(
    ({ claim, verdict, test, evidence }) =>
      html`<tr><td>${claim}<p class="note">${test}</p></td><td>${verdict}</td><td><dl>${evidence.map(
        ({ label, figure, unit }) =>
          html`<dt>${label}</dt><dd>${formatNumber(figure.value, unit)} ${unit} ${renderInterval(figure, unit)}</dd>`,
      )}</dl></td></tr>`,
  );
  return (
    claims.length > 0 &&
    html`<table class="claims"><tr><th>Claim</th><th>Verdict</th><th>Evidence</th></tr>${rows}</table>`
  );
}
