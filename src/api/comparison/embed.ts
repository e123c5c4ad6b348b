/** The embedding of a recording's main speaker or noise class, or of a source in the library. */
import * as z from "zod";
import { argmax } from "../../compute/lists.ts";
import type { Embedding, Gallery, SpanEmbedding } from "../../engines/default/comparison/embeddings.ts";
import { VoxsceneError } from "../../errors.ts";
import { cleanSourceName } from "../../library/names.ts";
import type { SourceKind } from "../../library/source.ts";
import { parseOptions } from "../../options.ts";
import type { AnalyzeOptions, Analyzer } from "../analyzer.ts";
import type { AudioInput } from "../input.ts";
import { type LabelEmbedding, poolEmbeddingsByLabel } from "./labels.ts";

/** Shorter audio is outside the range of the calibration's pooled trials. */
const MIN_SECONDS = 1;
const CONTENT_NOUNS: Record<SourceKind, string> = { speaker: "speech by one speaker", noise: "one background" };

export const kindOptions = z.strictObject({
  kind: z.enum(["speaker", "noise"]).default("speaker").describe("compare speakers, or backgrounds"),
});

const embedOptions = kindOptions.extend({ label: z.string().optional() });

/** Those of `analyze`, with `kind`, and the `label` to embed instead of the one with the most time. */
export type EmbedOptions = z.input<typeof embedOptions> & Omit<AnalyzeOptions, "separate" | "onEmbeddings">;

/** @throws `INVALID_OPTION` if the engine of `analyzer` has no embeddings. */
export async function requireGallery(analyzer: Analyzer, signal?: AbortSignal): Promise<Gallery> {
  const gallery = await analyzer.getGallery(signal);
  if (gallery) return gallery;
  throw new VoxsceneError("INVALID_OPTION", "This analyzer's engine has no embeddings. Use the default engine.");
}

/**
 * Analyses `audio`, and returns its speaker or noise class with the most time, or the one with `label`.
 * @throws `EMPTY_SOURCE` if that has less than 1 s; `SOURCE_NOT_FOUND` if there is no such `label`.
 */
export async function embedAudio(
  analyzer: Analyzer,
  audio: AudioInput,
  { kind: requestedKind, label: requestedLabel, ...options }: EmbedOptions = {},
): Promise<LabelEmbedding> {
  const { kind, label } = parseOptions(embedOptions, { kind: requestedKind, label: requestedLabel });
  await requireGallery(analyzer, options.signal);
  const embeddings = Promise.withResolvers<SpanEmbedding[]>();
  const result = await analyzer.analyze(audio, { ...options, onEmbeddings: embeddings.resolve });
  const sources = poolEmbeddingsByLabel(result, await embeddings.promise).filter(
    ({ embedding }) => embedding.kind === kind,
  );
  const audioName = typeof audio === "string" ? audio : (result.input.name ?? "The audio");
  const source =
    label === undefined
      ? sources[argmax(sources.map(({ seconds }) => seconds))]
      : sources.find((candidate) => candidate.label === label);
  if (!source && sources.length > 0) {
    const labels = sources.map((candidate) => candidate.label).join(", ");
    throw new VoxsceneError(
      "SOURCE_NOT_FOUND",
      `${audioName} has no ${kind} labelled "${label}". Use one of: ${labels}.`,
    );
  }
  if (source && source.seconds >= MIN_SECONDS) return source;
  const problem = `${audioName} has ${(source?.seconds ?? 0).toFixed(1)} s of ${CONTENT_NOUNS[kind]}`;
  throw new VoxsceneError("EMPTY_SOURCE", `${problem}; a comparison requires ${MIN_SECONDS} s. Use audio with more.`);
}

/**
 * Returns the embedding of a source in the library of `analyzer`. `kind` is required only if both kinds have `name`.
 * @throws `SOURCE_NOT_FOUND`, or `INVALID_OPTION` if `kind` is required.
 */
export async function getEnrolledEmbedding(analyzer: Analyzer, name: string, kind?: SourceKind): Promise<Embedding> {
  const { sources } = await requireGallery(analyzer);
  const [match, otherMatch] = sources.filter(
    (source) =>
      cleanSourceName(source.name) === cleanSourceName(name) &&
      source.embedding.kind === (kind ?? source.embedding.kind),
  );
  if (match && otherMatch && match.embedding.kind !== otherMatch.embedding.kind)
    throw new VoxsceneError("INVALID_OPTION", `"${name}" is enrolled as both a speaker and a noise. Add --kind.`);
  if (match) return match.embedding;
  const message = `No ${kind ?? "source"} named "${name}" is enrolled. List the library's sources to see the valid names.`;
  throw new VoxsceneError("SOURCE_NOT_FOUND", message);
}
