/**
 * WebVTT: one cue per background and music span, and one with a voice tag per turn or, with a transcript, per subtitle.
 * Cues may overlap.
 */
import { compareStarts } from "../../result/ranges.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { type Caption, getMusicCaptions, toCaption } from "../captions.ts";
import { getBackgroundEntries } from "../entries.ts";
import { toSingleLine } from "../formatting.ts";
import { formatCueTiming, listSpeechCues } from "./subtitles.ts";

function escapeCueText(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function toWebVtt(result: AnalysisResult): string {
  const cues: (Caption & { label?: string | null })[] = [
    ...getBackgroundEntries(result).map(toCaption),
    ...listSpeechCues(result),
    ...getMusicCaptions(result),
  ];
  const blocks = cues.sort(compareStarts).map((cue) => {
    const text = escapeCueText(cue.text);
    const payload = cue.label ? `<v ${escapeCueText(toSingleLine(cue.label))}>${text}</v>` : text;
    return `\n${formatCueTiming(cue)}\n${payload}\n`;
  });
  return `WEBVTT\n${blocks.join("")}`;
}
