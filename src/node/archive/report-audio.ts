/** Reads the audio that an HTML report embeds. */
import { basename } from "node:path";
import { MAX_REPORT_AUDIO_BYTES, selectReportAudio } from "../../report/html/report.ts";
import { tryStat } from "../directories.ts";
import { readBytes } from "../files.ts";
import { toPrintablePath } from "../paths.ts";

/** `size` is in bytes. */
export interface ReportAudioFile {
  path: string;
  size: number;
  read(): Promise<Uint8Array>;
}

/** @param contentPath Where the content of `path` is, if that is a pipe. */
export async function describeAudioFile(path: string, contentPath = path): Promise<ReportAudioFile> {
  return { path, size: (await tryStat(contentPath))?.size ?? 0, read: () => readBytes(contentPath) };
}

/** Returns `original`, and those of `separated` that fit beside it. `onWarning` receives a message for each other one. */
export function readReportAudio(
  original: ReportAudioFile,
  separated: readonly ReportAudioFile[],
  onWarning: (message: string) => void,
) {
  const files = selectReportAudio(original, separated);
  for (const { path } of separated.slice(files.length - 1))
    onWarning(`The report omits ${path}, with which its audio would exceed ${MAX_REPORT_AUDIO_BYTES / 2 ** 20} MiB.`);
  return Promise.all(
    files.map(async (file) => ({ name: toPrintablePath(basename(file.path)), bytes: await file.read() })),
  );
}
