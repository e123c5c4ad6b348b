import { Random } from "../../src/compute/random.ts";

export function createWhiteNoise(count, seed = 1, level = 1) {
  const random = new Random(seed);
  return Float32Array.from({ length: count }, () => level * random.uniform(-1, 1));
}

export function splitBlocks(samples, size) {
  return Array.from({ length: Math.ceil(samples.length / size) }, (_, index) =>
    samples.subarray(index * size, (index + 1) * size),
  );
}

export function computeMaxDifference(first, second) {
  if (first.length !== second.length) return Number.POSITIVE_INFINITY;
  return first.reduce((max, value, index) => Math.max(max, Math.abs(value - second[index])), 0);
}
