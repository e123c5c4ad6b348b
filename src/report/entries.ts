/** A uniform view of a result's spans, for the exports, the report and the page. */
import { compareStarts, computeCoveredSeconds, type TimeRange } from "../result/ranges.ts";
import type { AnalysisResult, Correctable } from "../result/result.ts";
import type { Span } from "../result/spans.ts";

/** The label of music spans. The parentheses distinguish it from a source enrolled as "music". */
export const MUSIC_LABEL = "(music)";

/** A turn or a background. */
export interface Entry extends Span, Correctable {
  kind: "turn" | "background";
  /** Its index in the result's `turns` or `backgrounds`. */
  index: number;
  snrDb?: number;
  text?: string | undefined;
}

/** The entries that have one label, and the time that they cover. */
export interface LabelGroup {
  label: string;
  name: string | null;
  entries: Entry[];
  seconds: number;
}

export function getTurnEntries(result: AnalysisResult): Entry[] {
  return result.turns.map((turn, index) => ({ ...turn, kind: "turn", index }));
}

export function getBackgroundEntries(result: AnalysisResult): Entry[] {
  return result.backgrounds.map((background, index) => ({ ...background, kind: "background", index }));
}

/** Backgrounds and turns together, in order of their start. */
export function getEntries(result: AnalysisResult): Entry[] {
  return [...getBackgroundEntries(result), ...getTurnEntries(result)].sort(compareStarts);
}

/** In order of first appearance. */
export function groupByLabel(entries: readonly Entry[]): LabelGroup[] {
  return [...Map.groupBy(entries, ({ label }) => label)].map(([label, labelEntries]) => ({
    label,
    name: labelEntries[0]!.name,
    entries: labelEntries,
    seconds: computeCoveredSeconds(labelEntries),
  }));
}

export function isCorrected(span: Correctable): boolean {
  return (span.corrected?.length ?? 0) > 0;
}

/** Returns the engine's score for the entry's name; `null` if it has no name, or a user corrected it. */
export function getConfidence(entry: Span & Correctable): number | null {
  if (entry.corrected?.includes("name")) return null;
  return entry.candidates.find((candidate) => candidate.name === entry.name)?.score ?? null;
}

/** Returns start and end in integer milliseconds, at least 1 apart, since no format accepts a zero-length span. */
export function toMillisecondRange(span: TimeRange): [start: number, end: number] {
  const start = Math.round(span.startSeconds * 1000);
  return [start, Math.max(start + 1, Math.round(span.endSeconds * 1000))];
}

/** The recording's file name without its extension. */
export function getInputStem(result: Pick<AnalysisResult, "input">): string {
  return result.input.name?.replace(/(?<=.)\.[^.]*$/, "") || "recording";
}
