/** Locates a change to the mel frame: the posterior median of a single change point between two Laplace models. */
import { MEL_BANDS } from "../features/mel-frames.ts";
import { CELL_FRAMES, type Cell } from "./cells.ts";

/** The change is searched this many cells on each side of its first estimate. */
const SEARCH_CELLS = 6;
/** A band's variance over frames has this prior value, with the weight of one frame. */
const PRIOR_VARIANCE = 2;
/** Bands and frames are correlated, so log likelihoods are scaled by this. */
const ACOUSTIC_SCALE = 0.2;

/** Each band's mean log power, and the inverse and log of its Laplace scale. */
function fitModel(cells: readonly Cell[]) {
  const values = new Float64Array(3 * MEL_BANDS);
  for (let band = 0; band < MEL_BANDS; band++) {
    let count = 0;
    let sum = 0;
    let squares = 0;
    for (const { logPowers, weights } of cells) {
      for (let index = band; index < weights.length; index += MEL_BANDS) {
        const weighted = weights[index]! * logPowers[index]!;
        count += weights[index]!;
        sum += weighted;
        squares += weighted * logPowers[index]!;
      }
    }
    const scale = Math.sqrt((squares - (sum * sum) / count + PRIOR_VARIANCE) / (count + 1) / 2);
    values[3 * band] = sum / count;
    values[3 * band + 1] = 1 / scale;
    values[3 * band + 2] = Math.log(scale);
  }
  return values;
}

function computeLogLikelihood(model: Float64Array, { logPowers, weights }: Cell, frame: number, bandCount: number) {
  let cost = 0;
  for (let band = 0, index = frame * MEL_BANDS; band < bandCount; band++, index++) {
    const deviation = Math.abs(logPowers[index]! - model[3 * band]!) * model[3 * band + 1]!;
    cost += weights[index]! * (deviation + model[3 * band + 2]!);
  }
  return -cost;
}

/** The first frame after the change near `cells[changeCell]`, counted from the start of `cells`, on the first `bandCount` bands. */
export function locateChangeFrame(cells: readonly Cell[], changeCell: number, bandCount: number): number {
  const before = fitModel(cells.slice(0, changeCell - 1));
  const after = fitModel(cells.slice(changeCell + 1));
  const startCell = Math.max(1, changeCell - SEARCH_CELLS);
  const scores = [0];
  for (const cell of cells.slice(startCell, Math.min(cells.length - 1, changeCell + SEARCH_CELLS))) {
    for (let frame = 0; frame < CELL_FRAMES; frame++) {
      const logRatio =
        computeLogLikelihood(before, cell, frame, bandCount) - computeLogLikelihood(after, cell, frame, bandCount);
      scores.push(scores.at(-1)! + ACOUSTIC_SCALE * logRatio);
    }
  }
  const maxScore = Math.max(...scores);
  let total = 0;
  const cumulative = scores.map((score) => (total += Math.exp(score - maxScore)));
  return startCell * CELL_FRAMES + cumulative.findIndex((value) => value >= total / 2);
}
