/** Model files: `.npz` archives of 8- or 16-bit integers, each array beside `<name>.scale`, a float for each row. */
import type { Arena, Matrix } from "../compute/matrix.ts";
import { readNpz } from "../library/npz.ts";
import type { FloatArray } from "../library/source.ts";

/** A model's arrays by name. */
export type Weights = Record<string, FloatArray>;

/** Takes a model's module in `src/generated/`. */
export function decodeWeights({ base64 }: { base64: string }): Weights {
  const stored = readNpz(Uint8Array.fromBase64(base64));
  const weights: Weights = {};
  for (const [name, { shape, values }] of Object.entries(stored)) {
    const scales = stored[`${name}.scale`]?.values;
    if (!scales) continue;
    const floats = new Float32Array(values);
    const rowLength = floats.length / scales.length;
    for (let row = 0, index = 0; row < scales.length; row++)
      for (const end = index + rowLength, scale = scales[row]!; index < end; index++) floats[index]! *= scale;
    weights[name] = { shape, values: floats };
  }
  return weights;
}

/** Reshapes the array to a matrix whose columns are its last axis. */
export function toMatrix(arena: Arena, { shape, values }: FloatArray): Matrix {
  return arena.matrixFrom(values, shape.at(-1)!);
}

export function toFloatArray(matrix: Matrix): FloatArray {
  return { shape: [matrix.rows, matrix.columns], values: matrix.toArray() };
}
