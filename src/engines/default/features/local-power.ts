/** The local power of `[frame][band]` band powers. */
import type { Matrix } from "../../../compute/matrix.ts";
import { computeRowSums } from "../../../compute/rows.ts";

/** A power floor that keeps the logarithm of digital silence finite. */
export const MIN_POWER = 1e-24;

/** Returns the moving average of total power, over `contextFrames` on each side of each frame. */
export function computeLocalPowers(powers: Matrix, contextFrames: number): Float64Array {
  // Window sums by doubling: a running sum would lose a quiet frame's power after a loud one.
  const sums = new Float64Array(powers.rows + 2 * contextFrames);
  sums.set(computeRowSums(powers), contextFrames);
  const means = new Float64Array(powers.rows);
  for (let span = 1, offset = 0; span <= 2 * contextFrames + 1; span *= 2) {
    if ((2 * contextFrames + 1) & span) {
      for (let frame = 0; frame < means.length; frame++) means[frame]! += sums[frame + offset]!;
      offset += span;
    }
    for (let index = 0; index + span < sums.length; index++) sums[index]! += sums[index + span]!;
  }
  for (let frame = 0; frame < means.length; frame++) {
    const count = Math.min(means.length, frame + contextFrames + 1) - Math.max(0, frame - contextFrames);
    means[frame] = means[frame]! / count + MIN_POWER;
  }
  return means;
}
