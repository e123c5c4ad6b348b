/** An Audacity label track with every background, turn and music span. */
import type { AnalysisResult } from "../../result/result.ts";
import { getCaptions } from "../captions.ts";
import { toMillisecondRange } from "../entries.ts";
import { formatSeconds } from "../formatting.ts";

export function toAudacity(result: AnalysisResult): string {
  return getCaptions(result)
    .map((caption) => `${toMillisecondRange(caption).map(formatSeconds).join("\t")}\t${caption.text}\n`)
    .join("");
}
