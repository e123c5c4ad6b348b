import type { SpanEmbedding } from "../../engines/default/comparison/embeddings.ts";
import type { AnalysisResult } from "../../result/result.ts";

/** Lets `find` and `link` keep their store of embeddings in step with a run of `analyzeFiles`. */
export interface RunHooks {
  /** True to count the file as done without opening it or its outputs. Its rows in the summary are left as they are. */
  isComplete(path: string): boolean;
  /** The file's SHA-256, if it is known without reading the file. */
  getSha256(path: string): string | undefined;
  /** True to keep a stored result whose provenance differs from the run's. */
  acceptsResult(result: AnalysisResult): boolean;
  /** Called for each analysis; `channel` is `null` for the downmix. */
  onEmbeddings(path: string, channel: number | null, embeddings: SpanEmbedding[]): void;
  /** Awaited for each result of a file, whether it was written or reused. */
  onResult(path: string, result: AnalysisResult, resultPath: string): Promise<void>;
}
