/** SubRip subtitles of the transcript, each with its speaker. */
import type { AnalysisResult } from "../../result/result.ts";
import { formatCueTiming, listSpeechCues } from "./subtitles.ts";

/** SRT has no escapes. An invisible word joiner keeps a player from parsing a tag, an ASS override or a timing line. */
function escapeCueText(text: string): string {
  return text.replace(/[<{\\]|--(?=>)/g, "$&\u2060");
}

export function toSrt(result: AnalysisResult): string {
  return listSpeechCues(result)
    .map((cue, index) => `${index + 1}\n${formatCueTiming(cue).replaceAll(".", ",")}\n${escapeCueText(cue.text)}\n\n`)
    .join("");
}
