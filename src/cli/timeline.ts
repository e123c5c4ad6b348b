/** Formats a result for a terminal: lanes for the speakers, noise classes, music and damage, then every span in time order. */
import {
  type Entry,
  getBackgroundEntries,
  getConfidence,
  getEntries,
  groupByLabel,
  MUSIC_LABEL,
} from "../report/entries.ts";
import { formatCount, formatDecibels, formatPercent, formatScore, formatTime } from "../report/formatting.ts";
import { computeSpeakerRows } from "../report/speaker-rows.ts";
import { formatSummary, formatTotals } from "../report/summary.ts";
import { findOverlapRanges } from "../result/overlap.ts";
import {
  compareStarts,
  computeCoveredSeconds,
  computeSharedSeconds,
  getDuration,
  type TimeRange,
} from "../result/ranges.ts";
import { type AnalysisResult, getAnalyzedRange } from "../result/result.ts";
import { alignColumns } from "./terminal.ts";

const LANE_CELLS = 44;

function formatLane(ranges: readonly TimeRange[], symbol: string, bounds: TimeRange): string {
  const cells = Array<string>(LANE_CELLS).fill("·");
  const toCellIndex = (seconds: number) =>
    Math.round(((seconds - bounds.startSeconds) / getDuration(bounds)) * LANE_CELLS);
  for (const { startSeconds, endSeconds } of ranges) {
    const start = Math.min(toCellIndex(startSeconds), LANE_CELLS - 1);
    cells.fill(symbol, start, Math.max(start + 1, toCellIndex(endSeconds)));
  }
  return cells.join("");
}

/** Each lane ends with its time and, for a speaker, the fraction of the speech and the turn count. */
function formatLanes(result: AnalysisResult): string[] {
  const createRow = (label: string, ranges: readonly TimeRange[], symbol: string, figures = ["", ""]) => [
    label,
    formatLane(ranges, symbol, getAnalyzedRange(result.input)),
    formatTime(computeCoveredSeconds(ranges)),
    ...figures,
  ];
  const rows = [
    ...computeSpeakerRows(result).map(({ label, turns, speechFraction, turnCount }) =>
      createRow(label, turns, "█", [formatPercent(speechFraction), formatCount(turnCount, "turn")]),
    ),
    ...groupByLabel(getBackgroundEntries(result)).map(({ label, entries }) => createRow(label, entries, "▒")),
    ...(result.music.length > 0 ? [createRow(MUSIC_LABEL, result.music, "░")] : []),
    ...(result.input.damaged.length > 0 ? [createRow("damage", result.input.damaged, "×")] : []),
  ];
  return alignColumns(rows, [2, 3]);
}

function formatConfidence(entry: Entry): string {
  const confidence = getConfidence(entry);
  if (confidence !== null) return formatScore(confidence);
  const [best] = entry.candidates;
  return best && best.score >= 0.1 ? `unknown (${best.name}? ${formatScore(best.score)})` : "unknown";
}

function formatSpans(result: AnalysisResult): string[] {
  const overlapRanges = findOverlapRanges(result.turns);
  const formatCells = (entry: Entry) => {
    const isTurn = entry.kind === "turn";
    const overlapSeconds = isTurn ? computeSharedSeconds([entry], overlapRanges) : 0;
    return [
      isTurn ? "voice" : "place",
      entry.label,
      formatConfidence(entry),
      entry.snrDb === undefined ? "" : `SNR ${formatDecibels(entry.snrDb)}`,
      overlapSeconds > 0 ? `overlapped ${formatTime(overlapSeconds)}` : "",
      entry.text ?? "",
    ];
  };
  const rows = [
    ...getEntries(result).map((entry) => ({ ...entry, cells: formatCells(entry) })),
    ...result.music.map((range) => ({ ...range, cells: ["music", "", "", "", "", ""] })),
    ...result.input.damaged.map((range) => ({ ...range, cells: ["damage", "", "", "", "", ""] })),
  ]
    .sort(compareStarts)
    .map(({ startSeconds, endSeconds, cells }) => [
      `${formatTime(startSeconds)} – ${formatTime(endSeconds)}`,
      ...cells,
    ]);
  return alignColumns(rows, [0]);
}

export function formatHeadline(title: string, result: AnalysisResult): string {
  return `${title}  ${formatSummary(result)}`;
}

export function formatTimeline(title: string, result: AnalysisResult): string[] {
  const body = ["", ...formatLanes(result), "", formatTotals(result), "", ...formatSpans(result), ""];
  return [formatHeadline(title, result), ...body.map((line) => line && `  ${line}`)];
}
