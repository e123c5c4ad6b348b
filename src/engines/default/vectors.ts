/** Embeddings and other short vectors, as plain arrays. These need no kernels, so synchronous API calls use them. */

export function computeDot(first: Float32Array, second: Float32Array): number {
  let total = 0;
  for (let index = 0, { length } = first; index < length; index++) total += first[index]! * second[index]!;
  return total;
}

/** Adds `weight` times `vector` to `total`, in place. */
export function addScaled(total: Float32Array, vector: Float32Array, weight: number): Float32Array {
  for (let index = 0, { length } = total; index < length; index++) total[index]! += weight * vector[index]!;
  return total;
}

/** The sum of the embeddings of `items`, of which there must be one at least, each times its weight. */
export function sumEmbeddings<Item extends { embedding: Float32Array }>(
  items: readonly Item[],
  getWeight: (item: Item) => number,
): Float32Array {
  const total = new Float32Array(items[0]!.embedding.length);
  for (const item of items) addScaled(total, item.embedding, getWeight(item));
  return total;
}

/** Zeros stay zeros. */
export function toUnitVector(vector: Float32Array): Float32Array {
  return addScaled(new Float32Array(vector.length), vector, 1 / (Math.sqrt(computeDot(vector, vector)) || 1));
}
