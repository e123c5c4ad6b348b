/** Resolves `enroll --labels` to excerpts: from a label file, or from a stored result. */
import { basename, extname } from "node:path";
import { VoxsceneError } from "../errors.ts";
import { MAX_LABEL_FILE_BYTES } from "../labels/lines.ts";
import type { LabelQuery } from "../labels/select.ts";
import { SIDECAR_SUFFIXES } from "../node/archive/output-names.ts";
import { findRecording } from "../node/archive/recording-location.ts";
import { findListingResult, readResultFile } from "../node/archive/stored-result.ts";
import { computeFileSha256 } from "../node/file-platform.ts";
import { readLimitedBytes } from "../node/files.ts";
import { type AnalysisResult, type Excerpt, labelledRanges, readLabels, selectLabelledExcerpt } from "../node/index.ts";
import { toPrintablePath } from "../node/paths.ts";

export function isResultPath(path: string): boolean {
  return extname(path).toLowerCase() === ".json";
}

/** Returns the spans with the query's label from the result at `path`, after verifying the audio file's hash. */
export async function readResultExcerpt(path: string, files: readonly string[], query: LabelQuery): Promise<Excerpt> {
  const { result } = await readResultFile(path);
  const audio = files[0] ?? (await findRecording(path, result));
  if (!audio) {
    const message = `The recording ${result.input.name} of ${path} has moved or changed. Pass its path after the name.`;
    throw new VoxsceneError("FILE_NOT_FOUND", message);
  }
  if (files.length > 1 || (files[0] && (await computeFileSha256(audio)) !== result.input.sha256)) {
    const message = `${files.at(-1)} is not the recording that ${path} was computed from. Pass only that recording.`;
    throw new VoxsceneError("INVALID_INPUT", message);
  }
  const ranges = labelledRanges(query.kind === "speaker" ? result.turns : result.backgrounds, query);
  return { audio, ranges, channel: query.channel ?? result.input.channel ?? undefined, track: result.input.track };
}

/** Only RTTM has a channel field, and it cannot distinguish channel 1 from the downmix. An export's result or name can. */
function findExportChannel(path: string, result: AnalysisResult | undefined): number | undefined {
  return result?.input.channel ?? (Number(/\.channel-(\d+)\./.exec(basename(path))?.[1]) || undefined);
}

/** Returns an excerpt of each of `files`. The query's `audioName`, if any, replaces the file's name. */
export async function readLabelExcerpts(path: string, files: readonly string[], query: LabelQuery): Promise<Excerpt[]> {
  const spans = readLabels(await readLimitedBytes(path, MAX_LABEL_FILE_BYTES, "a label file"), path);
  if (files.length > 1 && (query.audioName || new Set(spans.map(({ recording }) => recording)).size < 2)) {
    const message = `--labels applies to one recording, but paths contains ${files.length}. Enrol one at a time.`;
    throw new VoxsceneError("INVALID_OPTION", message);
  }
  const result = await findListingResult(path, SIDECAR_SUFFIXES);
  const channel = query.channel ?? findExportChannel(path, result);
  return files.map((audio) => {
    const audioName = query.audioName ?? toPrintablePath(basename(audio));
    return { audio, track: result?.input.track, ...selectLabelledExcerpt(spans, { ...query, audioName, channel }) };
  });
}
