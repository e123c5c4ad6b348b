/** Overlapped speech. Turns of different labels may overlap; turns of one label are merged if they do. */
import { argmax } from "../compute/lists.ts";
import { compareStarts, getDuration, type TimeRange, uniteRanges } from "./ranges.ts";

type LabelledRange = TimeRange & { label: string };

/** Returns the sorted, disjoint ranges in which at least two labels have a turn. `turns` may be in any order. */
export function findOverlapRanges(turns: readonly LabelledRange[]): TimeRange[] {
  const labelRanges = [...Map.groupBy(turns, ({ label }) => label).values()].flatMap((group) => uniteRanges(group));
  const overlaps: TimeRange[] = [];
  let latestEndSeconds = 0;
  for (const { startSeconds, endSeconds } of labelRanges.sort(compareStarts)) {
    overlaps.push({ startSeconds, endSeconds: Math.min(endSeconds, latestEndSeconds) });
    latestEndSeconds = Math.max(latestEndSeconds, endSeconds);
  }
  return uniteRanges(overlaps.filter((range) => getDuration(range) > 0));
}

/** Turns of one label that overlap each other, directly or transitively, and the range that they cover. */
export interface TurnGroup<Turn> {
  range: TimeRange;
  members: Turn[];
  /** The member whose identity and scores represent the group. */
  longest: Turn;
}

/** Partitions `turns` into groups, sorted by start. Turns that only touch are in different groups. */
export function groupSelfOverlaps<Turn extends LabelledRange>(turns: readonly Turn[]): TurnGroup<Turn>[] {
  const groups: Omit<TurnGroup<Turn>, "longest">[] = [];
  const lastGroups = new Map<string, (typeof groups)[number]>();
  for (const turn of turns.toSorted(compareStarts)) {
    const { startSeconds, endSeconds, label } = turn;
    const last = lastGroups.get(label);
    if (last && startSeconds < last.range.endSeconds) {
      last.range.endSeconds = Math.max(last.range.endSeconds, endSeconds);
      last.members.push(turn);
    } else {
      groups.push({ range: { startSeconds, endSeconds }, members: [turn] });
      lastGroups.set(label, groups.at(-1)!);
    }
  }
  return groups.map((group) => ({ ...group, longest: group.members[argmax(group.members.map(getDuration))]! }));
}
