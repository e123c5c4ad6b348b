/** ASNA on caller-supplied matrices. */
import { Arena } from "../../compute/matrix.ts";
import { AsnaSolver, type SparseWeights } from "../../dictionary/asna.ts";
import { getRow, type Spectra, stackRows } from "../../dictionary/spectra.ts";
import { parseSpectra } from "../../dictionary/vectors.ts";
import { VoxsceneError } from "../../errors.ts";
import type { JobContext, Task } from "../task.ts";
import { type Fit, mapFits } from "./fitting.ts";

const MAX_LENGTH = 8193;
const MAX_DICTIONARY_VALUES = 100_000_000;

/** Vectors of one length, at most 8,193, with values from 0 to 1e30. They are rounded to single precision. */
export interface AsnaProblem {
  /** The dictionary. Atoms need not be normalised, and may repeat or be zero. */
  atoms: readonly ArrayLike<number>[];
  /** The vectors to approximate. Solving is fastest when consecutive ones are similar, as spectrogram frames are. */
  observations: readonly ArrayLike<number>[];
}

/** The non-negative atom weights that best approximate one observation. */
export interface AsnaSolution extends SparseWeights {
  /** The residual generalised Kullback-Leibler divergence; infinite if a positive value is zero in every atom. */
  divergence: number;
}

function computeDivergence(observation: Float32Array, dictionary: Spectra, { atoms, weights }: SparseWeights): number {
  const model = new Float64Array(observation.length);
  atoms.forEach((index, offset) => {
    const atom = getRow(dictionary, index);
    const weight = weights[offset]!;
    for (let bin = 0; bin < model.length; bin++) model[bin]! += weight * atom[bin]!;
  });
  return observation.reduce(
    (sum, value, bin) => sum + (value && value * Math.log(value / model[bin]!)) - value + model[bin]!,
    0,
  );
}

export const solveTask: Task<Fit, AsnaSolution[]> = {
  name: "paper.solve",
  run: async ({ dictionaries, frames }) => {
    using arena = new Arena();
    return new AsnaSolver(arena, stackRows(arena, dictionaries, frames.bins))
      .solve(stackRows(arena, [frames], frames.bins))
      .map((solution, frame) => ({
        ...solution,
        divergence: computeDivergence(getRow(frames, frame), dictionaries[0]!, solution),
      }));
  },
};

/** Returns one solution per observation, in order. An all-zero observation has no active atoms. */
export async function solveAsna({ atoms, observations }: AsnaProblem, context: JobContext): Promise<AsnaSolution[]> {
  const bins = atoms?.[0]?.length;
  if (!bins || !Array.isArray(atoms) || !Array.isArray(observations)) {
    throw new VoxsceneError(
      "INVALID_INPUT",
      "atoms and observations must be arrays of vectors, and atoms must have at least one atom of non-zero length.",
    );
  }
  if (bins > MAX_LENGTH || atoms.length * bins > MAX_DICTIONARY_VALUES) {
    throw new VoxsceneError(
      "LIMIT_EXCEEDED",
      `atoms has ${atoms.length} vectors of ${bins} values; the maximum is ${MAX_LENGTH} values per vector and ${MAX_DICTIONARY_VALUES} in total. Use a smaller dictionary.`,
    );
  }
  const fit = {
    dictionaries: [parseSpectra("atoms", atoms, bins)],
    frames: parseSpectra("observations", observations, bins),
  };
  return (await mapFits(context, solveTask, [fit], [0, 1])).flat(2);
}
