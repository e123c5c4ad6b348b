/** Per-speaker totals. They are always derived from the turns, and never trusted from storage. */
import * as z from "zod";
import { computeCoveredSeconds } from "./ranges.ts";
import { type Span, spanSchema } from "./spans.ts";

export const speakerSchema = spanSchema.pick({ label: true, name: true }).extend({
  /** The time covered by this label's turns. Overlapped speech counts for each of its speakers. */
  talkSeconds: z.number().min(0),
  turnCount: z.int(),
});

/** The talk time and turn count of one label. */
export type SpeakerSummary = z.output<typeof speakerSchema>;

/** Returns one summary per label, in order of first appearance. */
export function summarizeSpeakers(turns: readonly Span[]): SpeakerSummary[] {
  return [...Map.groupBy(turns, ({ label }) => label)].map(([label, labelTurns]) => ({
    label,
    name: labelTurns[0]!.name,
    talkSeconds: computeCoveredSeconds(labelTurns),
    turnCount: labelTurns.length,
  }));
}
