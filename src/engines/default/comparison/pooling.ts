import { sumBy } from "../../../compute/lists.ts";
import { VoxsceneError } from "../../../errors.ts";
import { poolNoiseEmbeddings } from "../backgrounds/embedding.ts";
import { poolEvidence } from "../embedding/embedder.ts";
import {
  type BackgroundEmbedding,
  checkComparable,
  type Embedding,
  type SpeakerEmbedding,
  toEvidence,
  toSpeakerEmbedding,
} from "./embeddings.ts";

/**
 * Combines embeddings of one speaker, or of one noise class, weighted by their effective durations.
 * @throws `INVALID_INPUT` if `embeddings` is empty, or mixes kinds or models.
 */
export function poolEmbeddings(embeddings: readonly Embedding[]): Embedding {
  const [first] = embeddings;
  if (!first) throw new VoxsceneError("INVALID_INPUT", "embeddings is empty; it must have at least one element.");
  if (embeddings.length === 1) return first;
  for (const other of embeddings) checkComparable(first, other);
  if (first.kind === "speaker") {
    return toSpeakerEmbedding(first.model, poolEvidence((embeddings as SpeakerEmbedding[]).map(toEvidence)));
  }
  const seconds = sumBy(embeddings, (embedding) => embedding.seconds);
  return { ...first, seconds, ...poolNoiseEmbeddings(embeddings as BackgroundEmbedding[]) };
}
