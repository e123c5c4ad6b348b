/** Searches a directory of recordings for one speaker or noise class. */
import * as z from "zod";
import type { Analyzer } from "../../api/analyzer.ts";
import { type Comparison, rankEmbeddings } from "../../api/comparison/compare.ts";
import type { LabelEmbedding } from "../../api/comparison/labels.ts";
import type { Embedding } from "../../engines/default/comparison/embeddings.ts";
import { parseOptions } from "../../options.ts";
import type { ArchiveSummary } from "../archive/analyze-files.ts";
import { type IndexOptions, indexFiles } from "./indexer.ts";

const rankingOptions = z.strictObject({ top: z.int().min(1).optional().describe("return only the best n") });

/** Options of `findInFiles`. */
export type FindOptions = IndexOptions & z.input<typeof rankingOptions>;

/** One speaker or noise class of one recording, scored against the query. */
export interface Match extends Comparison, Omit<LabelEmbedding, "embedding"> {
  file: string;
  /** The result's path below `out`. */
  result: string;
  channel: number | null;
  /** An upper bound on the expected number of other sources that reach this ratio by chance. */
  expectedFalseMatchCount: number;
}

/**
 * Ranks every label of the kind of `query` in the recordings at `paths`, best first. It analyses those that are not yet
 * in `out`, and reads no others. `candidateCount` is the number of labels that were ranked, whatever `top` is.
 */
export async function findInFiles(
  analyzer: Analyzer,
  paths: readonly string[],
  query: Embedding,
  { top, ...options }: FindOptions,
): Promise<ArchiveSummary & { matches: Match[]; candidateCount: number }> {
  parseOptions(rankingOptions, { top });
  const { summary, recordings } = await indexFiles(analyzer, paths, options, false);
  const candidates = recordings.flatMap((recording) =>
    recording.labels
      .filter(({ embedding }) => embedding.kind === query.kind)
      .map((source) => ({ recording, source, embedding: source.embedding })),
  );
  const matches = rankEmbeddings(query, candidates, { top }).map(
    ({ candidate: { recording, source }, log10LikelihoodRatio, conclusion, expectedFalseMatchCount }) => ({
      file: recording.file,
      label: source.label,
      name: source.name,
      seconds: source.seconds,
      log10LikelihoodRatio,
      conclusion,
      expectedFalseMatchCount,
      result: recording.result,
      channel: recording.channel,
      ranges: source.ranges,
    }),
  );
  return { ...summary, matches, candidateCount: candidates.length };
}
