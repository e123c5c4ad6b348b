/** Joins links with the recordings that they were made from. */
import { MAX_LOG10_RATIO, MIN_LOG10_RATIO } from "../../api/comparison/compare.ts";
import type { Appearance, EmbeddedRecording, LinkGroup } from "../../api/comparison/link.ts";
import type { TimeRange } from "../../result/ranges.ts";
import { formatTime } from "../formatting.ts";

export interface ListedRecording extends EmbeddedRecording {
  channel: number | null;
  durationSeconds: number;
  /** The path of its report relative to the page, with `/` separators. */
  report: string | undefined;
}

export interface AppearanceRow extends Appearance {
  recording: ListedRecording;
  ranges: readonly TimeRange[];
}

export interface GroupRows extends Omit<LinkGroup, "appearances"> {
  rows: AppearanceRow[];
}

export function joinRecordings(
  groups: readonly LinkGroup[],
  kind: "speaker" | "noise",
  recordings: readonly ListedRecording[],
): GroupRows[] {
  const recordingsByKey = new Map(recordings.map((recording) => [recording.result ?? recording.file, recording]));
  return groups.map(({ label, name, appearances }) => ({
    label,
    name,
    rows: appearances.map((appearance) => {
      const recording = recordingsByKey.get(appearance.result ?? appearance.file)!;
      const source = recording.labels.find((it) => it.label === appearance.label && it.embedding.kind === kind)!;
      return { ...appearance, recording, ranges: source.ranges };
    }),
  }));
}

/** `0:02–0:05, 1:10–1:31 and 4 more`, rounded outwards. */
export function formatRanges(ranges: readonly TimeRange[], maxCount: number): string {
  const formatRange = ({ startSeconds, endSeconds }: TimeRange) =>
    `${formatTime(Math.floor(startSeconds), 0)}–${formatTime(Math.ceil(endSeconds), 0)}`;
  const rest = ranges.length > maxCount ? ` and ${ranges.length - maxCount} more` : "";
  return ranges.slice(0, maxCount).map(formatRange).join(", ") + rest;
}

/** The likelihood ratio itself: `250`, `≥ 1,000` at the cap, or `1/4`. */
export function formatLikelihoodRatio(log10Ratio: number): string {
  const magnitude = Number((10 ** Math.abs(log10Ratio)).toPrecision(2)).toLocaleString("en");
  if (log10Ratio < 0) return `${log10Ratio <= MIN_LOG10_RATIO ? "≤ " : ""}1/${magnitude}`;
  return `${log10Ratio >= MAX_LOG10_RATIO ? "≥ " : ""}${magnitude}`;
}
