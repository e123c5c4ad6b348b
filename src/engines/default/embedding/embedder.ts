/** Speaker embeddings, and the conditions that determine how far one can be relied on. */
import { sumBy } from "../../../compute/lists.ts";
import { sumEmbeddings, toUnitVector } from "../vectors.ts";

/** Shorter input is repeated up to this length, 0.3 s. */
const MIN_SAMPLES = 4800;

export interface Embedder {
  /** A unit vector, from at least `MIN_SAMPLES` at the analysis rate. The level of the input does not matter. */
  extractEmbedding(samples: Float32Array, isNarrowband: boolean): Promise<Float32Array>;
}

/** The quality measures of an embedding. */
export interface Conditions {
  seconds: number;
  /** Noise power over mixture power. */
  noiseFraction: number;
  /** The fraction of the audio that has a telephone's bandwidth. */
  narrowbandFraction: number;
}

export interface SpeakerEvidence extends Conditions {
  embedding: Float32Array;
}

/** Embeds audio of any non-zero length. */
export function embedClip(embedder: Embedder, samples: Float32Array, isNarrowband: boolean): Promise<Float32Array> {
  if (samples.length >= MIN_SAMPLES) return embedder.extractEmbedding(samples, isNarrowband);
  const repeated = Float32Array.from({ length: MIN_SAMPLES }, (_, index) => samples[index % samples.length]!);
  return embedder.extractEmbedding(repeated, isNarrowband);
}

/** The duration, discounted for noise: an embedding's weight in a mean. */
export function getEffectiveSeconds({ seconds, noiseFraction }: Conditions): number {
  return seconds * (1 - 0.8 * noiseFraction);
}

/** The evidence of several clips of one speaker, of which there must be one at least. */
export function poolEvidence(clips: readonly SpeakerEvidence[]): SpeakerEvidence {
  const totalWeight = sumBy(clips, getEffectiveSeconds);
  const computeMean = (name: keyof Conditions) =>
    sumBy(clips, (clip) => clip[name] * getEffectiveSeconds(clip)) / totalWeight;
  return {
    embedding: toUnitVector(sumEmbeddings(clips, getEffectiveSeconds)),
    seconds: sumBy(clips, ({ seconds }) => seconds),
    noiseFraction: computeMean("noiseFraction"),
    narrowbandFraction: computeMean("narrowbandFraction"),
  };
}
