/** The bandwidth of audio, from its spectrum: a telephone call saved at 48 kHz is still a telephone call. */
import { Arena } from "../../../compute/matrix.ts";
import { computeMeanRow } from "../../../compute/rows.ts";
import { addScaled } from "../vectors.ts";
import { MEL_BANDS, MEL_CENTRES_HZ } from "./mel-frames.ts";

const MAX_TELEPHONE_BANDWIDTH_HZ = 4400;
/** A cut-off is a fall by this factor within `CUTOFF_BANDS`, from which the spectrum does not recover. */
const CUTOFF_POWER_RATIO = 300;
const CUTOFF_BANDS = 4;
/** Upsampling from 8 kHz without a filter mirrors the band about this frequency, which leaves a notch there. */
const TELEPHONE_NYQUIST_HZ = 4000;

/** The first band whose centre is at `hz` or above. */
function hzToMelBand(hz: number): number {
  let band = MEL_BANDS;
  while (band > 0 && MEL_CENTRES_HZ[band - 1]! >= hz) band--;
  return band;
}

const MIN_CUTOFF_BAND = hzToMelBand(3000);
const NOTCH_BAND = hzToMelBand(TELEPHONE_NYQUIST_HZ - 100);

/** The frequency in Hz at which `[band]` mean powers end, at most `nominalHz`. */
export function estimateBandwidth(meanPowers: Float32Array, nominalHz: number): number {
  const passbandPower = Math.min(...meanPowers.subarray(MIN_CUTOFF_BAND - CUTOFF_BANDS, MIN_CUTOFF_BAND + 1));
  const hasNotch = passbandPower > CUTOFF_POWER_RATIO * meanPowers[NOTCH_BAND]!;
  let cutoffHz = hasNotch ? TELEPHONE_NYQUIST_HZ : nominalHz;
  let maxPowerAbove = 0;
  for (let band = MEL_BANDS - 1; band >= MIN_CUTOFF_BAND + CUTOFF_BANDS; band--) {
    maxPowerAbove = Math.max(maxPowerAbove, meanPowers[band]!);
    if (meanPowers[band - CUTOFF_BANDS]! > CUTOFF_POWER_RATIO * maxPowerAbove)
      cutoffHz = Math.min(cutoffHz, MEL_CENTRES_HZ[band - 1]!);
  }
  return Math.min(cutoffHz, nominalHz);
}

/** Estimates the bandwidth of a stream from its long-term spectrum. */
export class BandwidthEstimator {
  readonly #nominalHz: number;
  readonly #powerSums = new Float32Array(MEL_BANDS);

  constructor(nominalHz: number) {
    this.#nominalHz = nominalHz;
  }

  /** Over all frames so far. */
  get bandwidthHz(): number {
    return estimateBandwidth(this.#powerSums, this.#nominalHz);
  }

  /** Accumulates `[mel frame][band]` powers. */
  addPowers(powers: Float32Array): void {
    using arena = new Arena();
    const frames = arena.matrixFrom(powers, MEL_BANDS);
    addScaled(this.#powerSums, computeMeanRow(arena, frames).row(0), frames.rows);
  }
}

export function isTelephone(bandwidthHz: number): boolean {
  return bandwidthHz <= MAX_TELEPHONE_BANDWIDTH_HZ;
}

/** Mel bands `start` up to `end`. */
export interface BandRange {
  start: number;
  end: number;
}

/** The flat passband common to all telephone channels. */
const TELEPHONE_BANDS = { start: hzToMelBand(320), end: hzToMelBand(3350) };

/** The bands that audio of this bandwidth occupies. */
export function getOccupiedBands(bandwidthHz: number): BandRange {
  return { start: 0, end: hzToMelBand(0.93 * bandwidthHz) };
}

/** The bands on which audio of these two bandwidths is directly comparable. */
export function getCommonBands(firstHz: number, secondHz: number): BandRange {
  const { end } = getOccupiedBands(Math.min(firstHz, secondHz));
  if (isTelephone(firstHz) === isTelephone(secondHz)) return { start: 0, end };
  return { start: TELEPHONE_BANDS.start, end: Math.min(end, TELEPHONE_BANDS.end) };
}
