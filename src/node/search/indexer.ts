/** Analyses what an output directory lacks, and brings its store of embeddings up to date with its results. */
import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Analyzer, Provenance } from "../../api/analyzer.ts";
import { requireGallery } from "../../api/comparison/embed.ts";
import { poolEmbeddingsByLabel } from "../../api/comparison/labels.ts";
import type { SpanEmbedding } from "../../engines/default/comparison/embeddings.ts";
import { analysisOptions, pickEngineOptions } from "../../engines/options.ts";
import { VoxsceneError } from "../../errors.ts";
import { parseOptions, pickOptions } from "../../options.ts";
import type { AnalysisResult } from "../../result/result.ts";
import {
  type ArchiveOptions,
  type ArchiveSummary,
  analyzeFiles,
  archiveOptions,
  parseArchiveOptions,
} from "../archive/analyze-files.ts";
import type { RunHooks } from "../archive/hooks.ts";
import { toPrintablePath } from "../paths.ts";
import { EmbeddingStore, getFileStamp, STORE_NAME_PATTERN } from "./store.ts";
import type { StoredRecording } from "./store-format.ts";

/** The options that ask for more than a result, so that every file's outputs must be checked. */
const outputOptions = archiveOptions.pick({ export: true, reportAudio: true, summaryCandidates: true, force: true });

export const indexOptions = z.strictObject({
  out: z.string().min(1).describe("the directory of the results and their embeddings"),
  ...outputOptions.shape,
  ...archiveOptions.pick({ shard: true, channel: true, track: true }).shape,
  ...analysisOptions.pick({
    confidence: true,
    placeConfidence: true,
    closedSet: true,
    speakers: true,
    minSpeakers: true,
    maxSpeakers: true,
  }).shape,
});

/** The options that `findInFiles` and `linkFiles` share with `analyzeFiles`. */
export type IndexOptions = z.input<typeof indexOptions> &
  Pick<ArchiveOptions, "signal" | "onProgress" | "onFile"> & {
    /** Called for a problem that the run works around, such as a damaged file of embeddings. */
    onWarning?: ((message: string) => void) | undefined;
  };

export function computeSpansSha256({ turns, backgrounds }: AnalysisResult): string {
  const rows = [turns, backgrounds].map((spans) =>
    spans.map(({ label, name, startSeconds, endSeconds }) => [label, name, startSeconds, endSeconds]),
  );
  return hash("sha256", JSON.stringify(rows));
}

function createKey(path: string, selection: string | number | null): string {
  return `${path}\0${selection}`;
}

/**
 * A stored result is kept unless the run's models, or an option or library that it names, differ from the result's.
 * An omitted option or library therefore never removes names from results.
 */
class Indexer implements RunHooks {
  /** The records of each input, by its path as given. */
  readonly recordingsByInput = new Map<string, StoredRecording[]>();
  readonly #analyzer: Analyzer;
  readonly #store: EmbeddingStore;
  readonly #options: IndexOptions;
  readonly #provenance: Provenance;
  readonly #explicitOptions: [name: string, value: unknown][];
  readonly #selection: string;
  readonly #checksOutputs: boolean;
  readonly #previousRecordings: Map<string, StoredRecording[]>;
  /** Taken before a file is read, so that a change during its analysis is noticed by the next run. */
  readonly #audioStamps = new Map<string, string | undefined>();
  readonly #pendingEmbeddings = new Map<string, SpanEmbedding[]>();
  readonly #summaryExistence = new Map<string, boolean>();

  constructor(analyzer: Analyzer, store: EmbeddingStore, options: IndexOptions, provenance: Provenance) {
    [this.#analyzer, this.#store, this.#options, this.#provenance] = [analyzer, store, options, provenance];
    this.#explicitOptions = Object.entries(pickEngineOptions("default", options));
    this.#selection = JSON.stringify([options.channel, options.track]);
    this.#checksOutputs = Object.values(pickOptions(outputOptions, options)).flat().some(Boolean);
    this.#previousRecordings = Map.groupBy(store.listRecordings(), ({ path, selection }) => createKey(path, selection));
  }

  isComplete(path: string): boolean {
    const audioStamp = getFileStamp(path);
    this.#audioStamps.set(path, audioStamp);
    const { out, shard } = this.#options;
    const hasSummary = (name: string) =>
      this.#summaryExistence.getOrInsertComputed(name, () => existsSync(join(out, name)));
    const isCurrent = (recording: StoredRecording) =>
      audioStamp !== undefined &&
      recording.audioStamp === audioStamp &&
      recording.shard === shard &&
      recording.summaryName !== undefined &&
      hasSummary(recording.summaryName) &&
      this.#hasRequestedSettings(recording.options, recording.librarySha256) &&
      getFileStamp(join(out, recording.result)) === recording.resultStamp;
    const recordings = this.#listPrevious(path);
    const isComplete = !this.#checksOutputs && recordings.length > 0 && recordings.every(isCurrent);
    const file = toPrintablePath(path);
    this.recordingsByInput.set(path, isComplete ? recordings.map((recording) => ({ ...recording, file })) : []);
    return isComplete;
  }

  getSha256(path: string): string | undefined {
    const audioStamp = this.#audioStamps.get(path);
    return audioStamp && this.#listPrevious(path).find((recording) => recording.audioStamp === audioStamp)?.sha256;
  }

  acceptsResult({ voxsceneVersion, models, options, library }: AnalysisResult): boolean {
    return (
      voxsceneVersion === this.#provenance.voxsceneVersion &&
      isDeepStrictEqual(models, this.#provenance.models) &&
      this.#hasRequestedSettings(options, library?.sha256)
    );
  }

  onEmbeddings(path: string, channel: number | null, embeddings: SpanEmbedding[]): void {
    this.#pendingEmbeddings.set(createKey(path, channel), embeddings);
  }

  async onResult(path: string, result: AnalysisResult, resultPath: string): Promise<void> {
    const { sha256, channel, durationSeconds } = result.input;
    const resultStamp = getFileStamp(resultPath);
    const relativePath = relative(this.#options.out, resultPath).replaceAll(sep, "/");
    const spansSha256 = computeSpansSha256(result);
    const embeddings = this.#pendingEmbeddings.get(createKey(path, channel));
    this.#pendingEmbeddings.delete(createKey(path, channel));
    const previous = this.#store.get(relativePath);
    const isReusable = !embeddings && previous?.sha256 === sha256 && previous.spansSha256 === spansSha256;
    const recording: StoredRecording = {
      file: toPrintablePath(path),
      result: relativePath,
      sha256,
      channel,
      durationSeconds,
      path: resolve(path),
      selection: this.#selection,
      audioStamp: this.#audioStamps.get(path),
      resultStamp,
      spansSha256,
      options: result.options,
      librarySha256: result.library?.sha256,
      shard: this.#options.shard,
      summaryName: undefined,
      labels: isReusable
        ? previous.labels
        : poolEmbeddingsByLabel(result, embeddings ?? (await this.#computeEmbeddings(path, result))),
    };
    this.#store.set(recording);
    this.recordingsByInput.get(path)!.push(recording);
    await this.#store.saveCheckpoint();
  }

  /**
   * Marks the inputs that did not fail as complete, and deletes the records that are superseded or have no result.
   * Returns the unchanged records of other recordings.
   */
  finish(summaryPath: string | null, failedPaths: ReadonlySet<string>): StoredRecording[] {
    const [inputPaths, results] = [new Set<string>(), new Set<string>()];
    for (const [path, recordings] of this.recordingsByInput) {
      inputPaths.add(recordings[0]?.path ?? resolve(path));
      for (const recording of recordings) {
        results.add(recording.result);
        if (summaryPath && !recording.summaryName && !failedPaths.has(path))
          this.#store.set(Object.assign(recording, { summaryName: basename(summaryPath) }));
      }
    }
    const others: StoredRecording[] = [];
    for (const recording of this.#store.listRecordings()) {
      if (results.has(recording.result) || this.#options.shard) continue;
      const resultStamp = getFileStamp(join(this.#options.out, recording.result));
      const isInput = inputPaths.has(recording.path);
      if (!resultStamp || (isInput && recording.selection === this.#selection)) this.#store.delete(recording);
      else if (
        !isInput &&
        resultStamp === recording.resultStamp &&
        getFileStamp(recording.path) === recording.audioStamp
      )
        others.push(recording);
    }
    return others;
  }

  #listPrevious(path: string): StoredRecording[] {
    return this.#previousRecordings.get(createKey(resolve(path), this.#selection)) ?? [];
  }

  #hasRequestedSettings(options: AnalysisResult["options"], librarySha256: string | undefined): boolean {
    const { library } = this.#provenance;
    return (
      (!library || library.sha256 === librarySha256) &&
      this.#explicitOptions.every(([name, value]) => options[name] === value)
    );
  }

  /** For a result that `analyze` wrote, or that a user has corrected. The result itself stays as it is. */
  async #computeEmbeddings(path: string, { input, options }: AnalysisResult): Promise<SpanEmbedding[]> {
    if (!this.#audioStamps.get(path)) {
      const message = `${path} is a pipe or a device, and its result has no embeddings. Pass a file, or add --force.`;
      throw new VoxsceneError("INVALID_INPUT", message);
    }
    const embeddings = Promise.withResolvers<SpanEmbedding[]>();
    await this.#analyzer.analyze(path, {
      ...pickOptions(analysisOptions, options),
      channel: input.channel ?? undefined,
      track: input.track,
      signal: this.#options.signal,
      onEmbeddings: embeddings.resolve,
    });
    return embeddings.promise;
  }
}

/** Returns the options of `indexOptions` that were given, with `shard` in canonical form. @throws `INVALID_OPTION`. */
export function checkIndexOptions({ signal, onProgress, onFile, onWarning, ...options }: IndexOptions) {
  parseOptions(indexOptions, options);
  const { shardIndex, shardCount } = parseArchiveOptions(options);
  return { ...options, ...(options.shard && { shard: `${shardIndex}/${shardCount}` }) };
}

/**
 * `recordings` are those of `paths`, and `otherRecordings` the unchanged ones that earlier runs stored.
 * @param requiresLibrary If true, a result that was made without the analyzer's library is made again.
 */
export async function indexFiles(
  analyzer: Analyzer,
  paths: readonly string[],
  options: IndexOptions,
  requiresLibrary: boolean,
) {
  const { signal, onProgress, onFile, onWarning = () => {} } = options;
  const settings = checkIndexOptions(options);
  const { model } = await requireGallery(analyzer, signal);
  const store = await EmbeddingStore.open(settings.out, model, settings.shard, onWarning);
  const provenance = { ...(await analyzer.getProvenance({})), ...(!requiresLibrary && { library: null }) };
  const indexer = new Indexer(analyzer, store, { ...settings, signal }, provenance);
  const failedPaths = new Set<string>();
  const recordOutcome: ArchiveOptions["onFile"] = (outcome, fileCount) => {
    if (outcome.error) failedPaths.add(outcome.path);
    onFile?.(outcome, fileCount);
  };
  try {
    const run = await analyzeFiles(
      analyzer,
      paths,
      { ...settings, signal, onProgress, onFile: recordOutcome },
      indexer,
    );
    const ignoredPaths = run.ignoredPaths.filter((path) => !STORE_NAME_PATTERN.test(basename(path)));
    const summary: ArchiveSummary = { ...run, ignoredPaths };
    const otherRecordings = indexer.finish(run.summaryPath, failedPaths);
    return { summary, store, recordings: [...indexer.recordingsByInput.values()].flat(), otherRecordings };
  } finally {
    await store.save();
  }
}
