/** A seeded generator (a Weyl sequence through a 32-bit hash), the same on every platform. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed | 0, 0x2c1b3c6d);
  }

  /** In `[low, high)`. */
  uniform(low = 0, high = 1): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return low + ((high - low) * ((bits ^ (bits >>> 16)) >>> 0)) / 2 ** 32;
  }

  /** An integer in `[0, count)`. */
  index(count: number): number {
    return Math.floor(this.uniform(0, count));
  }

  /** A standard normal sample. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.uniform())) * Math.cos(this.uniform(0, 2 * Math.PI));
  }

  bernoulli(probability: number): boolean {
    return this.uniform() < probability;
  }

  choice<Item>(items: readonly Item[]): Item {
    return items[this.index(items.length)]!;
  }

  /** A random permutation of 0 to `count` − 1. */
  permutation(count: number): number[] {
    const order = Array.from({ length: count }, (_, index) => index);
    for (let last = count - 1; last > 0; last--) {
      const other = this.index(last + 1);
      [order[last], order[other]] = [order[other]!, order[last]!];
    }
    return order;
  }
}
