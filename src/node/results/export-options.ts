/** The export options that `analyze` and `export` have in common. */
import * as z from "zod";
import { VoxsceneError } from "../../errors.ts";
import { CANDIDATE_FORMATS, EXPORT_FORMATS } from "../../report/exports.ts";

export const exportOptions = z.strictObject({
  export: z.array(z.enum(EXPORT_FORMATS)).default([]).describe("also write these formats"),
  reportAudio: z.boolean().default(false).describe("embed the audio in the HTML report"),
  exportCandidates: z.boolean().default(false).describe("list each span's candidates in the HTML and CSV exports"),
});

/** @throws `INVALID_OPTION` for an option that none of the requested formats uses. */
export function checkExportOptions(settings: z.output<typeof exportOptions>): void {
  if (settings.reportAudio && !settings.export.includes("html")) {
    throw new VoxsceneError("INVALID_OPTION", "reportAudio requires the HTML export. Add --export html.");
  }
  if (settings.exportCandidates && !settings.export.some((format) => CANDIDATE_FORMATS.includes(format))) {
    const message = "exportCandidates requires the HTML or the CSV export. Add --export html or --export csv.";
    throw new VoxsceneError("INVALID_OPTION", message);
  }
}
