/** Writes the exports of one stored result, all or none. */
import { basename, dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Analyzer } from "../../api/analyzer.ts";
import { TRACKS } from "../../api/separation.ts";
import { throwIfAborted, VoxsceneError } from "../../errors.ts";
import { CANDIDATE_FORMATS, EXPORT_FORMATS, EXPORTS, type ExportFormat, exportResult } from "../../report/exports.ts";
import type { ReportOptions } from "../../report/html/report.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { attachTranscript } from "../../result/transcript-check.ts";
import { RESULT_SUFFIX } from "../archive/output-names.ts";
import { getOutputMode } from "../archive/permissions.ts";
import { describeAudioFile, readReportAudio } from "../archive/report-audio.ts";
import { hasRecordedHash, readStoredResult, serializeResult, type WrittenResult } from "../archive/stored-result.ts";
import { type PartialFileIndex, PendingFile, removePartialFiles } from "../atomic-write.ts";
import { createDirectory } from "../files.ts";
import { OutputLedger } from "../output-ledger.ts";
import { findSeparatedTrack } from "./recording-finder.ts";
import type { TranscriptFile } from "./transcript-finder.ts";

export interface ExportSettings {
  export: readonly ExportFormat[];
  reportAudio: boolean;
  exportCandidates: boolean;
  skipTranscriptCheck: boolean;
  omitWaveform?: boolean;
  signal?: AbortSignal | undefined;
}

export interface ExportJob {
  resultPath: string;
  result: AnalysisResult;
  /** The outputs' path, without a suffix. */
  stem: string;
  transcriptFile: TranscriptFile | undefined;
  /** Called only for a report with a waveform or audio. */
  findRecording(): Promise<string>;
  onWarning(message: string): void;
}

interface PlannedExport {
  format: ExportFormat;
  path: string;
  hasCandidates: boolean;
  hasAudio: boolean;
}

/** Returns the result's `files` field after `files` were written for `exports`. */
function updateOutputList(previous: WrittenResult["files"], exports: PlannedExport[], files: PendingFile[]) {
  const { candidates: previousCandidates, reportAudio: hadAudio, ...updated } = structuredClone(previous);
  const candidates = new Set(previousCandidates);
  for (const [index, { path, byteCount, sha256 }] of files.entries()) {
    updated.outputs[basename(path)] = byteCount;
    updated.hashes![basename(path)] = sha256;
    if (exports[index]!.hasCandidates) candidates.add(basename(path));
    else candidates.delete(basename(path));
  }
  const reportAudio = exports.find(({ format }) => format === "html")?.hasAudio ?? hadAudio;
  return {
    ...updated,
    ...(candidates.size > 0 && { candidates: [...candidates] }),
    ...(reportAudio && { reportAudio }),
  };
}

export class ExportWriter {
  readonly #settings: ExportSettings;
  readonly #getAnalyzer: () => Promise<Analyzer> | Analyzer;
  readonly #ledgers = new Map<string, Promise<OutputLedger>>();
  readonly #partialFiles: PartialFileIndex = new Map();

  /** @param getAnalyzer Called only for a report with a waveform. */
  constructor(settings: ExportSettings, getAnalyzer: () => Promise<Analyzer> | Analyzer) {
    this.#settings = settings;
    this.#getAnalyzer = getAnalyzer;
  }

  /**
   * If the exports lie beside a result that is unchanged since voxscene wrote it, that result is updated too, so that it
   * lists them and keeps the transcript. Any other result is only read.
   */
  async write(job: ExportJob): Promise<{ result: AnalysisResult; paths: string[] }> {
    const { resultPath, stem, transcriptFile } = job;
    const { skipTranscriptCheck: skipCheck, signal } = this.#settings;
    const result = transcriptFile ? attachTranscript(job.result, transcriptFile.transcript, { skipCheck }) : job.result;
    const isBesideResult = resolve(stem + RESULT_SUFFIX) === resolve(resultPath);
    const stored = isBesideResult ? await readStoredResult(stem) : undefined;
    const isRecorded = async (path: string) => stored !== undefined && hasRecordedHash(stored.result, path, signal);
    const hasNewText = stored?.isUnchanged && !isDeepStrictEqual(result.transcript, stored.result.transcript);
    const exports = await this.#planExports(stem, hasNewText ? stored.result : undefined);

    const directory = dirname(stem);
    await createDirectory(directory);
    await removePartialFiles([resultPath, ...exports.map(({ path }) => path)], this.#partialFiles);
    const report = exports.find(({ format }) => format === "html");
    const { inputPaths, ...reportOptions } = report ? await this.#loadReport(job, report) : { inputPaths: [] };
    let mode = 0o666;
    for (const path of [resultPath, transcriptFile?.path ?? [], inputPaths].flat())
      mode &= await getOutputMode(path, directory);

    await using cleanup = new AsyncDisposableStack();
    const files: PendingFile[] = [];
    const addFile = async (path: string, text: string) => {
      files.push(cleanup.use(new PendingFile(path, mode)));
      await files.at(-1)!.write(text);
    };
    const oldPaths: string[] = [];
    for (const { format, path, hasCandidates } of exports) {
      await addFile(path, exportResult(result, format, { ...reportOptions, candidates: hasCandidates }));
      if (await isRecorded(path)) oldPaths.push(path);
    }
    let newResult = result;
    if (stored?.isUnchanged) {
      const serialized = serializeResult({ ...result, files: updateOutputList(stored.result.files, exports, files) });
      const current = await readStoredResult(stem);
      if (!current?.isUnchanged || current.result.files.checksum !== job.result.files?.checksum)
        throw new VoxsceneError("CANNOT_WRITE", `${resultPath} changed while it was exported. Run again.`);
      await addFile(resultPath, serialized.text);
      oldPaths.push(resultPath);
      newResult = serialized.result;
    }
    throwIfAborted(signal);
    const { sha256, channel, track, range, channelNames } = result.input;
    const ledger = await this.#ledgers.getOrInsertComputed(directory, OutputLedger.open);
    await ledger.commit(files, JSON.stringify([sha256, channel, track, range, channelNames]), oldPaths);
    return { result: newResult, paths: exports.map(({ path }) => path) };
  }

  /** Returns the requested exports, and with their former options the unchanged ones that `outdated` lists. */
  async #planExports(stem: string, outdated: WrittenResult | undefined): Promise<PlannedExport[]> {
    const { export: requested, exportCandidates, reportAudio, signal } = this.#settings;
    const exports: PlannedExport[] = [];
    for (const format of EXPORT_FORMATS) {
      const path = stem + EXPORTS[format].suffix;
      if (requested.includes(format)) {
        const hasCandidates = exportCandidates && CANDIDATE_FORMATS.includes(format);
        exports.push({ format, path, hasCandidates, hasAudio: reportAudio });
      } else if (outdated && (await hasRecordedHash(outdated, path, signal))) {
        const { candidates = [], reportAudio: hasAudio = false } = outdated.files;
        exports.push({ format, path, hasCandidates: candidates.includes(basename(path)), hasAudio });
      }
    }
    return exports;
  }

  /** `inputPaths` are the files whose content the report will contain. */
  async #loadReport(job: ExportJob, { hasAudio }: PlannedExport): Promise<ReportOptions & { inputPaths: string[] }> {
    const { omitWaveform, signal } = this.#settings;
    if (omitWaveform && !hasAudio) return { inputPaths: [] };
    const path = await job.findRecording();
    const report: ReportOptions = {};
    if (hasAudio)
      report.audio = await readReportAudio(
        await describeAudioFile(path),
        await findSeparatedFiles(job, signal),
        job.onWarning,
      );
    if (!omitWaveform) {
      const { channel, track } = job.result.input;
      report.overview = await (await this.#getAnalyzer()).overview(path, {
        channel: channel ?? undefined,
        track,
        signal,
      });
    }
    return { ...report, inputPaths: [path] };
  }
}

async function findSeparatedFiles({ resultPath, result }: ExportJob, signal: AbortSignal | undefined) {
  const paths = await Array.fromAsync(TRACKS, (track) => findSeparatedTrack(resultPath, result, track, signal));
  return Array.fromAsync(
    paths.filter((path) => path !== undefined),
    (path) => describeAudioFile(path),
  );
}
