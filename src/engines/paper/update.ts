/** Algorithm 4: relearns a dictionary from its atoms and new frames. */

import { sumBy } from "../../compute/lists.ts";
import { Arena } from "../../compute/matrix.ts";
import { selectTrainingFrames } from "../../dictionary/learn.ts";
import { type Spectra, stackRows, toSpectra } from "../../dictionary/spectra.ts";
import type { FrameRange } from "../../dsp/framing.ts";
import { stackAtoms } from "./fitting.ts";
import { LOUD_FRACTIONS, selectLoudFrames } from "./speakers.ts";

/** A frame counts as clean speech if its energy is this multiple of the mean pause energy: 15 dB. */
const CLEAN_RATIO = 30;

/** Returns the update's training set: the atoms of `dictionary` and `frames`, truncated to the bins of `frames`. */
export function collectUpdateFrames(dictionary: Spectra, frames: Spectra): Spectra {
  using arena = new Arena();
  const newFrames = toSpectra(selectTrainingFrames(arena, stackRows(arena, [frames], frames.bins)));
  return toSpectra(stackAtoms(arena, [dictionary, newFrames], frames.bins));
}

/**
 * Returns the frames outside every turn, excluding the highest-energy ones, so that missed speech is not learnt as
 * noise.
 */
export function selectPauseFrames(energies: Float32Array, turns: readonly FrameRange[]): number[] {
  const isPause = new Uint8Array(energies.length).fill(1);
  for (const { start, end } of turns) isPause.fill(0, start, end);
  for (const frame of selectLoudFrames(energies, LOUD_FRACTIONS.paper)) isPause[frame] = 0;
  return [...isPause.keys()].filter((frame) => isPause[frame] && energies[frame]! > 0);
}

/** Thresholds on the mean pause energy, since the separation attributes an unknown noise to speech. */
export function selectCleanSpeechFrames(energies: Float32Array, pauses: readonly number[]): number[] {
  const noiseEnergy = sumBy(pauses, (frame) => energies[frame]!) / pauses.length;
  return [...energies.keys()].filter((frame) => energies[frame]! > CLEAN_RATIO * noiseEnergy);
}
