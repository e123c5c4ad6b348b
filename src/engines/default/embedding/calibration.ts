/**
 * Turns the cosine of two embeddings into a natural log likelihood ratio of one speaker against two, by linear
 * calibration with quality measures (Mandasari and others, 2013).
 */
import * as z from "zod";
import { computeDot } from "../vectors.ts";
import type { Conditions, SpeakerEvidence } from "./embedder.ts";

const termsSchema = z.strictObject({
  constant: z.number(),
  /** Multiplies `sqrt(1 / (seconds + 0.5))`, summed under the root over both sides. */
  shortness: z.number(),
  /** Multiplies the root of the greater noise fraction. */
  noise: z.number(),
  /** Multiplies the greater narrow-band fraction. */
  narrowband: z.number(),
});

/** The log likelihood ratio is `scale × cosine + offset`; each is a weighted sum of the quality measures. */
const weightsSchema = z.strictObject({ scale: termsSchema, offset: termsSchema });

const comparisonSchema = z.strictObject({
  /** The number of speakers that it was fitted on, which limits the ratios that it supports. */
  speakerCount: z.int().min(2),
  /** For two recordings with the same bandwidth, and for a wide-band one against a narrow-band one. */
  sameBand: weightsSchema,
  crossBand: weightsSchema,
  /** `[band][dimension]`: the mean wide-band embedding, and the mean narrow-band one. By default zeros. */
  centres: z.array(z.array(z.number())).length(2).optional(),
  /** `[direction][dimension]`: orthogonal vectors, whose squared norm is the fraction removed along each. */
  directions: z.array(z.array(z.number())).optional(),
});

export const calibrationSchema = z.strictObject({
  /** The hash of the model that was calibrated. */
  modelSha256: z.string(),
  /** For identification: an enrolled speaker against speech from another recording. */
  acrossRecordings: weightsSchema,
  /**
   * Multiplies the differences between those ratios, for one recording against several enrolled speakers. Its noise
   * and channel move all its scores together, so their differences are more reliable than any one of them.
   */
  amongEnrolled: termsSchema,
  /** For two turns or clusters with the same room and noise. */
  withinRecording: weightsSchema,
  /** For comparing and linking: speech from two recordings, neither of them enrolled. By default `acrossRecordings`. */
  betweenRecordings: comparisonSchema.optional(),
});

export type QualityTerms = z.output<typeof termsSchema>;
export type CalibrationWeights = z.output<typeof weightsSchema>;
export type ComparisonCalibration = z.output<typeof comparisonSchema>;
export type Calibration = z.output<typeof calibrationSchema>;

export function computeQualityTerms(first: Conditions, second: Conditions): QualityTerms {
  return {
    constant: 1,
    shortness: Math.sqrt(1 / (first.seconds + 0.5) + 1 / (second.seconds + 0.5)),
    noise: Math.sqrt(Math.max(first.noiseFraction, second.noiseFraction)),
    narrowband: Math.max(first.narrowbandFraction, second.narrowbandFraction),
  };
}

export function weighTerms(weights: QualityTerms, { shortness, noise, narrowband }: QualityTerms): number {
  return weights.constant + weights.shortness * shortness + weights.noise * noise + weights.narrowband * narrowband;
}

export function calibrateCosine({ scale, offset }: CalibrationWeights, cosine: number, terms: QualityTerms): number {
  return Math.max(0, weighTerms(scale, terms)) * cosine + weighTerms(offset, terms);
}

export function computeLogLikelihoodRatio(
  weights: CalibrationWeights,
  first: SpeakerEvidence,
  second: SpeakerEvidence,
): number {
  return calibrateCosine(weights, computeDot(first.embedding, second.embedding), computeQualityTerms(first, second));
}
