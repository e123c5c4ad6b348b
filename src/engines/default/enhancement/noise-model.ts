/** Estimates a noise model from a recording's pauses. */

import { kernels } from "../../../compute/kernels.ts";
import { Arena, type Matrix } from "../../../compute/matrix.ts";
import { computeMeanRow, computeRowSums, gatherRows } from "../../../compute/rows.ts";
import { MIN_POWER } from "../features/local-power.ts";
import { computeNmfMagnitudes } from "./bands.ts";
import { learnAtoms, NOISE_ATOMS } from "./nmf.ts";

/** Minimum number of noise frames; if there are fewer pause frames, the lowest-energy frames are added. */
const MIN_FRAMES = 24;
const MAX_SPREAD = 4;

export interface NoiseModel {
  atoms: Matrix;
  /** `[1][band]` */
  meanPower: Matrix;
  /** `[1][band]`: log mean power minus mean log power; at most 0.58 for stationary noise. */
  spread: Matrix;
}

function selectNoiseFrames(powers: Matrix, pauses: readonly number[]): readonly number[] {
  const requiredCount = Math.min(MIN_FRAMES, Math.ceil(powers.rows / 8));
  if (pauses.length >= requiredCount) return pauses;
  const totals = computeRowSums(powers);
  const quietestFirst = [...totals.keys()].sort((first, second) => totals[first]! - totals[second]!);
  return [...new Set([...pauses, ...quietestFirst])].slice(0, requiredCount).sort((first, second) => first - second);
}

/** `powers` is `[frame][band]`, within one background; `pauses` lists its non-speech frames in ascending order. */
export function learnNoise(arena: Arena, powers: Matrix, pauses: readonly number[]): NoiseModel {
  using scratch = new Arena();
  const frames = gatherRows(scratch, powers, selectNoiseFrames(powers, pauses));
  const atoms = learnAtoms(arena, computeNmfMagnitudes(scratch, frames), NOISE_ATOMS);
  const meanPower = computeMeanRow(arena, frames);
  const powerFloor = computeRowSums(meanPower)[0]! * 1e-9 + MIN_POWER;
  kernels.computeLog(frames.pointer, frames.rows * frames.stride, powerFloor, frames.pointer);
  const spread = computeMeanRow(arena, frames);
  const means = meanPower.row(0);
  spread
    .row(0)
    .set(spread.row(0).map((meanLog, band) => Math.min(MAX_SPREAD, Math.log(means[band]! + powerFloor) - meanLog)));
  return { atoms, meanPower, spread };
}
