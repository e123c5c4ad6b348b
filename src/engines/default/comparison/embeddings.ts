/** The embeddings that the API exposes. They are structured-cloneable, and identify people: no result contains one. */
import { VoxsceneError } from "../../../errors.ts";
import { getDuration, type TimeRange } from "../../../result/ranges.ts";
import type { NoiseEmbedding } from "../backgrounds/embedding.ts";
import type { NoiseGallery } from "../backgrounds/gallery.ts";
import type { Calibration } from "../embedding/calibration.ts";
import { poolEvidence, type SpeakerEvidence } from "../embedding/embedder.ts";
import { matchBandwidth } from "../identification/enrolment.ts";
import type { SpeakerGallery } from "../identification/gallery.ts";

/** Two embeddings are comparable only if their models have the same `id`. */
export interface EmbeddingModel {
  id: string;
  calibration: Calibration;
}

interface EmbeddingBase {
  model: EmbeddingModel;
  values: Float32Array;
  /** The duration of the embedded audio. */
  seconds: number;
}

/** `values` is a unit vector. */
export interface SpeakerEmbedding extends EmbeddingBase, Omit<SpeakerEvidence, "embedding"> {
  kind: "speaker";
  /** Enrolled speakers only: `values` for the same speech through a telephone band. */
  narrowbandValues?: Float32Array;
}

export interface BackgroundEmbedding extends EmbeddingBase, NoiseEmbedding {
  kind: "noise";
}

/** A fixed-size representation of a speaker or a noise class, with the quality measures that calibrate its scores. */
export type Embedding = SpeakerEmbedding | BackgroundEmbedding;

/** The embedding of one turn or one background. */
export interface SpanEmbedding extends TimeRange {
  embedding: Embedding;
}

/** An analyzer's model, and the embeddings of its library. */
export interface Gallery {
  model: EmbeddingModel;
  sources: { name: string; embedding: Embedding }[];
}

export function toEvidence({ values, seconds, noiseFraction, narrowbandFraction }: SpeakerEmbedding): SpeakerEvidence {
  return { embedding: values, seconds, noiseFraction, narrowbandFraction };
}

export function toSpeakerEmbedding(
  model: EmbeddingModel,
  { embedding, ...conditions }: SpeakerEvidence,
): SpeakerEmbedding {
  return { kind: "speaker", model, values: embedding, ...conditions };
}

/** `turnEvidence` is parallel to `turns`, and `noiseEmbeddings` to `backgrounds`. */
export function createSpanEmbeddings(
  model: EmbeddingModel,
  { turns, backgrounds }: Record<"turns" | "backgrounds", readonly TimeRange[]>,
  turnEvidence: readonly { segments: readonly SpeakerEvidence[] }[],
  noiseEmbeddings: readonly NoiseEmbedding[],
): SpanEmbedding[] {
  const toSpan = ({ startSeconds, endSeconds }: TimeRange, embedding: Embedding) => ({
    startSeconds,
    endSeconds,
    embedding,
  });
  return [
    ...turns.map((turn, index) => toSpan(turn, toSpeakerEmbedding(model, poolEvidence(turnEvidence[index]!.segments)))),
    ...backgrounds.map((span, index) =>
      toSpan(span, { kind: "noise", model, seconds: getDuration(span), ...noiseEmbeddings[index]! }),
    ),
  ];
}

export function createGallery(model: EmbeddingModel, { speakers }: SpeakerGallery, { classes }: NoiseGallery): Gallery {
  const speakerSources = speakers.map((speaker) => ({
    name: speaker.name,
    embedding: { ...toSpeakerEmbedding(model, matchBandwidth(speaker, 0)), narrowbandValues: speaker.narrowband },
  }));
  // A noise profile does not record its duration, which no score depends on.
  const noiseSources = classes.map(({ name, embedding }) => ({
    name,
    embedding: { kind: "noise" as const, model, seconds: 0, ...embedding },
  }));
  return { model, sources: [...speakerSources, ...noiseSources] };
}

/** @throws `INVALID_INPUT` unless both have the same kind and model. */
export function checkComparable(first: Embedding, second: Embedding): void {
  if (first.kind !== second.kind) {
    const message = `The embeddings have the kinds "${first.kind}" and "${second.kind}"; they must have one. Select one kind.`;
    throw new VoxsceneError("INVALID_INPUT", message);
  }
  if (first.model.id !== second.model.id) {
    const message = `The embeddings have the models "${first.model.id}" and "${second.model.id}"; they must have one. Compute both with the same analyzer.`;
    throw new VoxsceneError("INVALID_INPUT", message);
  }
}
