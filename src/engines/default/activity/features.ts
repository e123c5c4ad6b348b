/** The VAD's input features: each mel band's log power relative to its context. They are gain-invariant. */
import { kernels } from "../../../compute/kernels.ts";
import { Arena, type Matrix } from "../../../compute/matrix.ts";
import type { FrameRange } from "../../../dsp/framing.ts";
import { computeLocalPowers } from "../features/local-power.ts";
import { MEL_BANDS } from "../features/mel-frames.ts";

const LEVEL_CONTEXT_FRAMES = 32;
/** A power of two. */
const FLOOR_FRAMES = 64;
const MEAN_CONTEXT_FRAMES = 128;
/** The receptive field of the features, in mel frames on each side. */
export const FEATURE_CONTEXT_FRAMES = MEAN_CONTEXT_FRAMES + LEVEL_CONTEXT_FRAMES;
/** The floor of a band's power, as a fraction of the local power. */
const POWER_FLOOR_RATIO = 1e-8;
const LOG_SCALE = 0.25;

type RowOperation = (first: number, second: number, count: number, out: number) => void;

const averageRows: RowOperation = (first, second, count, out) =>
  kernels.computeWeightedSum(first, 0.5, second, 0.5, 0, count, out);
const minimizeRows: RowOperation = (first, second, count, out) => kernels.computeMinimum(first, second, count, out);

/** Combines each frame with the one `shift` frames later, or with the first or last if that is out of range. */
function combineShifted(input: Matrix, shift: number, combine: RowOperation, out: Matrix): void {
  const edgeCount = Math.min(Math.abs(shift), input.rows);
  const [start, edgeStart, edge] = shift < 0 ? [edgeCount, 0, 0] : [0, input.rows - edgeCount, input.rows - 1];
  combine(
    input.rowPointer(start),
    input.rowPointer(start + shift),
    (input.rows - edgeCount) * MEL_BANDS,
    out.rowPointer(start),
  );
  for (let frame = edgeStart; frame < edgeStart + edgeCount; frame++)
    combine(input.rowPointer(frame), input.rowPointer(edge), MEL_BANDS, out.rowPointer(frame));
}

/** Returns each band's smoothed minimum over `FLOOR_FRAMES` preceding (`direction` −1) or following (1) frames. */
function computeNoiseFloor(arena: Arena, logs: Matrix, direction: 1 | -1): Matrix {
  let [floor, spare] = [arena.reserveMatrix(logs.rows, MEL_BANDS), arena.reserveMatrix(logs.rows, MEL_BANDS)];
  combineShifted(logs, direction, averageRows, spare);
  combineShifted(spare, 2 * direction, averageRows, floor);
  for (let distance = 1; distance < FLOOR_FRAMES; distance *= 2) {
    combineShifted(floor, distance * direction, minimizeRows, spare);
    [floor, spare] = [spare, floor];
  }
  return floor;
}

/** Row `r` is the sum of the first `r` frames. */
function computeCumulativeSums(arena: Arena, logs: Matrix): Matrix {
  const sums = arena.allocateMatrix(logs.rows + 1, MEL_BANDS);
  // The kernel runs forwards, so it reads each row after it has written it.
  kernels.computeWeightedSum(sums.pointer, 1, logs.pointer, 1, 0, logs.rows * MEL_BANDS, sums.rowPointer(1));
  return sums;
}

/**
 * Converts `[mel frame][band]` powers to `[mel frame][4 × band]` features: the log power relative to the band's
 * preceding noise floor, its following noise floor, its local mean, and the local power of all bands. Frames outside
 * `range` are context.
 */
export function computeActivityFeatures(
  arena: Arena,
  powers: Matrix,
  range: FrameRange = { start: 0, end: powers.rows },
): Matrix {
  const features = arena.reserveMatrix(range.end - range.start, 4 * MEL_BANDS);
  using scratch = new Arena();
  const levels = computeLocalPowers(powers, LEVEL_CONTEXT_FRAMES);
  const logs = scratch.reserveMatrix(powers.rows, MEL_BANDS);
  for (let frame = 0; frame < powers.rows; frame++)
    kernels.computeLog(powers.rowPointer(frame), MEL_BANDS, levels[frame]! * POWER_FLOOR_RATIO, logs.rowPointer(frame));
  const before = computeNoiseFloor(scratch, logs, -1);
  const after = computeNoiseFloor(scratch, logs, 1);
  const sums = computeCumulativeSums(scratch, logs);
  const mean = scratch.reserveMatrix(1, MEL_BANDS).pointer;
  function writePlane(frame: number, plane: number, other: number, otherWeight: number, offset: number): void {
    const out = features.rowPointer(frame - range.start) + plane * MEL_BANDS * 4;
    kernels.computeWeightedSum(logs.rowPointer(frame), LOG_SCALE, other, otherWeight, offset, MEL_BANDS, out);
  }
  for (let frame = range.start; frame < range.end; frame++) {
    const start = Math.max(0, frame - MEAN_CONTEXT_FRAMES);
    const end = Math.min(powers.rows, frame + MEAN_CONTEXT_FRAMES + 1);
    const weight = 1 / (end - start);
    kernels.computeWeightedSum(sums.rowPointer(end), weight, sums.rowPointer(start), -weight, 0, MEL_BANDS, mean);
    writePlane(frame, 0, before.rowPointer(frame), -LOG_SCALE, -0.5);
    writePlane(frame, 1, after.rowPointer(frame), -LOG_SCALE, -0.5);
    writePlane(frame, 2, mean, -LOG_SCALE, 0);
    writePlane(frame, 3, mean, 0, LOG_SCALE * (7 - Math.log(levels[frame]!)));
  }
  return features;
}
