import { sumBy } from "./lists.ts";

/** Returns the concatenation of `parts` in a new array of `ArrayType`. */
export function concatenateArrays<Output extends Float32Array | Uint8Array>(
  ArrayType: new (length: number) => Output,
  parts: readonly ArrayLike<number>[],
): Output {
  const joined = new ArrayType(sumBy(parts, (part) => part.length));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

export function concatenate(parts: readonly Float32Array[]): Float32Array<ArrayBuffer> {
  return concatenateArrays(Float32Array, parts);
}
