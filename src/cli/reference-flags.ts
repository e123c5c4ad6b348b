/** The flags with which `compare` and `find` choose a speaker or a background in a reference recording. */
import * as z from "zod";
import { analysisOptions } from "../engines/options.ts";

export const referenceOptions = z.strictObject({
  range: analysisOptions.shape.range.describe(
    "use only this time range of the reference, such as 12.5-40 or 1:05-1:30",
  ),
  label: z.string().optional().describe("use this label of the reference, such as voice-2, instead of its longest"),
});

export type ReferenceFlags = z.input<typeof referenceOptions>;
