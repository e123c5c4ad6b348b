/** Turns the analyses of single channels into one set of spans: removes bleed, and labels turns by channel. */
import { argmax, sumBy } from "../compute/lists.ts";
import { VoxsceneError } from "../errors.ts";
import { complementRanges, getDuration, intersectRanges, subtractRanges, type TimeRange } from "../result/ranges.ts";
import type { AnalysisSpans, Turn } from "../result/spans.ts";

/** A shorter part of a turn, next to bleed, is within the detector's error. */
const MIN_REMNANT_SECONDS = 0.3;
const MAX_BURST_SECONDS = 1;

export function createChannelConflictError(): VoxsceneError {
  return new VoxsceneError("INVALID_OPTION", "channelNames applies to all channels, so it excludes channel. Omit one.");
}

/**
 * Returns `bleed` without its brief parts in turns that are mostly the channel's own. A burst of noise from another
 * channel has the same correlation as bleed, and the speech under it must not be removed.
 */
export function excludeOwnSpeech(bleed: readonly TimeRange[], turns: readonly TimeRange[]): TimeRange[] {
  const briefParts = turns.flatMap((turn) => {
    const parts = intersectRanges([turn], bleed);
    const isOwn = sumBy(parts, getDuration) < getDuration(turn) / 2;
    return isOwn ? parts.filter((part) => getDuration(part) < MAX_BURST_SECONDS) : [];
  });
  return subtractRanges(bleed, briefParts);
}

/** Returns the parts of `turns` outside `bleed`, which is sorted and disjoint. */
export function subtractBleed<Range extends TimeRange>(turns: readonly Range[], bleed: readonly TimeRange[]): Range[] {
  const remainder = complementRanges(bleed);
  return turns.flatMap((turn) =>
    intersectRanges([turn], remainder)
      .filter((part) => getDuration(part) >= Math.min(MIN_REMNANT_SECONDS, getDuration(turn)))
      .map((part) => ({ ...turn, ...part })),
  );
}

/** Renumbers the labels of unknown speakers in order of first appearance, after some have lost all their turns. */
export function renumberSpeakers(turns: readonly Turn[]): Turn[] {
  const labels = new Map<string, string>();
  return turns.map((turn) =>
    turn.name === null ? { ...turn, label: labels.getOrInsert(turn.label, `voice-${labels.size + 1}`) } : turn,
  );
}

/** Returns the index of the channel whose turns have the lowest mean SNR; 0 if there are no turns. */
export function findNoisiestChannel(channels: readonly AnalysisSpans[]): number {
  const computeNoiseDb = ({ turns }: AnalysisSpans) =>
    turns.length > 0 ? -sumBy(turns, (turn) => turn.snrDb * getDuration(turn)) / sumBy(turns, getDuration) : -Infinity;
  return argmax(channels.map(computeNoiseDb));
}

/** A label has one name, so the turns keep theirs only if all of a channel's agree. */
export function labelByChannel(turns: readonly Turn[], channelName: string): Turn[] {
  const name = new Set(turns.map((turn) => turn.name)).size === 1 ? turns[0]!.name : null;
  return turns.map((turn) => ({ ...turn, name, label: channelName }));
}
