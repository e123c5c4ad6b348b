/**
 * Weighted moments of a noise's features. They add up over time, so a range is a difference of two cumulative sums.
 * Slopes and curvatures are frequency-filtered log energies (Nadeu, Macho and Hernando, Speech Communication 34, 2001):
 * like cepstra they are independent of the gain, but each spans few bands, so missing bands remove few features.
 */
import { MEL_BANDS } from "../features/mel-frames.ts";
import { CELL_FRAMES, type Cell } from "./cells.ts";

/** Feature `offset + i` is computed from the `bandCount` mel bands that start at `i × hopBands`. */
export interface FeatureGroup {
  name: string;
  offset: number;
  count: number;
  bandCount: number;
  hopBands: number;
}

/** Mel bands in each term of a slope or curvature. */
const FILTER_WIDTHS = [1, 3, 9];
const SUBBAND_WIDTH = 8;
/** The smallest lag at which mel frames do not overlap. */
const FLUX_LAG_FRAMES = 2;
const MIN_FLUX = 0.02;

let featureCount = 0;

function defineGroup(name: string, bandCount: number, hopBands: number): FeatureGroup {
  const count = Math.floor((MEL_BANDS - bandCount) / hopBands) + 1;
  featureCount += count;
  return { name, offset: featureCount - count, count, bandCount, hopBands };
}

const SLOPES = FILTER_WIDTHS.map((width) => defineGroup(`slope${width}`, 2 * width, Math.ceil(width / 2)));
const CURVATURES = FILTER_WIDTHS.map((width) => defineGroup(`curvature${width}`, 3 * width, Math.ceil(width / 2)));
/** Log of the mean absolute change over time of a subband's level, and of the bands' levels relative to it. */
const LEVEL_FLUX = defineGroup("levelFlux", SUBBAND_WIDTH, SUBBAND_WIDTH);
const SHAPE_FLUX = defineGroup("shapeFlux", SUBBAND_WIDTH, SUBBAND_WIDTH);

export const SHAPE_GROUPS = [...SLOPES, ...CURVATURES];
export const FLUX_GROUPS = [LEVEL_FLUX, SHAPE_FLUX];
/** The only features that depend on the gain. */
export const LEVELS = defineGroup("level", SUBBAND_WIDTH, SUBBAND_WIDTH);
export const FEATURE_COUNT = featureCount;

/** `[3][feature]`: sums over cells of weight, weight × value and weight × value². */
export type Statistics = Float64Array;

export function createStatistics(): Statistics {
  return new Float64Array(3 * FEATURE_COUNT);
}

function addValue(statistics: Statistics, feature: number, weight: number, value: number): void {
  statistics[feature]! += weight;
  statistics[FEATURE_COUNT + feature]! += weight * value;
  statistics[2 * FEATURE_COUNT + feature]! += weight * value * value;
}

/** Scratch: prefix sums over bands of a cell's mean log powers, and of their inverse weights. */
const levelSums = new Float64Array(MEL_BANDS + 1);
const inverseWeightSums = new Float64Array(MEL_BANDS + 1);

/** Adds a filter of equally wide, adjacent terms. Its weight is the harmonic mean of its bands' weights. */
function addFilter(statistics: Statistics, group: FeatureGroup, coefficients: readonly number[]): void {
  const { offset, count, bandCount, hopBands } = group;
  const width = bandCount / coefficients.length;
  for (let index = 0; index < count; index++) {
    const start = index * hopBands;
    let value = 0;
    for (let term = 0; term < coefficients.length; term++) {
      value += coefficients[term]! * (levelSums[start + (term + 1) * width]! - levelSums[start + term * width]!);
    }
    const weight = bandCount / (inverseWeightSums[start + bandCount]! - inverseWeightSums[start]!);
    addValue(statistics, offset + index, weight, value / width);
  }
}

function addFlux(statistics: Statistics, { logPowers, weights }: Cell, subband: number): void {
  const lag = FLUX_LAG_FRAMES * MEL_BANDS;
  let weightSum = 0;
  let levelFlux = 0;
  let shapeFlux = 0;
  for (let start = lag + subband * SUBBAND_WIDTH; start < logPowers.length; start += MEL_BANDS) {
    const end = start + SUBBAND_WIDTH;
    let levelChange = 0;
    for (let index = start; index < end; index++) levelChange += logPowers[index]! - logPowers[index - lag]!;
    levelChange /= SUBBAND_WIDTH;
    for (let index = start; index < end; index++) {
      const weight = weights[index]! * weights[index - lag]!;
      weightSum += weight;
      levelFlux += weight * Math.abs(levelChange);
      shapeFlux += weight * Math.abs(logPowers[index]! - logPowers[index - lag]! - levelChange);
    }
  }
  const weight = weightSum / (SUBBAND_WIDTH * (CELL_FRAMES - FLUX_LAG_FRAMES));
  addValue(statistics, LEVEL_FLUX.offset + subband, weight, Math.log(MIN_FLUX + levelFlux / weightSum));
  addValue(statistics, SHAPE_FLUX.offset + subband, weight, Math.log(MIN_FLUX + shapeFlux / weightSum));
}

/** Adds one cell to `statistics`, in place. */
export function accumulateCell(statistics: Statistics, cell: Cell): void {
  const { logPowers, weights } = cell;
  for (let band = 0; band < MEL_BANDS; band++) {
    let weightSum = 0;
    let levelSum = 0;
    for (let index = band; index < weights.length; index += MEL_BANDS) {
      weightSum += weights[index]!;
      levelSum += weights[index]! * logPowers[index]!;
    }
    levelSums[band + 1] = levelSums[band]! + levelSum / weightSum;
    inverseWeightSums[band + 1] = inverseWeightSums[band]! + CELL_FRAMES / weightSum;
  }
  for (const group of SLOPES) addFilter(statistics, group, [-1, 1]);
  for (const group of CURVATURES) addFilter(statistics, group, [-0.5, 1, -0.5]);
  addFilter(statistics, LEVELS, [1]);
  for (let subband = 0; subband < LEVEL_FLUX.count; subband++) addFlux(statistics, cell, subband);
}
