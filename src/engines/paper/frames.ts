/** The paper engine's features: magnitude spectra and frame energies. */

import { concatenate } from "../../compute/concatenate.ts";
import { Arena, type Matrix } from "../../compute/matrix.ts";
import { computeRowEnergies } from "../../compute/rows.ts";
import { selectTrainingFrames } from "../../dictionary/learn.ts";
import { type Spectra, stackRows, toSpectra } from "../../dictionary/spectra.ts";
import { ANALYSIS_RATE_HZ, BIN_COUNT, BIN_HZ } from "../../dsp/framing.ts";
import { computeBinLevels, computeSpectrogram, STFT_BATCH_FRAMES, Stft } from "../../dsp/stft.ts";
import { VoxsceneError } from "../../errors.ts";

import type { Recording } from "../engine.ts";

/** The engine keeps several copies of the whole spectrogram in memory, at 8 MB per minute each. */
export const MAX_MINUTES = 30;

export interface Frames {
  /** Excludes the bins above the recording's bandwidth. */
  spectra: Spectra;
  energies: Float32Array;
  seconds: number;
}

/** Returns the indices of the non-silent frames, by ascending energy. */
export function sortByEnergy(energies: Float32Array): number[] {
  return [...energies.keys()]
    .filter((frame) => energies[frame]! > 0)
    .sort((first, second) => energies[first]! - energies[second]!);
}

/** Returns the training spectra for a source's `clips`, which are at the analysis rate. */
export function computeTrainingFrames(clips: readonly Float32Array[]): Spectra {
  using arena = new Arena();
  const parts = clips.map((clip) => {
    using scratch = new Arena();
    return toSpectra(computeSpectrogram(scratch, clip, "magnitude"));
  });
  return toSpectra(selectTrainingFrames(arena, stackRows(arena, parts, BIN_COUNT)));
}

export async function readFrames(recording: Recording): Promise<Frames> {
  const bins = Math.floor(recording.bandwidthHz / BIN_HZ) + 1;
  const batches: { values: Float32Array; energies: Float32Array }[] = [];
  using arena = new Arena();
  let sampleCount = 0;
  const stft = new Stft(arena);
  const magnitudes = arena.allocateMatrix(STFT_BATCH_FRAMES, BIN_COUNT);
  const appendSpectra = (transforms: Iterable<Matrix>) => {
    for (const spectra of transforms) {
      const batch = magnitudes.slice(0, spectra.rows);
      computeBinLevels(spectra, "magnitude", batch);
      using scratch = new Arena();
      const band = stackRows(scratch, [toSpectra(batch)], bins);
      batches.push({ values: band.toArray(), energies: computeRowEnergies(band) });
    }
  };
  for await (const samples of recording.readBlocks()) {
    sampleCount += samples.length;
    if (sampleCount > MAX_MINUTES * 60 * ANALYSIS_RATE_HZ) {
      throw new VoxsceneError(
        "LIMIT_EXCEEDED",
        `The recording exceeds the paper engine's limit of ${MAX_MINUTES} minutes. Split it, or use the default engine.`,
      );
    }
    appendSpectra(stft.push(samples));
  }
  appendSpectra(stft.end());

  return {
    spectra: { bins, values: concatenate(batches.map((batch) => batch.values)) },
    energies: concatenate(batches.map((batch) => batch.energies)),
    seconds: sampleCount / ANALYSIS_RATE_HZ,
  };
}
