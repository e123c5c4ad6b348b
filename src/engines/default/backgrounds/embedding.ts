/** A noise's fixed-size embedding, and the calibrated comparison of two. */
import { ANALYSIS_RATE_HZ } from "../../../dsp/framing.ts";
import { type BandRange, getCommonBands } from "../features/bandwidth.ts";
import { MEL_BANDS } from "../features/mel-frames.ts";
import { applyWeights, NOISE_CALIBRATION } from "./calibration.ts";
import {
  createStatistics,
  FEATURE_COUNT,
  type FeatureGroup,
  FLUX_GROUPS,
  LEVELS,
  SHAPE_GROUPS,
  type Statistics,
} from "./statistics.ts";

/** The variance of a feature over cells has this prior value, with the weight of one cell. */
const PRIOR_VARIANCE = 0.1;
/** A feature's mean differs between recordings of one class by this fraction of its variance, whatever the duration. */
const SESSION_VARIANCE_RATIO = 0.4;
/** Added to distances before the log. */
const DISTANCE_FLOOR = 0.05;
/** At this effective duration, in cells, the evidence of a comparison is halved. */
const HALF_RELIABILITY_CELLS = 0.3;
const MIN_CELL_COUNT = 1e-6;

export const EMBEDDING_SHAPE = [3, FEATURE_COUNT] as const;
const VARIANCE_OFFSET = FEATURE_COUNT;
const INVERSE_COUNT_OFFSET = 2 * FEATURE_COUNT;

export interface NoiseEmbedding {
  /** `EMBEDDING_SHAPE`: each feature's mean, the variance of that mean, and 1 / its effective number of cells. */
  values: Float32Array;
  bandwidthHz: number;
}

/** Embeds the audio between two cumulative statistics. `values` is overwritten from feature `firstFeature` on. */
export function computeEmbedding(
  start: Statistics,
  end: Statistics,
  bandwidthHz: number,
  values = new Float32Array(3 * FEATURE_COUNT),
  firstFeature = 0,
): NoiseEmbedding {
  for (let feature = firstFeature; feature < FEATURE_COUNT; feature++) {
    const count = end[feature]! - start[feature]! + MIN_CELL_COUNT;
    const inverseCount = 1 / count;
    const mean = (end[FEATURE_COUNT + feature]! - start[FEATURE_COUNT + feature]!) * inverseCount;
    const squares = end[2 * FEATURE_COUNT + feature]! - start[2 * FEATURE_COUNT + feature]!;
    const variance = (squares - count * mean * mean + PRIOR_VARIANCE) / (count + 1);
    values[feature] = mean;
    values[VARIANCE_OFFSET + feature] = variance * (SESSION_VARIANCE_RATIO + inverseCount);
    values[INVERSE_COUNT_OFFSET + feature] = inverseCount;
  }
  return { values, bandwidthHz };
}

/** Embeds the audio of all `embeddings` together, by inverting `computeEmbedding`. It has the minimum bandwidth. */
export function poolNoiseEmbeddings(embeddings: readonly NoiseEmbedding[]): NoiseEmbedding {
  const total = createStatistics();
  for (const { values } of embeddings) {
    for (let feature = 0; feature < FEATURE_COUNT; feature++) {
      const [mean, inverseCount] = [values[feature]!, values[INVERSE_COUNT_OFFSET + feature]!];
      const count = 1 / inverseCount;
      const variance = values[VARIANCE_OFFSET + feature]! / (SESSION_VARIANCE_RATIO + inverseCount);
      total[feature]! += count;
      total[FEATURE_COUNT + feature]! += count * mean;
      total[2 * FEATURE_COUNT + feature]! += variance * (count + 1) - PRIOR_VARIANCE + count * mean * mean;
    }
  }
  const bandwidthHz = embeddings.reduce((minHz, embedding) => Math.min(minHz, embedding.bandwidthHz), Infinity);
  return computeEmbedding(createStatistics(), total, bandwidthHz);
}

/** Two telephone recordings are also compared on the passband alone: outside it they share the line's response. */
function getComparableBands(first: NoiseEmbedding, second: NoiseEmbedding): BandRange {
  return getCommonBands(Math.min(first.bandwidthHz, second.bandwidthHz), ANALYSIS_RATE_HZ / 2);
}

function toLogDistance(distance: number): number {
  return Math.log(DISTANCE_FLOOR + distance);
}

/**
 * Compares the features of `group` that lie within `bands`, in standard deviations: the mean absolute and RMS
 * difference, and the mean `magnitude`, which measures how distinctive the two noises are. `cellCount` is the pair's
 * effective duration.
 */
function compareGroup(first: Float32Array, second: Float32Array, group: FeatureGroup, bands: BandRange) {
  const start = group.offset + Math.ceil(bands.start / group.hopBands);
  const end = group.offset + Math.floor((bands.end - group.bandCount) / group.hopBands) + 1;
  let weightSum = MIN_CELL_COUNT;
  let distance = 0;
  let squares = 0;
  let magnitude = 0;
  let cellCount = 0;
  for (let feature = start; feature < end; feature++) {
    const inverseCount = first[INVERSE_COUNT_OFFSET + feature]! + second[INVERSE_COUNT_OFFSET + feature]!;
    // Both quotients share one division, which dominates the loop's time.
    const inverseProduct = 1 / (inverseCount * (1 + inverseCount));
    const weight = inverseCount * inverseProduct;
    const scale = 1 / Math.sqrt(first[VARIANCE_OFFSET + feature]! + second[VARIANCE_OFFSET + feature]!);
    const difference = scale * (first[feature]! - second[feature]!);
    weightSum += weight;
    distance += weight * Math.abs(difference);
    squares += weight * difference * difference;
    magnitude += weight * scale * (Math.abs(first[feature]!) + Math.abs(second[feature]!));
    cellCount += (1 + inverseCount) * inverseProduct;
  }
  return {
    distance: distance / weightSum,
    rmsDistance: Math.sqrt(squares / weightSum),
    magnitude: magnitude / weightSum,
    cellCount: cellCount / group.count,
  };
}

/** The names of the values of `computePairFeatures`. */
export const PAIR_FEATURE_NAMES = [
  ...SHAPE_GROUPS.flatMap(({ name }) => [`${name}Distance`, `${name}RmsDistance`, `${name}Magnitude`]),
  ...FLUX_GROUPS.map(({ name }) => `${name}Distance`),
  "bandFraction",
  "shortness",
  "offset",
];

/** Symmetric, and independent of the gain. All values tend to 0 as either side's reliable audio does. */
export function computePairFeatures(first: NoiseEmbedding, second: NoiseEmbedding): number[] {
  const bands = getComparableBands(first, second);
  const features: number[] = [];
  let cellCount = 0;
  for (const group of SHAPE_GROUPS) {
    const {
      distance,
      rmsDistance,
      magnitude,
      cellCount: groupCellCount,
    } = compareGroup(first.values, second.values, group, bands);
    features.push(toLogDistance(distance), toLogDistance(rmsDistance), toLogDistance(magnitude));
    cellCount += groupCellCount / SHAPE_GROUPS.length;
  }
  for (const group of FLUX_GROUPS)
    features.push(toLogDistance(compareGroup(first.values, second.values, group, bands).distance));
  features.push((bands.end - bands.start) / MEL_BANDS, 1 / Math.sqrt(1 + cellCount), 1);
  const reliability = cellCount / (cellCount + HALF_RELIABILITY_CELLS);
  for (let index = 0; index < features.length; index++) features[index]! *= reliability;
  return features;
}

/** The distance between the subband levels of two parts of one recording; 0 without reliable audio. */
export function computeLevelDistance(first: NoiseEmbedding, second: NoiseEmbedding): number {
  const bands = getComparableBands(first, second);
  const { distance, cellCount } = compareGroup(first.values, second.values, LEVELS, bands);
  return (toLogDistance(distance) * cellCount) / (cellCount + HALF_RELIABILITY_CELLS);
}

/** Natural log likelihood ratio of one noise class against two, on the bands both have. Near 0 for silence. */
export function scoreEmbeddings(first: NoiseEmbedding, second: NoiseEmbedding): number {
  return applyWeights(NOISE_CALIBRATION.sameClass, PAIR_FEATURE_NAMES, computePairFeatures(first, second));
}
