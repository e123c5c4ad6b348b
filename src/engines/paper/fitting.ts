/** ASNA over concatenated dictionaries (equations 4 to 8), in batches that can run on any worker. */

import { concatenate } from "../../compute/concatenate.ts";
import { kernels } from "../../compute/kernels.ts";
import { Arena, type Matrix } from "../../compute/matrix.ts";
import { computeRowEnergies } from "../../compute/rows.ts";
import { AsnaSolver, type SparseWeights } from "../../dictionary/asna.ts";
import { countRows, normalizeRows, type Spectra, stackRows, viewRows } from "../../dictionary/spectra.ts";
import type { JobContext, ProgressRange, Task } from "../task.ts";

/**
 * Frames are warm-started within a batch, so the batch size is fixed to make results independent of the thread count.
 */
const BATCH_FRAMES = 256;

export interface Fit {
  dictionaries: readonly Spectra[];
  frames: Spectra;
}

/** The decomposition of frames over a speaker's dictionary and a noise's. */
export interface Split {
  /** `[frame][bin]` ratio mask: the speech estimate over the sum of both estimates; 0 in digital silence. */
  mask: Float32Array;
  /** `[frame]`: the energies of the two estimates. */
  speechEnergies: Float32Array;
  noiseEnergies: Float32Array;
}

/** Concatenates the dictionaries, truncated to `bins` bins and renormalised to unit norm. */
export function stackAtoms(arena: Arena, dictionaries: readonly Spectra[], bins: number): Matrix {
  return normalizeRows(arena, stackRows(arena, dictionaries, bins));
}

function solve({ dictionaries, frames }: Fit): SparseWeights[] {
  using arena = new Arena();
  return new AsnaSolver(arena, stackAtoms(arena, dictionaries, frames.bins)).solve(
    stackRows(arena, [frames], frames.bins),
  );
}

/** For each frame, each dictionary's sum of activations (equation 6). */
const activationSumTask: Task<Fit, Float32Array[]> = {
  name: "paper.weigh",
  async run(fit) {
    const dictionaryIndices = fit.dictionaries.flatMap((dictionary, dictionaryIndex) =>
      Array<number>(countRows(dictionary)).fill(dictionaryIndex),
    );
    return solve(fit).map(({ atoms, weights }) => {
      const sums = new Float32Array(fit.dictionaries.length);
      for (const [index, atom] of atoms.entries()) sums[dictionaryIndices[atom]!]! += weights[index]!;
      return sums;
    });
  },
};

/** Returns the `[frame][bin]` magnitude estimates of a fit's two dictionaries, speech and noise (equation 8). */
export function estimateParts(arena: Arena, fit: Fit): { speech: Matrix; noise: Matrix } {
  const solutions = solve(fit);
  const stackedAtoms = stackAtoms(arena, fit.dictionaries, fit.frames.bins);
  const speechAtoms = countRows(fit.dictionaries[0]!);
  const speech = arena.allocateMatrix(solutions.length, stackedAtoms.columns);
  const noise = arena.allocateMatrix(solutions.length, stackedAtoms.columns);
  solutions.forEach(({ atoms, weights }, frame) => {
    for (const [index, atom] of atoms.entries()) {
      const part = atom < speechAtoms ? speech : noise;
      kernels.addScaledRow(stackedAtoms.rowPointer(atom), weights[index]!, stackedAtoms.stride, part.rowPointer(frame));
    }
  });
  return { speech, noise };
}

export function computeSplit({ speech, noise }: { speech: Matrix; noise: Matrix }): Split {
  const mask = speech.toArray();
  const noiseValues = noise.toArray();
  for (let index = 0; index < mask.length; index++)
    if (mask[index]! > 0) mask[index]! /= mask[index]! + noiseValues[index]!;
  return { mask, speechEnergies: computeRowEnergies(speech), noiseEnergies: computeRowEnergies(noise) };
}

const splitTask: Task<Fit, Split> = {
  name: "paper.split",
  run: async (fit) => {
    using arena = new Arena();
    return computeSplit(estimateParts(arena, fit));
  },
};

/** Runs `task` on all batches of all `fits` in parallel, and returns the outputs as `[fit][batch]`. */
export async function mapFits<Output>(
  context: JobContext,
  task: Task<Fit, Output>,
  fits: readonly Fit[],
  progressRange?: ProgressRange,
): Promise<Output[][]> {
  const batches = fits.map(({ dictionaries, frames }) => {
    const count = Math.ceil(countRows(frames) / BATCH_FRAMES);
    const getBoundary = (batch: number) => Math.floor((batch * countRows(frames)) / count);
    return Array.from({ length: count }, (_, batch) => {
      // Copy, since posting a view would clone its whole underlying buffer.
      const values = viewRows(frames, getBoundary(batch), getBoundary(batch + 1)).values.slice();
      return { dictionaries, frames: { bins: frames.bins, values } };
    });
  });
  const outputs = await context.map(task, batches.flat(), progressRange);
  return batches.map((fitBatches) => outputs.splice(0, fitBatches.length));
}

export const FIT_TASKS = [activationSumTask, splitTask];

/** Returns `[fit][frame][dictionary]` sums of activations. */
export async function sumActivations(
  context: JobContext,
  fits: readonly Fit[],
  progressRange?: ProgressRange,
): Promise<Float32Array[][]> {
  return (await mapFits(context, activationSumTask, fits, progressRange)).map((batches) => batches.flat());
}

/** Each fit has two dictionaries: the speaker's, then the noise's. */
export async function splitFits(
  context: JobContext,
  fits: readonly Fit[],
  progressRange?: ProgressRange,
): Promise<Split[]> {
  return (await mapFits(context, splitTask, fits, progressRange)).map((batches) => ({
    mask: concatenate(batches.map((batch) => batch.mask)),
    speechEnergies: concatenate(batches.map((batch) => batch.speechEnergies)),
    noiseEnergies: concatenate(batches.map((batch) => batch.noiseEnergies)),
  }));
}
