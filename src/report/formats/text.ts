/** A readable transcript: a header, then paragraphs that each start with a time and a speaker. */
import type { AnalysisResult } from "../../result/result.ts";
import { formatTime, toSingleLine } from "../formatting.ts";
import { listSpeakerPassages, PARAGRAPH_LIMITS, UNCERTAINTY_NOTE } from "../passages.ts";
import { describeInputFaults, formatSummary, IDENTITY_CAVEAT } from "../summary.ts";

export function toText(result: AnalysisResult): string {
  const passages = listSpeakerPassages(result, PARAGRAPH_LIMITS);
  const header = [
    toSingleLine(result.input.name ?? "Recording"),
    formatSummary(result),
    IDENTITY_CAVEAT,
    ...describeInputFaults(result.input),
    ...(passages.some(({ isUncertain }) => isUncertain) ? [UNCERTAINTY_NOTE] : []),
  ];
  const paragraphs = passages.map(
    ({ startSeconds, speaker, text }) => `[${formatTime(startSeconds)}] ${speaker}${text && `: ${text}`}`,
  );
  return `${[header.join("\n"), ...paragraphs].join("\n\n")}\n`;
}
