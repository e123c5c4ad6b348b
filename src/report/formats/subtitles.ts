/** The cues that SRT and WebVTT have in common. */

import { formatTimestamp } from "../../audio/tags/timestamp.ts";
import type { TimeRange } from "../../result/ranges.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { toMillisecondRange } from "../entries.ts";
import { listSpeakerPassages, type PassageLimits } from "../passages.ts";

/** Two lines of 42 characters, the usual maximum of a subtitle, less a short name. */
const SUBTITLE_LIMITS: PassageLimits = { preferredCharacters: 20, maxCharacters: 74, maxPauseSeconds: 1.5 };

/** `00:01:02.500 --> 00:01:04.000` */
export function formatCueTiming(range: TimeRange): string {
  return toMillisecondRange(range).map(formatTimestamp).join(" --> ");
}

/** Returns cues with the text `speaker: words`, in transcript order; without a transcript, each turn's speaker. */
export function listSpeechCues(result: AnalysisResult) {
  return listSpeakerPassages(result, SUBTITLE_LIMITS).map((passage) => ({
    ...passage,
    text: passage.text ? `${passage.speaker}: ${passage.text}` : passage.speaker,
  }));
}
