/** Figures 3 and 5 to 7, and the confusion matrices. */
import * as Plot from "@observablehq/plot";
import type { Content } from "../../report/markup.ts";
import type { MeasureName } from "../measures.ts";
import type { Results } from "../results.ts";
import { PAPER_SNRS_DB } from "../scenes.ts";
import { CASES } from "../trial.ts";
import { createColourScale, renderFigure, renderPanel } from "./plot.ts";
import { formatSnr } from "./tables.ts";

const CELL_PIXELS = 17;
const NAME_PIXELS = 76;
const NO_PREDICTION = "none";

export function renderRetainedFramesFigure(results: Results): Content {
  const getPoints = (sex: Results["sexes"][number]) =>
    results.learners.flatMap((learner) =>
      PAPER_SNRS_DB.flatMap((snrDb) => {
        const figure = results.computeFigure({ measure: "frames-kept", learner, case: "complete", snrDb, sex });
        return figure ? [{ learner, snrDb, ...figure }] : [];
      }),
    );
  const groups = results.sexes
    .map((sex) => ({ sex, points: getPoints(sex) }))
    .filter(({ points }) => points.length > 0);
  const color = createColourScale([...new Set(groups[0]?.points.map(({ learner }) => learner))]);
  const panels = groups.map(({ sex, points }) =>
    renderPanel(`${sex ?? "all"} speakers`, {
      width: 460,
      height: 260,
      color,
      x: { label: "SNR, dB", ticks: PAPER_SNRS_DB, inset: 10 },
      y: { label: "loud frames kept, %", domain: [0, 100], grid: true },
      marks: [Plot.line(points, { x: "snrDb", y: "value", stroke: "learner", marker: "circle" })],
    }),
  );
  return renderFigure(panels, color);
}

/** A panel for each SNR, with a dot and its interval for each case, learner and sex. */
export function renderCaseFigure(
  results: Results,
  measure: MeasureName,
  label: string,
  published: readonly number[] = [],
): Content {
  const color = createColourScale(results.learners);
  const panels = PAPER_SNRS_DB.map((snrDb, snr) => {
    const points = results.sexes.flatMap((sex) =>
      CASES.flatMap((name) =>
        results.learners.flatMap((learner) => {
          const figure = results.computeFigure({ measure, learner, case: name, snrDb, sex });
          return figure ? [{ learner, name, sex: sex ?? "all", ...figure }] : [];
        }),
      ),
    );
    const channels = { x: "learner", fx: "name", fy: "sex" };
    return renderPanel(formatSnr(snrDb), {
      width: 580,
      height: 70 + 130 * results.sexes.length,
      marginRight: 50,
      marginBottom: 36,
      color,
      x: { axis: null, domain: results.learners, padding: 1 },
      y: { label, grid: true, ticks: 5, nice: true },
      fx: { label: null, axis: "bottom", domain: CASES, tickFormat: (name: string) => name.replace("-", "\n") },
      fy: { label: null, domain: results.sexes.map((sex) => sex ?? "all"), padding: 0.16 },
      marks: [
        Plot.frame({ stroke: "#e0e4ea" }),
        Plot.ruleY(published.slice(snr, snr + 1), { strokeDasharray: "4 3", stroke: "#55606f" }),
        Plot.ruleX(points, { ...channels, y1: "low", y2: "high", stroke: "learner" }),
        Plot.dot(points, { ...channels, y: "value", fill: "learner" }),
      ],
    });
  });
  return renderFigure(panels, color);
}

/** With complete dictionaries, over all SNRs. */
export function renderConfusionFigure(results: Results, kind: "speaker" | "noise"): Content {
  const names = results.experiment.corpus[`${kind}s`].map(({ name }) => name);
  const getName = (index: number) => names[index] ?? NO_PREDICTION;
  const panels = results.learners.map((learner) => {
    const pairs = PAPER_SNRS_DB.flatMap((snrDb) => results.getObservations({ learner, case: "complete", snrDb })).map(
      ({ side, outcome }) => ({
        truth: side[kind],
        named: (kind === "noise" ? outcome.namedNoise : outcome.rankedSpeakers![0]) ?? -1,
      }),
    );
    const cells = [...names.keys()].flatMap((truth) => {
      const predictions = pairs.filter((pair) => pair.truth === truth).map(({ named }) => named);
      return [...new Set(predictions)].map((named) => ({
        truth,
        named,
        percent: Math.round(
          (100 * predictions.filter((prediction) => prediction === named).length) / predictions.length,
        ),
      }));
    });
    const columns = [...names.keys(), ...(cells.some(({ named }) => named < 0) ? [-1] : [])];
    const channels = { x: "named", y: "truth" };
    return renderPanel(learner, {
      width: NAME_PIXELS + CELL_PIXELS * columns.length + 10,
      height: NAME_PIXELS + CELL_PIXELS * names.length + 4,
      margin: 4,
      marginLeft: NAME_PIXELS,
      marginBottom: NAME_PIXELS,
      padding: 0.04,
      x: { label: null, domain: columns, tickFormat: getName, tickRotate: -90, tickSize: 0 },
      y: { label: null, domain: [...names.keys()], tickFormat: getName, tickSize: 0 },
      color: { type: "sqrt", scheme: "blues", domain: [0, 100] },
      marks: [
        Plot.frame({ stroke: "#e0e4ea" }),
        Plot.cell(cells, { ...channels, fill: "percent" }),
        Plot.text(cells, {
          ...channels,
          text: "percent",
          fontSize: 8,
          fill: ({ percent }) => (percent > 36 ? "white" : "black"),
        }),
      ],
    });
  });
  return renderFigure(panels);
}
