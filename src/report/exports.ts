/** Every export format, declared once for the API, the CLI and the page. */
import { VoxsceneError } from "../errors.ts";
import { type AnalysisResult, completeResult } from "../result/result.ts";
import { toAudacity } from "./formats/audacity.ts";
import { toRttm } from "./formats/rttm.ts";
import { toSrt } from "./formats/srt.ts";
import { toTable } from "./formats/table.ts";
import { toText } from "./formats/text.ts";
import { toTextGrid } from "./formats/textgrid.ts";
import { toWebVtt } from "./formats/webvtt.ts";
import { type ReportOptions, toHtmlReport } from "./html/report.ts";

/** `suffix` is appended to the recording's stem to form the file name. */
export const EXPORTS = {
  html: { title: "Report", suffix: ".html", write: toHtmlReport },
  csv: { title: "Spreadsheet", suffix: ".csv", write: toTable },
  rttm: { title: "RTTM", suffix: ".rttm", write: toRttm },
  audacity: { title: "Audacity labels", suffix: ".labels.txt", write: toAudacity },
  textgrid: { title: "Praat TextGrid", suffix: ".TextGrid", write: toTextGrid },
  vtt: { title: "WebVTT", suffix: ".vtt", write: toWebVtt },
  srt: { title: "SubRip subtitles", suffix: ".srt", write: toSrt },
  // After `audacity`, whose suffix ends in this one.
  txt: { title: "Transcript", suffix: ".txt", write: toText },
} as const;

/** A format that `exportResult` writes. */
export type ExportFormat = keyof typeof EXPORTS;

export const EXPORT_FORMATS = Object.keys(EXPORTS) as ExportFormat[];
/** The formats that list candidates on request. */
export const CANDIDATE_FORMATS: readonly ExportFormat[] = ["html", "csv"];

/**
 * Returns `result` as the text of a file in `format`, to be saved as UTF-8. Corrected spans are marked.
 * @param options Used only by `"html"` and `"csv"`.
 * @throws VoxsceneError `INVALID_OPTION` for an unknown format; `LIMIT_EXCEEDED` for more than 100 MiB of audio.
 */
export function exportResult(result: AnalysisResult, format: ExportFormat, options: ReportOptions = {}): string {
  if (!EXPORT_FORMATS.includes(format)) {
    const rule = `it must be one of ${EXPORT_FORMATS.join(", ")}`;
    throw new VoxsceneError("INVALID_OPTION", `format is ${JSON.stringify(format)}; ${rule}.`);
  }
  // The caller may have edited `turns`, or read an older result with `JSON.parse`.
  return EXPORTS[format].write(completeResult(result), options);
}
