/**
 * Proposes the times at which the background may change: the local maxima of a distance between two adjacent sliding
 * windows (Siegler, Jain, Raj and Stern, DARPA Speech Recognition Workshop, 1997). Most are false; the HMM decides.
 */
import { getOccupiedBands } from "../features/bandwidth.ts";
import { applyWeights, NOISE_CALIBRATION } from "./calibration.ts";
import { CELL_FRAMES, type Cell } from "./cells.ts";
import { locateChangeFrame } from "./change-frame.ts";
import { computeEmbedding, computeLevelDistance, computePairFeatures, PAIR_FEATURE_NAMES } from "./embedding.ts";
import { accumulateCell, createStatistics, FEATURE_COUNT, LEVELS, type Statistics } from "./statistics.ts";

export const WINDOW_CELLS = 14;
/** Levels are also compared over this shorter window, in which drift is small. */
const SHORT_WINDOW_CELLS = 3;
/** A boundary has the highest score within this many cells, and is at least as far from the recording's ends. */
const PEAK_CONTEXT_CELLS = 7;

export const BOUNDARY_FEATURE_NAMES = [...PAIR_FEATURE_NAMES, "levelDistance", "shortLevelDistance", "bias"];

export interface Boundary {
  /** The first mel frame after the boundary. */
  frame: number;
  /** Cumulative from the start of the recording to the nearest cell edge. */
  statistics: Statistics;
  /** Of a change, from the two windows alone. */
  logOdds: number;
}

const scratchEmbeddings = [new Float32Array(3 * FEATURE_COUNT), new Float32Array(3 * FEATURE_COUNT)] as const;

/** The features of a change at cell edge `edge`. `cumulative[i]` holds the statistics up to edge `i`. */
export function computeBoundaryFeatures(cumulative: readonly Statistics[], edge: number, bandwidthHz: number) {
  const embedWindows = (cellCount: number, firstFeature: number) => {
    const start = cumulative[Math.max(0, edge - cellCount)]!;
    const end = cumulative[Math.min(cumulative.length - 1, edge + cellCount)]!;
    return [
      computeEmbedding(start, cumulative[edge]!, bandwidthHz, scratchEmbeddings[0], firstFeature),
      computeEmbedding(cumulative[edge]!, end, bandwidthHz, scratchEmbeddings[1], firstFeature),
    ] as const;
  };
  const shortLevelDistance = computeLevelDistance(...embedWindows(SHORT_WINDOW_CELLS, LEVELS.offset));
  const windows = embedWindows(WINDOW_CELLS, 0);
  return [...computePairFeatures(...windows), computeLevelDistance(...windows), shortLevelDistance, 1];
}

export class BoundaryDetector {
  /** The buffers start at this cell of the recording; `#cumulative` and `#scores` are indexed by cell edge. */
  #firstCell = 0;
  readonly #cells: Cell[] = [];
  readonly #cumulative = [createStatistics()];
  readonly #scores: number[] = [];

  /** Cumulative over all cells so far. */
  get statistics(): Statistics {
    return this.#cumulative.at(-1)!;
  }

  /** Returns the boundary that `cell` makes final, if any. */
  push(cell: Cell, bandwidthHz: number): Boundary | undefined {
    const statistics = this.statistics.slice();
    accumulateCell(statistics, cell);
    this.#cumulative.push(statistics);
    this.#cells.push(cell);
    if (this.#cells.length < WINDOW_CELLS) return undefined;
    this.#scores.push(this.#scoreEdge(this.#scores.length, bandwidthHz));
    const edge = this.#scores.length - 1 - PEAK_CONTEXT_CELLS;
    const boundary = this.#findPeak(this.#scores, edge, bandwidthHz);
    if (edge >= WINDOW_CELLS) {
      for (const buffer of [this.#cells, this.#cumulative, this.#scores]) buffer.shift();
      this.#firstCell++;
    }
    return boundary;
  }

  /** The boundaries that would follow if the recording ended now. Changes no state. */
  peek(bandwidthHz: number): Boundary[] {
    const scores = [...this.#scores];
    const lastEdge = this.#cells.length - PEAK_CONTEXT_CELLS;
    while (scores.length < this.#cells.length) scores.push(this.#scoreEdge(scores.length, bandwidthHz));
    const boundaries: Boundary[] = [];
    for (let edge = this.#scores.length - PEAK_CONTEXT_CELLS; edge <= lastEdge; edge++) {
      const boundary = this.#findPeak(scores, edge, bandwidthHz);
      if (boundary) boundaries.push(boundary);
    }
    return boundaries;
  }

  #scoreEdge(edge: number, bandwidthHz: number): number {
    const features = computeBoundaryFeatures(this.#cumulative, edge, bandwidthHz);
    return applyWeights(NOISE_CALIBRATION.boundary, BOUNDARY_FEATURE_NAMES, features);
  }

  #findPeak(scores: readonly number[], edge: number, bandwidthHz: number): Boundary | undefined {
    if (edge < PEAK_CONTEXT_CELLS) return undefined;
    const context = scores.slice(edge - PEAK_CONTEXT_CELLS, edge + PEAK_CONTEXT_CELLS + 1);
    if (context.indexOf(Math.max(...context)) !== PEAK_CONTEXT_CELLS) return undefined;
    const start = Math.max(0, edge - WINDOW_CELLS);
    const cells = this.#cells.slice(start, edge + WINDOW_CELLS);
    const frame = start * CELL_FRAMES + locateChangeFrame(cells, edge - start, getOccupiedBands(bandwidthHz).end);
    return {
      frame: this.#firstCell * CELL_FRAMES + frame,
      statistics: this.#cumulative[Math.round(frame / CELL_FRAMES)]!,
      logOdds: scores[edge]!,
    };
  }
}
