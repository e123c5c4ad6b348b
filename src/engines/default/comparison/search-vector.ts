/** A unit vector for each embedding, whose inner products approximate the order of its scores. */
import { ANALYSIS_RATE_HZ } from "../../../dsp/framing.ts";
import { FEATURE_COUNT, SHAPE_GROUPS } from "../backgrounds/statistics.ts";
import { getCommonBands } from "../features/bandwidth.ts";
import { toUnitVector } from "../vectors.ts";
import type { Embedding } from "./embeddings.ts";
import { getNormalizedVector } from "./scoring.ts";

const TELEPHONE_BANDS = getCommonBands(ANALYSIS_RATE_HZ / 4, ANALYSIS_RATE_HZ / 2);
/** The noise features that every recording has. */
const PASSBAND_FEATURES = SHAPE_GROUPS.flatMap(({ offset, count, bandCount, hopBands }) =>
  Array.from({ length: count }, (_, index) => index)
    .filter((index) => index * hopBands >= TELEPHONE_BANDS.start && index * hopBands + bandCount <= TELEPHONE_BANDS.end)
    .map((index) => offset + index),
);

/** For a noise, it holds the means of the features in standard deviations. */
export function toSearchVector(embedding: Embedding): Float32Array {
  if (embedding.kind === "speaker") return getNormalizedVector(embedding);
  const { values } = embedding;
  const standardize = (feature: number) => values[feature]! / Math.sqrt(values[FEATURE_COUNT + feature]!);
  return toUnitVector(Float32Array.from(PASSBAND_FEATURES, standardize));
}
