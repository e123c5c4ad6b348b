/** Analyses one file into `<stem>.json` and its sidecar files, unless an earlier run has. */
import { basename, dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { AnalyzeOptions, Analyzer } from "../../api/analyzer.ts";
import { throwIfAborted, VoxsceneError } from "../../errors.ts";
import { exportResult } from "../../report/exports.ts";
import { checkReportAudioSize, type ReportOptions } from "../../report/html/report.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { type PartialFileIndex, PendingFile, removePartialFiles, replaceFiles } from "../atomic-write.ts";
import { tryStat } from "../directories.ts";
import { computeFileSha256 } from "../file-platform.ts";
import { createDirectory } from "../files.ts";
import { toPrintablePath } from "../paths.ts";
import type { TranscriptStep } from "../results/transcript-step.ts";
import type { RunHooks } from "./hooks.ts";
import {
  formatConversion,
  getCandidateExportNames,
  getSidecarPaths,
  OUTPUT_SUFFIXES,
  RESULT_SUFFIX,
  type RequestedOutputs,
  type StemChoices,
} from "./output-names.ts";
import { claimTarget, filterExisting, type OutputRequest, planReplacement, type Replacement } from "./ownership.ts";
import { getOutputMode } from "./permissions.ts";
import { describeLocation } from "./recording-location.ts";
import { describeAudioFile, readReportAudio } from "./report-audio.ts";
import { createSpeakerNamer, findAudioSuffix, listSpeakerPaths } from "./speaker-files.ts";
import { readStoredResult, serializeResult, type WrittenResult } from "./stored-result.ts";

type Options = Omit<AnalyzeOptions, "separate">;

/** The settings and the state that the files of one run share. */
export interface OutputRun {
  analyzer: Analyzer;
  hooks?: RunHooks | undefined;
  outputs: RequestedOutputs;
  force: boolean;
  isEachChannel: boolean;
  claimedStems: Set<string>;
  partialFiles: PartialFileIndex;
  addTranscript?: TranscriptStep | undefined;
}

/** One input of a run. `onWarning` receives each deviation from the requested outputs. */
export interface OutputJob {
  path: string;
  /** `path`, or a temporary copy if that is a pipe. */
  audioPath: string;
  choices: StemChoices;
  options: Options;
  onWarning(message: string): void;
}

/** Returns the fields of `files` that describe the new and the retained sidecar files. */
function listOutputs(
  stem: string,
  sidecars: readonly PendingFile[],
  { previous, retainedPaths }: Replacement,
  requested: RequestedOutputs,
) {
  const outputs = Object.fromEntries(sidecars.map((file) => [basename(file.path), file.byteCount]));
  const hashes = Object.fromEntries(sidecars.map((file) => [basename(file.path), file.sha256]));
  const candidates = requested.exportCandidates ? getCandidateExportNames(stem, requested) : [];
  const conversion = formatConversion(requested);
  const conversions: Record<string, string> = {};
  if (conversion) for (const name of Object.keys(outputs).filter(findAudioSuffix)) conversions[name] = conversion;
  for (const name of retainedPaths.map((path) => basename(path))) {
    const previousConversion = previous!.files.conversions?.[name];
    if (previousConversion) conversions[name] = previousConversion;
    outputs[name] = previous!.files.outputs[name]!;
    hashes[name] = previous!.files.hashes![name]!;
    if (previous!.files.candidates?.includes(name)) candidates.push(name);
  }
  const isReportRetained = retainedPaths.some((path) => path.endsWith(".html"));
  const reportAudio = isReportRetained ? previous!.files.reportAudio : requested.reportAudio;
  return {
    outputs,
    hashes,
    ...(candidates.length > 0 && { candidates }),
    ...(reportAudio && { reportAudio }),
    ...(Object.keys(conversions).length > 0 && { conversions }),
  };
}

function createConflictError(input: string, reason: string): VoxsceneError {
  const message = `The outputs of ${input} were not written, since ${reason}. Run again to write them under another name.`;
  return new VoxsceneError("CANNOT_WRITE", message);
}

/** True if `input` records the range that `requested` selects. Stored times are rounded, and end with the recording. */
function hasRange({ range, durationSeconds }: AnalysisResult["input"], requested: Options["range"]): boolean {
  if (!range || !requested) return range === requested;
  const endSeconds = Math.min(requested.endSeconds ?? Infinity, durationSeconds);
  return (
    Math.max(Math.abs(range.startSeconds - requested.startSeconds), Math.abs(range.endSeconds - endSeconds)) <= 0.001
  );
}

/** Writes all outputs under temporary names, and replaces the old files only when all are complete. */
async function writeOutputs(
  { analyzer, hooks, outputs: requested, partialFiles }: OutputRun,
  job: OutputJob,
  stem: string,
  request: OutputRequest,
): Promise<WrittenResult> {
  const { path: input, audioPath, options } = job;
  if (requested.reportAudio) checkReportAudioSize((await tryStat(audioPath))?.size ?? 0);
  await createDirectory(dirname(stem));
  const mode = await getOutputMode(input, dirname(stem));
  await using cleanup = new AsyncDisposableStack();
  const createFile = (path: string) => cleanup.use(new PendingFile(path, mode));
  const paths = getSidecarPaths(stem, requested);
  const tracks = paths.tracks.map(createFile);
  const exports = paths.exports.map(createFile);
  const json = createFile(stem + RESULT_SUFFIX);
  const { format, outputRate, mono } = requested;
  const previous = requested.stems && (await readStoredResult(stem));
  const chooseSpeakerPath = createSpeakerNamer(stem, format, previous ? listSpeakerPaths(stem, previous.result) : []);
  const speakerFiles: PendingFile[] = [];
  async function openSpeakerFile(label: string) {
    const path = await chooseSpeakerPath(label);
    await removePartialFiles([path], partialFiles);
    speakerFiles.push(createFile(path));
    return speakerFiles.at(-1)!.toStream();
  }
  const [speech, noise] = tracks.map((file) => file.toStream());
  const stems = requested.stems ? openSpeakerFile : undefined;
  const separate = speech || stems ? { speech, noise, stems, format, outputRate, mono } : undefined;
  const onEmbeddings = hooks?.onEmbeddings.bind(hooks, input, options.channel ?? null);
  const analysis = await analyzer.analyze(audioPath, { ...options, separate, onEmbeddings });

  const report: ReportOptions = { candidates: requested.exportCandidates };
  if (requested.exports.includes("html")) {
    const { channel, track, signal } = options;
    report.overview = await analyzer.overview(audioPath, { channel, track, signal });
    if (requested.reportAudio) {
      const separated = tracks.map((file) => ({ path: file.path, size: file.byteCount, read: () => file.read() }));
      report.audio = await readReportAudio(await describeAudioFile(input, audioPath), separated, job.onWarning);
    }
  }
  for (const [index, format] of requested.exports.entries())
    await exports[index]!.write(exportResult(analysis, format, report));

  // A user or another process may have written a file during the analysis.
  const plan = await planReplacement(stem, await readStoredResult(stem), request);
  if (plan.status === "blocked") throw createConflictError(input, plan.reason);
  const newPaths = speakerFiles.map(({ path }) => path).filter((path) => !plan.oldPaths.includes(path));
  const [occupiedPath] = await filterExisting(newPaths);
  if (occupiedPath) throw createConflictError(input, `${occupiedPath} already exists`);
  const sidecars = [...tracks, ...speakerFiles, ...exports];
  const files = {
    ...describeLocation(json.path, input, analysis.input.sha256),
    ...listOutputs(stem, sidecars, plan, requested),
  };
  const { result, text } = serializeResult({ ...analysis, files });
  await json.write(text);
  throwIfAborted(options.signal);
  // The result is committed first, since it identifies the other files as outputs.
  await replaceFiles(plan.oldPaths, [json, ...sidecars]);
  return result;
}

async function createRequest({ analyzer, hooks, outputs, force }: OutputRun, job: OutputJob): Promise<OutputRequest> {
  const { signal, onProgress: _, ...options } = job.options;
  const inputName = toPrintablePath(basename(job.path)).normalize();
  let inputSha256: Promise<string | undefined> | undefined;
  async function isSameInput(input: AnalysisResult["input"]): Promise<boolean> {
    const { name, channel, track = 1, defaultTrack = 1, sha256 } = input;
    if (!hasRange(input, options.range) || !isDeepStrictEqual(input.channelNames, options.channelNames)) return false;
    if (name?.normalize() !== inputName || channel !== (options.channel ?? null)) return false;
    if (track !== (options.track ?? defaultTrack)) return false;
    inputSha256 ??= Promise.resolve(hooks?.getSha256(job.path) ?? computeFileSha256(job.audioPath, signal));
    return (await inputSha256) === sha256;
  }
  return { isSameInput, provenance: await analyzer.getProvenance(options), outputs, force, signal, hooks };
}

/** Returns the result and its path. `isSkipped` is true if an earlier run had written every requested output. */
export async function analyzeToFiles(run: OutputRun, job: OutputJob) {
  const request = await createRequest(run, job);
  const naming = { choices: job.choices, channel: job.options.channel, isEachChannel: run.isEachChannel };
  const { stem, conflictReason, completeResult } = await claimTarget(naming, request, run.claimedStems);
  const resultPath = stem + RESULT_SUFFIX;
  await removePartialFiles(
    OUTPUT_SUFFIXES.map((suffix) => stem + suffix),
    run.partialFiles,
  );
  if (completeResult) return { result: completeResult, resultPath, isSkipped: true };
  const result = await writeOutputs(run, job, stem, request);
  if (conflictReason) job.onWarning(`${conflictReason}, so the result of ${job.path} is in ${resultPath}.`);
  return { result, resultPath, isSkipped: false };
}
