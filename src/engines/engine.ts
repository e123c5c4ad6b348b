/** The interface between jobs and engines. Engines run in a worker, independent of files, threads and formats. */
import type { Masker } from "../audio/separate.ts";
import type { Clip, Learnt, SourceKind } from "../library/source.ts";
import type { AnalysisSpans, LiveEvent } from "../result/spans.ts";
import type { Gallery, SpanEmbedding } from "./default/comparison/embeddings.ts";
import type { AnalysisOptions, LearningOptions } from "./options.ts";
import type { JobContext, Task } from "./task.ts";

/** Mono, finite samples at the analysis rate, at any level and in blocks of any size. */
export interface Recording {
  /** Half the original sample rate, at most 8,000. */
  readonly bandwidthHz: number;
  /** Reads from the start. An engine calls it once per analysis, and may retain the blocks. */
  readBlocks(): AsyncIterable<Float32Array>;
}

export interface Analysis extends AnalysisSpans {
  /** Starts the second pass, over the same samples. */
  createMasker(): Masker;
  /** One for each turn and each background. Default engine only. */
  getEmbeddings?(): SpanEmbedding[];
}

export interface LearntSource {
  kind: SourceKind;
  name: string;
  arrays: Learnt["arrays"];
}

/** Two enrolled sources of one kind that the engine is likely to confuse. */
export interface ConfusablePair {
  kind: SourceKind;
  names: [string, string];
}

export function toConfusablePairs(speakers: [string, string][], noises: [string, string][]): ConfusablePair[] {
  const toPairs = (kind: SourceKind, pairs: [string, string][]) => pairs.map((names) => ({ kind, names }));
  return [...toPairs("speaker", speakers), ...toPairs("noise", noises)];
}

/** An engine with a library loaded. It accepts concurrent calls. */
export interface LoadedEngine {
  analyze(recording: Recording, options: AnalysisOptions, context: JobContext): Promise<Analysis>;
  /** Returns the analysis that has `spans`, in less time than `analyze` takes. Default engine only. */
  restoreAnalysis?(
    recording: Recording,
    spans: AnalysisSpans,
    options: AnalysisOptions,
    context: JobContext,
  ): Promise<Analysis>;
  /** Yields events while `recording` is still being read. Default engine only. */
  listen?(recording: Recording, options: AnalysisOptions): AsyncIterable<LiveEvent>;
  /** Default engine only. */
  findConfusablePairs?(): ConfusablePair[];
  /** Default engine only. */
  getGallery?(): Gallery;
}

export interface Engine {
  /** Every task that this engine passes to its `JobContext`. */
  readonly tasks: readonly Task<never, unknown>[];
  /** A cache key for `learn`: equal recipes and equal clips produce equal arrays. */
  getRecipe(options: LearningOptions): string;
  /** True if a source's arrays depend on those of the same-kind sources that sort before it by name. */
  learnsInOrder(options: LearningOptions): boolean;
  /** `earlier` contains those sources if `learnsInOrder`, and is empty otherwise. */
  learn(
    source: { kind: SourceKind; name: string; clips: readonly Clip[] },
    options: LearningOptions,
    earlier: readonly LearntSource[],
  ): Promise<Learnt["arrays"]>;
  /** `sources` are sorted by name, and were learnt with `options`. */
  load(sources: readonly LearntSource[], options: LearningOptions): Promise<LoadedEngine>;
}
