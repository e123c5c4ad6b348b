/** The public part of this directory, and of the engine's `comparison/`. */
export type { Embedding, SpanEmbedding } from "../../engines/default/comparison/embeddings.ts";
export { poolEmbeddings } from "../../engines/default/comparison/pooling.ts";
export {
  type Comparison,
  type ComparisonOptions,
  compareEmbeddings,
  type RankedCandidate,
  type RankingOptions,
  rankEmbeddings,
} from "./compare.ts";
export { type EmbedOptions, embedAudio, getEnrolledEmbedding } from "./embed.ts";
export { type LabelEmbedding, poolEmbeddingsByLabel } from "./labels.ts";
export {
  type Appearance,
  type EmbeddedRecording,
  type LinkGroup,
  type LinkOptions,
  type Links,
  linkRecordings,
} from "./link.ts";
