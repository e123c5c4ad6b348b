/** Normalises an engine's spans to the guarantees of the result format. */
import { groupSelfOverlaps } from "./overlap.ts";
import { type TimeRange, uniteRanges } from "./ranges.ts";
import type { AnalysisSpans, LiveEvent, Span, Turn } from "./spans.ts";

const MAX_SNR_DB = 99;

function roundTo(value: number, decimals: number): number {
  return Number(value.toFixed(decimals)) + 0;
}

function normalizeIdentity({ name, label, candidates }: Omit<Span, "endSeconds">, enrolledNames: ReadonlySet<string>) {
  let uniqueLabel = label;
  // A source may be enrolled as "voice-1"; an unknown source's label must not collide with it.
  while (name === null && enrolledNames.has(uniqueLabel)) uniqueLabel = `unknown-${uniqueLabel}`;
  return {
    name,
    label: uniqueLabel,
    candidates: candidates.map((candidate) => ({ ...candidate, score: roundTo(candidate.score, 4) })),
  };
}

function normalizeRange(range: TimeRange, durationSeconds: number): TimeRange {
  const normalizeTime = (seconds: number) => Math.min(Math.max(0, roundTo(seconds, 3)), durationSeconds);
  return { startSeconds: normalizeTime(range.startSeconds), endSeconds: normalizeTime(range.endSeconds) };
}

function normalizeSpan(span: Span, enrolledNames: ReadonlySet<string>, durationSeconds: number): Span {
  return { ...normalizeRange(span, durationSeconds), ...normalizeIdentity(span, enrolledNames) };
}

function normalizeTurn(turn: Turn, enrolledNames: ReadonlySet<string>, durationSeconds: number): Turn {
  const { candidates, ...span } = normalizeSpan(turn, enrolledNames, durationSeconds);
  return { ...span, snrDb: roundTo(Math.min(Math.max(turn.snrDb, -MAX_SNR_DB), MAX_SNR_DB), 2), candidates };
}

/**
 * Rounds times to milliseconds, clamps them to the recording, extends the last background to its end, sorts the turns,
 * merges overlapping turns of one label, and unites the music ranges.
 */
export function normalizeSpans(
  spans: AnalysisSpans,
  enrolledNames: ReadonlySet<string>,
  durationSeconds: number,
): AnalysisSpans {
  const hasDuration = (span: TimeRange) => span.endSeconds > span.startSeconds;
  const backgrounds = spans.backgrounds.map((span) => normalizeSpan(span, enrolledNames, durationSeconds));
  if (backgrounds.length > 0) backgrounds.at(-1)!.endSeconds = durationSeconds;
  const turns = spans.turns.map((turn) => normalizeTurn(turn, enrolledNames, durationSeconds)).filter(hasDuration);
  return {
    backgrounds: backgrounds.filter(hasDuration),
    turns: groupSelfOverlaps(turns).map(({ longest, range }) => ({ ...longest, ...range })),
    music: uniteRanges(spans.music.map((range) => normalizeRange(range, durationSeconds)).filter(hasDuration)),
  };
}

export function normalizeEvent(event: LiveEvent, enrolledNames: ReadonlySet<string>): LiveEvent {
  if (event.type === "turn") return { type: "turn", ...normalizeTurn(event, enrolledNames, Number.POSITIVE_INFINITY) };
  return {
    type: "background",
    startSeconds: roundTo(event.startSeconds, 3),
    ...normalizeIdentity(event, enrolledNames),
  };
}
