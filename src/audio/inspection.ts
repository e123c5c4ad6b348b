/** Checks a decoded block's samples. */
import { kernels } from "../compute/kernels.ts";
import { Arena } from "../compute/matrix.ts";
import type { Block } from "./format.ts";

/** Larger magnitudes count as corrupt. Float files scaled like 32-bit integers are within this limit. */
const MAX_SAMPLE = 2 ** 31;

export interface Inspection {
  /** The maximum magnitude. */
  peak: number;
  areChannelsEqual: boolean;
}

function inspectBlock(channels: Block): Inspection {
  using arena = new Arena();
  const rows = channels.map((samples) => arena.rowFrom(samples));
  const { pointer, stride } = rows[0]!;
  return {
    peak: Math.max(...rows.map((row) => kernels.computeSamplePeak(row.pointer, stride))),
    areChannelsEqual: rows.slice(1).every((row) => kernels.areSamplesEqual(row.pointer, pointer, stride)),
  };
}

/** Zeroes non-finite samples and those above `MAX_SAMPLE`, in place and in order, and inspects the result. */
export function sanitizeSamples(channels: Block, onCorruptSample: (index: number) => void): Inspection {
  const inspection = inspectBlock(channels);
  if (inspection.peak <= MAX_SAMPLE) return inspection;
  for (let index = 0; index < channels[0]!.length; index++) {
    for (const samples of channels) {
      if (Math.abs(samples[index]!) <= MAX_SAMPLE) continue;
      samples[index] = 0;
      onCorruptSample(index);
    }
  }
  return inspectBlock(channels);
}
