/** Reductions and sampling of arrays. */

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function sumBy<Item>(items: readonly Item[], getValue: (item: Item) => number): number {
  return items.reduce((total, item) => total + getValue(item), 0);
}

/** Returns the index of the maximum; the lowest index on a tie. */
export function argmax(scores: ArrayLike<number>): number {
  let maxIndex = 0;
  for (let index = 1; index < scores.length; index++) if (scores[index]! > scores[maxIndex]!) maxIndex = index;
  return maxIndex;
}

/** Returns at most `maxCount` evenly spaced items, in order. */
export function sampleEvenly<Item>(items: readonly Item[], maxCount: number): Item[] {
  const count = Math.min(maxCount, items.length);
  return Array.from({ length: count }, (_, index) => items[Math.floor((index * items.length) / count)]!);
}
