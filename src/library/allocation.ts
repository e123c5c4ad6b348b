/** Divides a budget of samples among items, max-min fairly. */
import { sumBy } from "../compute/lists.ts";

/** Returns the greatest length to which `lengths` can be limited within `budget`; infinite if they fit whole. */
export function computeMaxLength(lengths: readonly number[], budget: number): number {
  let remaining = budget;
  for (const [index, length] of lengths.toSorted((first, second) => first - second).entries()) {
    const maxLength = Math.floor(remaining / (lengths.length - index));
    if (length > maxLength) return maxLength;
    remaining -= length;
  }
  return Number.POSITIVE_INFINITY;
}

/**
 * Returns the length allocated to each selected item. If all items together would each get less than about `minLength`,
 * `select` chooses the fewest that fill `budget` at that length.
 */
export function allocateLengths<Item>(
  items: readonly Item[],
  getLength: (item: Item) => number,
  { budget, minLength }: { budget: number; minLength: number },
  select: (items: readonly Item[], count: number) => readonly Item[],
): Map<Item, number> {
  let selected: readonly Item[] = [];
  for (let count = 1; count <= items.length; count++) {
    selected = select(items, count);
    if (sumBy(selected, (item) => Math.min(getLength(item), minLength)) >= budget) break;
  }
  const maxLength = computeMaxLength(selected.map(getLength), budget);
  return new Map(selected.map((item) => [item, Math.min(getLength(item), maxLength)]));
}
