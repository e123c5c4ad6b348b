/** Summary text common to the terminal, the report and the page. */
import type { EngineName } from "../library/source.ts";
import { findOverlapRanges } from "../result/overlap.ts";
import { computeCoveredSeconds } from "../result/ranges.ts";
import type { AnalysisResult } from "../result/result.ts";
import { getBackgroundEntries, groupByLabel } from "./entries.ts";
import { formatCount, formatTime } from "./formatting.ts";

/** `describeInputFaults` lists the times of this many damaged ranges. */
const MAX_LISTED_RANGES = 3;

export const IDENTITY_CAVEAT = "A name is a lead, not proof of identity.";

export const SCORE_DESCRIPTIONS: Record<EngineName, { title: string; meaning: string }> = {
  default: {
    title: "Confidence",
    meaning:
      "Confidence is the estimated probability that the name is correct; the remainder belongs to other sources.",
  },
  paper: {
    title: "Share",
    meaning:
      "The paper engine always assigns a name; its scores are fractions of the library's total score, not probabilities.",
  },
};

/** `1:20 · 3 voices · 12 turns · 2 places` */
export function formatSummary(result: AnalysisResult): string {
  const { range } = result.input;
  return [
    formatTime(result.input.durationSeconds),
    ...(range ? [`analysed ${formatTime(range.startSeconds)} – ${formatTime(range.endSeconds)}`] : []),
    formatCount(result.speakers.length, "voice"),
    formatCount(result.turns.length, "turn"),
    formatCount(groupByLabel(getBackgroundEntries(result)).length, "place"),
    ...(result.input.track ? [`track ${result.input.track} of ${result.input.trackCount}`] : []),
    ...(result.input.channel ? [`channel ${result.input.channel}`] : []),
  ].join(" · ");
}

/** `Speech 0:41.0 · overlapped 0:03.5 · music 0:12.0`, in wall time. Overlap and music are omitted if absent. */
export function formatTotals({ turns, music }: AnalysisResult): string {
  const optionalTotals = Object.entries({ overlapped: findOverlapRanges(turns), music })
    .filter(([, ranges]) => ranges.length > 0)
    .map(([title, ranges]) => `${title} ${formatTime(computeCoveredSeconds(ranges))}`);
  return [`Speech ${formatTime(computeCoveredSeconds(turns))}`, ...optionalTotals].join(" · ");
}

/** Returns a sentence about `subject` for truncation, and one for damage, if the input has them. */
export function describeInputFaults({ truncated, damaged }: AnalysisResult["input"], subject = "The file"): string[] {
  const ranges = damaged
    .slice(0, MAX_LISTED_RANGES)
    .map(({ startSeconds, endSeconds }) => `${formatTime(startSeconds)} – ${formatTime(endSeconds)}`);
  const omittedCount = damaged.length - ranges.length;
  const times = ranges.join(", ") + (omittedCount > 0 ? ` and ${formatCount(omittedCount, "more range")}` : "");
  return [
    ...(truncated ? [`${subject} is truncated; the decodable part was analysed.`] : []),
    ...(damaged.length > 0 ? [`${subject} is damaged at ${times}; the missing audio was analysed as silence.`] : []),
  ];
}
