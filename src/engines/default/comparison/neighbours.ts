/** Exhaustive k-nearest-neighbour search by inner product, in blocks: quadratic time and linear memory. */
import { concatenate } from "../../../compute/concatenate.ts";
import { Arena, type Matrix } from "../../../compute/matrix.ts";
import { QuantizedProjection, quantize } from "../../../compute/product.ts";

const BLOCK_SIZE = 512;

/** For each vector, the `size` best neighbours so far, best first. */
class NeighbourTable {
  /** `[vector]`: the similarity that a neighbour must exceed. */
  readonly minSimilarities: Float32Array;
  readonly #size: number;
  /** `[vector][rank]` */
  readonly #similarities: Float32Array;
  readonly #indices: Int32Array;

  constructor(vectorCount: number, size: number) {
    this.#size = size;
    this.minSimilarities = new Float32Array(vectorCount).fill(Number.NEGATIVE_INFINITY);
    this.#similarities = new Float32Array(vectorCount * size).fill(Number.NEGATIVE_INFINITY);
    this.#indices = new Int32Array(vectorCount * size).fill(-1);
  }

  insert(vector: number, neighbour: number, similarity: number): void {
    const [start, last] = [vector * this.#size, (vector + 1) * this.#size - 1];
    let offset = last;
    for (; offset > start && this.#similarities[offset - 1]! < similarity; offset--) {
      this.#similarities[offset] = this.#similarities[offset - 1]!;
      this.#indices[offset] = this.#indices[offset - 1]!;
    }
    this.#similarities[offset] = similarity;
    this.#indices[offset] = neighbour;
    this.minSimilarities[vector] = this.#similarities[last]!;
  }

  /** Each pair once. */
  listPairs(queryCount: number): [number, number][] {
    const getNeighbours = (vector: number) => this.#indices.subarray(vector * this.#size, (vector + 1) * this.#size);
    const pairs: [number, number][] = [];
    for (let vector = 0; vector < queryCount; vector++) {
      for (const other of getNeighbours(vector))
        if (other > vector || (other >= 0 && !getNeighbours(other).includes(vector))) pairs.push([vector, other]);
    }
    return pairs;
  }
}

function insertBlock(table: NeighbourTable, block: Matrix, firstRow: number, firstColumn: number): void {
  const { data, rows, columns, stride } = block;
  const { minSimilarities } = table;
  for (let row = firstRow; row < firstRow + rows; row++) {
    const offset = (row - firstRow) * stride - firstColumn;
    for (let column = firstColumn; column < Math.min(row, firstColumn + columns); column++) {
      const similarity = data[offset + column]!;
      if (similarity > minSimilarities[row]!) table.insert(row, column, similarity);
      if (similarity > minSimilarities[column]!) table.insert(column, row, similarity);
    }
  }
}

/**
 * Returns the index pairs of each of the first `queryCount` vectors with its `neighbourCount` nearest among all.
 * `onBlock` is awaited after each block, with the progress from 0 to 1. The kernels must be loaded.
 */
export async function findNeighbourPairs(
  vectors: readonly Float32Array[],
  { queryCount, neighbourCount }: { queryCount: number; neighbourCount: number },
  onBlock: (progress: number) => Promise<void>,
): Promise<[number, number][]> {
  const table = new NeighbourTable(vectors.length, neighbourCount);
  const toMatrix = (arena: Arena, start: number) =>
    arena.matrixFrom(concatenate(vectors.slice(start, start + BLOCK_SIZE)), vectors[0]!.length);
  using arena = new Arena();
  const blocks = Array.from({ length: Math.ceil(vectors.length / BLOCK_SIZE) }, (_, index) => {
    using scratch = new Arena();
    return quantize(arena, toMatrix(scratch, index * BLOCK_SIZE));
  });
  // The similarity is symmetric, so only the lower triangle is computed.
  for (let firstColumn = 0; firstColumn < queryCount; firstColumn += BLOCK_SIZE) {
    using scratch = new Arena();
    const projection = new QuantizedProjection(scratch, toMatrix(scratch, firstColumn));
    const buffer = scratch.allocateMatrix(BLOCK_SIZE, projection.count);
    for (let index = firstColumn / BLOCK_SIZE; index < blocks.length; index++) {
      const similarities = buffer.slice(0, blocks[index]!.rows);
      projection.apply(blocks[index]!, similarities);
      insertBlock(table, similarities, index * BLOCK_SIZE, firstColumn);
    }
    await onBlock(1 - Math.max(0, 1 - (firstColumn + BLOCK_SIZE) / queryCount) ** 2);
  }
  return table.listPairs(queryCount);
}
