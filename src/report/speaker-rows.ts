/** The per-speaker figures that the terminal and the report display. */
import { findOverlapRanges } from "../result/overlap.ts";
import { computeCoveredSeconds, computeSharedSeconds } from "../result/ranges.ts";
import type { AnalysisResult } from "../result/result.ts";
import type { SpeakerSummary } from "../result/speakers.ts";

export interface SpeakerRow extends SpeakerSummary {
  turns: AnalysisResult["turns"];
  /** `talkSeconds` over the wall time of all speech. With overlap, the rows sum to more than 1. */
  speechFraction: number;
  /** The part of `talkSeconds` in which another speaker also has a turn. */
  overlapSeconds: number;
}

export function computeSpeakerRows(result: AnalysisResult): SpeakerRow[] {
  const speechSeconds = computeCoveredSeconds(result.turns) || 1;
  const overlapRanges = findOverlapRanges(result.turns);
  const turnsByLabel = Map.groupBy(result.turns, ({ label }) => label);
  return result.speakers.map((speaker) => {
    const turns = turnsByLabel.get(speaker.label)!;
    return {
      ...speaker,
      turns,
      speechFraction: speaker.talkSeconds / speechSeconds,
      overlapSeconds: computeSharedSeconds(turns, overlapRanges),
    };
  });
}
