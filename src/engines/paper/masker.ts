/** Streams the precomputed masks of an analysis, synchronised with a second pass over the samples. */

import type { Masker } from "../../audio/separate.ts";
import { countRows, getRow, type Spectra } from "../../dictionary/spectra.ts";
import { ANALYSIS_FRAMING, BIN_COUNT, countFrames } from "../../dsp/framing.ts";

function* iterateRows(masks: readonly Spectra[]): Generator<Float32Array, undefined> {
  for (const mask of masks) for (let row = 0; row < countRows(mask); row++) yield getRow(mask, row);
}

/** Each gain is the mask raised to `strength`. Bins and frames outside `masks` have a mask of 0. */
export function createMasker(masks: readonly Spectra[], strength: number): Masker {
  const rows = iterateRows(masks);
  let sampleCount = 0;
  let frameCount = 0;
  const readGains = (end: number) => {
    const gains = new Float32Array(Math.max(0, end - frameCount) * BIN_COUNT);
    for (let offset = 0; offset < gains.length; offset += BIN_COUNT, frameCount++)
      gains.set(rows.next().value ?? [], offset);
    return strength === 1 ? gains : gains.map((gain) => gain ** strength);
  };
  return {
    push(samples) {
      sampleCount += samples.length;
      return readGains(countFrames(sampleCount - ANALYSIS_FRAMING.windowSamples / 2));
    },
    end: () => readGains(countFrames(sampleCount)),
    [Symbol.dispose]() {},
  };
}
