/** Figures 1, 2 and 4, which show examples: pairs of dictionaries, a scene, and speech detection in it. */
import * as Plot from "@observablehq/plot";
import { ANALYSIS_RATE_HZ, FRAME_SECONDS } from "../../dsp/framing.ts";
import type { Content } from "../../report/markup.ts";
import { ILLUSTRATED_SNR_DB } from "../grid.ts";
import type { Experiment } from "../results.ts";
import { mixScene, type Side, toTimeRange } from "../scenes.ts";
import { createColourScale, renderFigure, renderPanel } from "./plot.ts";

const STRIP = { width: 1180, height: 150, x: { label: "time, s", domain: [0, 20] } };
const ENVELOPE_SAMPLES = 320;

const toSeconds = (sample: number) => sample / ANALYSIS_RATE_HZ;

function shadeTurns(sides: readonly Side[]) {
  const turns = sides.map(({ turn }) => toTimeRange(turn));
  return Plot.rectX(turns, { x1: "startSeconds", x2: "endSeconds", fill: "#eceff3" });
}

export function renderSimilarityFigure({ methods }: Experiment): Content {
  const color = createColourScale(
    methods.map(({ name }) => name).filter((_, index) => methods[index]!.similarities.length > 0),
  );
  const groups = new Set(methods.flatMap(({ similarities }) => similarities.map(({ group }) => group)));
  const panels = (["within", "between"] as const).flatMap((kind) =>
    [...groups].map((group) => {
      const points = methods.flatMap(({ name, similarities }) =>
        (similarities.find((entry) => entry.group === group)?.[kind] ?? []).map((fraction, step, steps) => ({
          name,
          cosine: (step + 0.5) / steps.length,
          percent: 100 * fraction,
        })),
      );
      return renderPanel(`${kind} ${group}`, {
        width: 380,
        height: 220,
        color,
        x: { label: "cosine similarity", domain: [0, 1] },
        y: { label: "pairs of atoms, %", grid: true },
        marks: [Plot.line(points, { x: "cosine", y: "percent", stroke: "name" }), Plot.ruleY([0])],
      });
    }),
  );
  return renderFigure(panels, color);
}

function computeEnvelope(samples: Float32Array) {
  return Array.from({ length: Math.floor(samples.length / ENVELOPE_SAMPLES) }, (_, index) => {
    const part = samples.subarray(index * ENVELOPE_SAMPLES, (index + 1) * ENVELOPE_SAMPLES);
    return { x: toSeconds((index + 0.5) * ENVELOPE_SAMPLES), y1: Math.min(...part), y2: Math.max(...part) };
  });
}

export function renderSceneFigure({ corpus, scenes }: Experiment): Content {
  const sides = scenes[0]!;
  const scene = mixScene(corpus, sides, ILLUSTRATED_SNR_DB);
  const strips = [
    [`noise: ${sides.map(({ noise }) => corpus.noises[noise]!.name).join(", then ")}`, scene.noise],
    [`speech: ${sides.map(({ speaker }) => corpus.speakers[speaker]!.name).join(", then ")}`, scene.speech],
    ["mixture", scene.mixture],
  ] as const;
  const panels = strips.map(([title, samples]) =>
    renderPanel(title, {
      ...STRIP,
      y: { label: "amplitude", domain: [-0.5, 0.5], ticks: 3 },
      marks: [
        shadeTurns(sides),
        Plot.areaY(computeEnvelope(samples), { x: "x", y1: "y1", y2: "y2", fill: "#3c4a5e" }),
        Plot.ruleX([toSeconds(sides[1]!.background.start)], { strokeDasharray: "4 3" }),
      ],
    }),
  );
  return renderFigure(panels);
}

export function renderDetectionFigure({ trials }: Experiment): Content {
  const trial = trials.find(({ illustration }) => illustration);
  if (!trial) return undefined;
  const { mixture, speech, estimate, peaks, changeFrames } = trial.illustration!;
  const color = createColourScale(["peaks with k = 2", "peaks with k = 4"]);
  const x = (frame: number) => frame * FRAME_SECONDS;
  const dots = peaks.map((frames, index) =>
    Plot.dot(frames, {
      x,
      y: (frame) => estimate[frame],
      ...(index === 0 ? { stroke: color.range[index], r: 5 } : { fill: color.range[index], r: 2.5 }),
    }),
  );
  const renderStrip = (title: string, energies: number[], extra: Plot.Markish[] = []) =>
    renderPanel(title, {
      ...STRIP,
      y: { label: "frame energy", domain: [0, Math.max(...mixture)], ticks: 3 },
      marks: [
        shadeTurns(trial.sides),
        Plot.lineY(energies, { x: (_, frame) => x(frame), stroke: "#3c4a5e", strokeWidth: 1 }),
        Plot.ruleX(changeFrames.map(x), { strokeDasharray: "4 3" }),
        ...extra,
      ],
    });
  return renderFigure(
    [
      renderStrip("mixture", mixture),
      renderStrip("true speech", speech),
      renderStrip(`speech estimated with ${trial.method} atoms`, estimate, dots),
    ],
    color,
  );
}
