/** Spans as one line of text each, for the formats with a single text field: Audacity, TextGrid and WebVTT. */
import { appendAnnotations } from "../labels/annotations.ts";
import { compareStarts, type TimeRange } from "../result/ranges.ts";
import type { AnalysisResult } from "../result/result.ts";
import { type Entry, getEntries, isCorrected, MUSIC_LABEL } from "./entries.ts";
import { toSingleLine } from "./formatting.ts";

export interface Caption extends TimeRange {
  /** The label, with its annotations. */
  text: string;
}

export function toCaption(entry: Entry): Caption {
  const { startSeconds, endSeconds, kind } = entry;
  const annotations = {
    background: kind === "background",
    corrected: isCorrected(entry),
    text: toSingleLine(entry.text ?? ""),
  };
  return { startSeconds, endSeconds, text: appendAnnotations(toSingleLine(entry.label), annotations) };
}

/** Music has the background annotation, by which readers distinguish other spans from turns. */
export function getMusicCaptions(result: AnalysisResult): Caption[] {
  const text = appendAnnotations(MUSIC_LABEL, { background: true, corrected: false });
  return result.music.map((range) => ({ ...range, text }));
}

/** Backgrounds, turns and music, sorted by start. */
export function getCaptions(result: AnalysisResult): Caption[] {
  return [...getEntries(result).map(toCaption), ...getMusicCaptions(result)].sort(compareStarts);
}
