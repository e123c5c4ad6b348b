/** Conversion between `Spectra` and the public API's arrays of vectors. It does not depend on the kernels. */
import { VoxsceneError } from "../errors.ts";
import type { Spectra } from "./spectra.ts";

/** Sums of larger values could overflow single precision. */
const MAX_VALUE = 1e30;

export function toVectors({ bins, values }: Spectra): Float32Array[] {
  return Array.from({ length: values.length / bins }, (_, row) => values.subarray(row * bins, (row + 1) * bins));
}

/** Validates and packs `rows`. `name` is the parameter's name in error messages. */
export function parseSpectra(name: string, rows: readonly ArrayLike<number>[], bins: number): Spectra {
  const values = new Float32Array(rows.length * bins);
  rows.forEach((row, index) => {
    if (row?.length !== bins) {
      throw new VoxsceneError(
        "INVALID_INPUT",
        `${name}[${index}] has ${row?.length ?? "no"} values; it must have ${bins}. Pass vectors of equal length.`,
      );
    }
    for (let offset = 0; offset < bins; offset++) {
      if (!(row[offset]! >= 0 && row[offset]! <= MAX_VALUE)) {
        throw new VoxsceneError(
          "INVALID_INPUT",
          `${name}[${index}][${offset}] is ${row[offset]}; it must be from 0 to ${MAX_VALUE}. Pass magnitudes, not decibels or signed values.`,
        );
      }
    }
    values.set(row, index * bins);
  });
  return { bins, values };
}
