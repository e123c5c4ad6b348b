/** The analyzer, on the calling thread: validates arguments, runs jobs on the pool and assembles the result. */
/// <reference lib="esnext.disposable" preserve="true" />
import * as z from "zod";
import type { Overview } from "../dsp/overview.ts";
import type { Gallery, SpanEmbedding } from "../engines/default/comparison/embeddings.ts";
import { analysisOptions, checkEngineOptions, type LearningOptions, pickEngineOptions } from "../engines/options.ts";
import type { PostedModels } from "../inference/pretrained.ts";
import type { ApiJobs } from "../jobs/index.ts";
import { Library } from "../library/library.ts";
import { parseOptions } from "../options.ts";
import { normalizeEvent } from "../result/normalize.ts";
import { type AnalysisResult, completeResult, RESULT_FORMAT_VERSION } from "../result/result.ts";
import type { LiveEvent } from "../result/spans.ts";
import { VERSION } from "../version.ts";
import { createDisposedError, Pool } from "../workers/pool.ts";
import type { Control } from "../workers/progress.ts";
import { type AudioInput, openAudioInput, selectionOptions } from "./input.ts";
import { loadSetup, type SetupOptions } from "./learning.ts";
import { type ListenOptions, type LiveAudio, streamLiveEvents } from "./listen.ts";
import { checkIsLibrary, type LoadedLibrary, loadLibrary } from "./loaded-library.ts";
import { computeModelHashes } from "./models.ts";
import { CallOutputs, type SeparationTargets } from "./outputs.ts";
import { createReseparationOptions, type gainOptions, type Separation, withSeparation } from "./separation.ts";

const MAX_COLUMNS = 16_384;

export const analyzeOptions = analysisOptions.extend(selectionOptions.shape);
const overviewOptions = selectionOptions.extend({ columns: z.int().min(1).max(MAX_COLUMNS).optional() });
const limitOptions = z.strictObject({
  maxDurationSeconds: z.number().positive().optional().describe("reject a longer recording before it is analysed"),
});

/** A library, and a limit on the duration of a recording. Those of a call replace the analyzer's. */
interface ScopeOptions extends z.input<typeof limitOptions> {
  library?: Library | undefined;
}

/** Options of one analysis. */
export type AnalyzeOptions = z.input<typeof analyzeOptions> &
  Control &
  ScopeOptions & {
    separate?: SeparationTargets | undefined;
    /** Default engine only. Receives the embedding of each turn and background, before the result is returned. */
    onEmbeddings?: ((embeddings: SpanEmbedding[]) => void) | undefined;
  };

/** Options of `separate`: the destinations, and the gains, which default as in an analysis. */
export type SeparateOptions = SeparationTargets & z.input<typeof gainOptions> & Control & Pick<ScopeOptions, "library">;

/** The fields of a result that identify the version, engine, options and library. */
export type Provenance = Pick<
  AnalysisResult,
  "formatVersion" | "voxsceneVersion" | "engine" | "options" | "library" | "models"
>;

/**
 * An engine and a library, loaded into worker threads. Calls may be concurrent, and a short recording overtakes long
 * ones. An idle analyzer does not keep the process alive.
 */
export class Analyzer {
  readonly #pool: Pool<ApiJobs>;
  readonly #learning: LearningOptions;
  readonly #models: PostedModels | undefined;
  readonly #library: LoadedLibrary;
  readonly #callLibraries = new WeakMap<Library, LoadedLibrary>();
  readonly #maxDurationSeconds: number | undefined;
  readonly #pendingCalls = new Set<Promise<unknown>>();
  readonly #disposal = new AbortController();
  #isAcceptingCalls = true;
  #nextLibraryId = 1;

  /** @internal */
  constructor(
    pool: Pool<ApiJobs>,
    learning: LearningOptions,
    models: PostedModels | undefined,
    library: LoadedLibrary,
    maxDurationSeconds: number | undefined,
  ) {
    this.#pool = pool;
    this.#learning = learning;
    this.#models = models;
    this.#library = library;
    this.#maxDurationSeconds = maxDurationSeconds;
  }

  /** @internal */
  get threadCount(): number {
    return this.#pool.threadCount;
  }

  /** For a batch, whose total time matters rather than the latency of each call. @internal */
  disablePreemption(): void {
    this.#pool.isFifo = true;
  }

  /** Finds the turns and backgrounds of a recording, and with `separate` also writes its speech and its noise. */
  analyze(audio: AudioInput, options: AnalyzeOptions = {}): Promise<AnalysisResult> {
    return this.#trackCall(async () => {
      await using outputs = new CallOutputs(audio);
      return await this.#analyze(audio, { ...options, separate: await outputs.openTargets(options.separate) });
    });
  }

  /**
   * Writes the separated audio of a recording that `result` describes, without identifying its speakers again. Stems
   * follow the turns of `result`, which may be corrected. Returns `result` with the new gain options.
   */
  async separate(audio: AudioInput, result: AnalysisResult, options: SeparateOptions): Promise<AnalysisResult> {
    const { signal, onProgress, library, ...otherOptions } = options;
    return this.analyze(audio, { ...createReseparationOptions(result, otherOptions), signal, onProgress, library });
  }

  /** Computes the waveform peaks and spectrogram of `audio` for display, in at least `columns` time steps. */
  overview(audio: AudioInput, options: z.input<typeof overviewOptions> & Control = {}): Promise<Overview> {
    return this.#trackCall(async () => {
      const { signal, onProgress, ...otherOptions } = options;
      const { track, ...input } = parseOptions(overviewOptions, otherOptions);
      await using opened = await openAudioInput(audio, signal, track);
      const request = { ...input, audio: opened.posted, maxDurationSeconds: this.#maxDurationSeconds };
      return await this.#pool.run("computeOverview", request, { signal, onProgress });
    });
  }

  /**
   * Yields each turn and background change of live audio, with at most 3 s of latency and provisional names and labels.
   * It occupies a dedicated thread, and requires the default engine.
   */
  async *listen(
    audio: LiveAudio,
    { library, ...options }: ListenOptions & Pick<ScopeOptions, "library"> = {},
  ): AsyncGenerator<LiveEvent> {
    if (!this.#isAcceptingCalls) throw createDisposedError();
    const loaded = await this.#loadLibrary(library, options.signal);
    const state = { learning: this.#learning, pool: this.#pool, library: loaded, disposal: this.#disposal.signal };
    for await (const event of streamLiveEvents(audio, options, state)) yield normalizeEvent(event, loaded.names);
  }

  /** Terminates the threads. New and pending calls reject with the code `DISPOSED`. */
  dispose(): void;
  /** With `drain`, pending calls of `analyze` and `overview` complete first. */
  dispose(options: { drain: boolean }): Promise<void>;
  dispose(options?: { drain: boolean }): unknown {
    this.#isAcceptingCalls = false;
    if (options?.drain) return Promise.allSettled(this.#pendingCalls).then(() => this.dispose());
    this.#disposal.abort();
    this.#pool[Symbol.dispose]();
    return options && Promise.resolve();
  }

  /** `using` cancels pending calls. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** `await using` drains pending calls. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose({ drain: true });
  }

  /** `undefined` for an engine without embeddings. @internal */
  getGallery(signal?: AbortSignal): Promise<Gallery | undefined> {
    return this.#pool.run("getGallery", this.#learning, { signal }, { getSources: () => this.#library.sources });
  }

  /** @internal */
  checkOptions(options: object): void {
    checkEngineOptions(this.#learning.engine, options);
  }

  /** @internal */
  async getProvenance(options: z.input<typeof analyzeOptions>, library = this.#library): Promise<Provenance> {
    const { engine } = this.#learning;
    return {
      formatVersion: RESULT_FORMAT_VERSION,
      voxsceneVersion: VERSION,
      engine,
      options: pickEngineOptions(engine, { ...this.#learning, ...parseOptions(analyzeOptions, options) }),
      library: await library.provenance,
      ...(engine === "default" && { models: await computeModelHashes(this.#models) }),
    };
  }

  #trackCall<Output>(call: () => Promise<Output>): Promise<Output> {
    const output = this.#isAcceptingCalls ? call() : Promise.reject(createDisposedError());
    this.#pendingCalls.add(output);
    return output.finally(() => this.#pendingCalls.delete(output));
  }

  async #loadLibrary(library: Library | undefined, signal: AbortSignal | undefined): Promise<LoadedLibrary> {
    if (library === undefined) return this.#library;
    const loaded =
      this.#callLibraries.get(library) ??
      (await loadLibrary(this.#pool, checkIsLibrary(library), this.#learning, { signal }, this.#nextLibraryId++));
    return this.#callLibraries.getOrInsert(library, loaded);
  }

  #analyze(audio: AudioInput, options: AnalyzeOptions & { separate: Separation | undefined }): Promise<AnalysisResult> {
    const { signal, onProgress, onEmbeddings, separate, ...callOptions } = options;
    const { library: callLibrary, maxDurationSeconds, ...otherOptions } = callOptions;
    return withSeparation(separate, async (plan, write) => {
      const { channel, track, ...analysis } = parseOptions(analyzeOptions, otherOptions);
      const limit = parseOptions(limitOptions, { maxDurationSeconds: maxDurationSeconds ?? this.#maxDurationSeconds });
      this.checkOptions(otherOptions);
      await using opened = await openAudioInput(audio, signal, track);
      const library = await this.#loadLibrary(callLibrary, signal);
      const { posted, name, awaitWithHash } = opened;
      const input = { audio: posted, channel, learning: this.#learning, options: analysis, separation: plan };
      const job = this.#pool.run(
        "analyze",
        {
          ...input,
          ...limit,
          libraryId: library.id,
          enrolledNames: library.names,
          needsEmbeddings: Boolean(onEmbeddings),
        },
        { signal, onProgress },
        { getSources: () => library.sources, write },
      );
      const [{ metadata, spans, embeddings }, sha256] = await awaitWithHash(job);
      onEmbeddings?.(embeddings);
      onProgress?.(1);
      return completeResult({
        ...(await this.getProvenance(otherOptions, library)),
        input: { name, sha256, ...metadata, channel: channel ?? null },
        ...spans,
      });
    });
  }
}

/**
 * Creates an analyzer. Without `library`, every speaker and noise class is unknown. Sources that were learnt with
 * another engine, other options or other models are learnt again from their audio; `signal` and `onProgress` apply to
 * that step.
 */
export async function createAnalyzer({
  library = Library.empty(),
  maxDurationSeconds,
  ...options
}: SetupOptions & ScopeOptions = {}): Promise<Analyzer> {
  parseOptions(limitOptions, { maxDurationSeconds });
  const { learning, threads, models, control } = await loadSetup(checkIsLibrary(library), options);
  const pool = new Pool<ApiJobs>(threads, models);
  try {
    return new Analyzer(
      pool,
      learning,
      models,
      await loadLibrary(pool, library, learning, control),
      maxDurationSeconds,
    );
  } catch (error) {
    pool[Symbol.dispose]();
    throw error;
  }
}
