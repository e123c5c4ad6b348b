/** Element-wise operations on matrices of equal shape. */
import { kernels } from "./kernels.ts";
import type { Arena, Matrix } from "./matrix.ts";

export function multiplyElementwise(arena: Arena, first: Matrix, second: Matrix): Matrix {
  const product = arena.reserveMatrix(first.rows, first.columns);
  kernels.multiplyElements(first.pointer, second.pointer, first.rows * first.stride, product.pointer);
  return product;
}
