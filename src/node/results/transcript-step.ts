/** `analyze --transcript`. The words are added after the analysis is stored, so a rejected transcript loses nothing. */
import { isDeepStrictEqual } from "node:util";
import type { Analyzer } from "../../api/analyzer.ts";
import { VoxsceneError } from "../../errors.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { attachTranscript } from "../../result/transcript-check.ts";
import { readStoredResult } from "../archive/stored-result.ts";
import { type ExportSettings, ExportWriter } from "./export-writer.ts";
import { stripExtension } from "./find-results.ts";
import { createTranscriptFinder, describeMissingTranscript } from "./transcript-finder.ts";

/** One input of an analysis. `audioPath` is `path`, or a temporary copy if that is a pipe. */
export interface TranscriptTarget {
  path: string;
  audioPath: string;
  relativePath: string;
  /** Absent without an output directory. */
  resultPath: string | undefined;
  onWarning(message: string): void;
}

/** Returns `result` with its transcript, after updating its stored file and exports. */
export type TranscriptStep = (result: AnalysisResult, target: TranscriptTarget) => Promise<AnalysisResult>;

/**
 * Returns `undefined` without a `transcript`.
 * @param relativePaths Those of every input, in all shards.
 */
export async function createTranscriptStep(
  analyzer: Analyzer,
  relativePaths: readonly string[],
  { transcript: transcriptPath, ...settings }: ExportSettings & { transcript?: string | undefined },
): Promise<TranscriptStep | undefined> {
  if (!transcriptPath) return undefined;
  const findTranscript = await createTranscriptFinder(transcriptPath, relativePaths);
  const writer = new ExportWriter(settings, () => analyzer);
  return async (result, { path, audioPath, relativePath, resultPath, onWarning }) => {
    const transcriptFile = await findTranscript(relativePath, result.input.channel);
    if (!transcriptFile) {
      onWarning(describeMissingTranscript(path, transcriptPath));
      return result;
    }
    const transcribed = attachTranscript(result, transcriptFile.transcript, {
      skipCheck: settings.skipTranscriptCheck,
    });
    if (!resultPath || isDeepStrictEqual(transcribed.transcript, result.transcript)) return transcribed;
    const stem = stripExtension(resultPath);
    if (!(await readStoredResult(stem))?.isUnchanged) {
      const problem = `${resultPath} was edited or is from an earlier version, so the transcript is not added to it`;
      throw new VoxsceneError("CANNOT_WRITE", `${problem}. Use voxscene export --transcript.`);
    }
    const findRecording = async () => audioPath;
    return (await writer.write({ resultPath, result, stem, transcriptFile, findRecording, onWarning })).result;
  };
}
