/** Labeled trials for each logistic model of the backgrounds stage, computed by the product's own code. */
import {
  type Boundary,
  BoundaryDetector,
  computeBoundaryFeatures,
  WINDOW_CELLS,
} from "../../src/engines/default/backgrounds/boundaries.ts";
import { CELL_FRAMES, CellStream } from "../../src/engines/default/backgrounds/cells.ts";
import { computeEmbedding, computePairFeatures } from "../../src/engines/default/backgrounds/embedding.ts";
import { learnNoiseProfile, toEmbedding } from "../../src/engines/default/backgrounds/gallery.ts";
import { computeTransitionFeatures } from "../../src/engines/default/backgrounds/hmm.ts";
import { createStatistics } from "../../src/engines/default/backgrounds/statistics.ts";
import { MEL_FRAME_SECONDS } from "../../src/engines/default/features/mel-frames.ts";
import type { Recording } from "./noise-frames.ts";
import type { Trial } from "./noise-regression.ts";
import type { TrueBackground } from "./noise-scenes.ts";

const CELL_SECONDS = CELL_FRAMES * MEL_FRAME_SECONDS;
/** A boundary this close to a true change counts as that change. */
const TOLERANCE_SECONDS = 1;
/** Besides whole backgrounds, their first cells are scored, as in live audio. */
const EXCERPT_CELLS = 16;

export interface LabeledRecording extends Recording {
  backgrounds: TrueBackground[];
}

export interface SimulatedLibrary {
  enrollments: Recording[];
  scenes: LabeledRecording[];
  references: LabeledRecording[];
}

/** The statistics up to each cell edge, and the boundaries that the current calibration proposes. */
function runDetector(scene: Recording) {
  const detector = new BoundaryDetector();
  const cumulative = [createStatistics()];
  const boundaries: Boundary[] = [];
  for (const cell of new CellStream().push(scene)) {
    const boundary = detector.push(cell, scene.bandwidthHz);
    if (boundary) boundaries.push(boundary);
    cumulative.push(detector.statistics);
  }
  return { cumulative, boundaries: [...boundaries, ...detector.peek(scene.bandwidthHz)] };
}

/** The embedding of each true background, and of the first cells of the first. */
function embedBackgrounds(scene: LabeledRecording) {
  const { cumulative } = runDetector(scene);
  return scene.backgrounds.flatMap(({ startSeconds, endSeconds, classIndex }, index) => {
    const start = Math.ceil(startSeconds / CELL_SECONDS);
    const end = Math.min(cumulative.length - 1, Math.floor(endSeconds / CELL_SECONDS));
    return (index === 0 ? [end, start + EXCERPT_CELLS] : [end]).map((excerptEnd) => ({
      classIndex,
      embedding: computeEmbedding(cumulative[start]!, cumulative[excerptEnd]!, scene.bandwidthHz),
    }));
  });
}

/** Backgrounds against enrollments, and against the backgrounds of the references. Positive: one class. */
export function createSameClassTrials({ enrollments, references, scenes }: SimulatedLibrary): Trial[] {
  const models = enrollments
    .map((recording) => toEmbedding(learnNoiseProfile(recording, recording.bandwidthHz)))
    .map((embedding, classIndex) => ({ classIndex, embedding }))
    .concat(references.flatMap(embedBackgrounds));
  return scenes.flatMap(embedBackgrounds).flatMap(({ classIndex, embedding }) =>
    models.map((model) => ({
      features: computePairFeatures(embedding, model.embedding),
      isPositive: model.classIndex === classIndex,
    })),
  );
}

/** Positive: the cell edge nearest to a change. Negative: every fourth edge more than half a window from any. */
export function createBoundaryTrials({ scenes }: SimulatedLibrary): Trial[] {
  return scenes.flatMap((scene) => {
    const { cumulative } = runDetector(scene);
    const changes = scene.backgrounds.slice(1).map(({ startSeconds }) => Math.round(startSeconds / CELL_SECONDS));
    return cumulative.flatMap((_, edge) => {
      const isPositive = changes.includes(edge);
      const isNegative = edge % 4 === 0 && changes.every((change) => Math.abs(change - edge) > WINDOW_CELLS / 2);
      if (!isPositive && !isNegative) return [];
      return [{ features: computeBoundaryFeatures(cumulative, edge, scene.bandwidthHz), isPositive }];
    });
  });
}

/** Each proposed boundary, after the true background and after the previous segment alone. Positive: a change. */
export function createTransitionTrials({ scenes }: SimulatedLibrary): Trial[] {
  return scenes.flatMap((scene) => {
    const { cumulative, boundaries } = runDetector(scene);
    const changes = scene.backgrounds.slice(1).map(({ startSeconds }) => startSeconds);
    return boundaries.flatMap((boundary, index) => {
      const seconds = boundary.frame * MEL_FRAME_SECONDS;
      const isPositive = changes.some((change) => Math.abs(change - seconds) < TOLERANCE_SECONDS);
      if (!isPositive && changes.some((change) => Math.abs(change - seconds) < 3 * TOLERANCE_SECONDS)) return [];
      const startSeconds = changes.findLast((change) => change < seconds - TOLERANCE_SECONDS) ?? 0;
      const starts = [cumulative[Math.ceil(startSeconds / CELL_SECONDS)]!, boundaries[index - 1]?.statistics];
      const end = boundaries[index + 1]?.statistics ?? cumulative.at(-1)!;
      const segment = computeEmbedding(boundary.statistics, end, scene.bandwidthHz);
      return starts
        .filter((start) => start !== undefined)
        .map((start) => computeEmbedding(start, boundary.statistics, scene.bandwidthHz))
        .map((background) => ({ features: computeTransitionFeatures(background, segment, boundary), isPositive }));
    });
  });
}
