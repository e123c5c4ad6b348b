/** The paper's five learners, which convert a source's frames to a dictionary of atoms with unit Euclidean norm. */
import { sum } from "../compute/lists.ts";
import { Arena, type Matrix } from "../compute/matrix.ts";
import { Random } from "../compute/random.ts";
import { computeRowEnergies, gatherRows } from "../compute/rows.ts";
import { fitKMeans } from "./k-means.ts";
import { fitKMedoids } from "./k-medoid.ts";
import type { LearnerName } from "./learner-names.ts";
import { normalizeRows, type Spectra, stackRows, toSpectra } from "./spectra.ts";
import { selectTdcsAtoms } from "./tdcs.ts";

export interface LearnerSettings {
  learner: LearnerName;
  /** The dictionary size. If a source has fewer frames, all become atoms. */
  atoms: number;
  seed: number;
  /** These two override the threshold in a TDCS learner's name. */
  withinThreshold?: number;
  betweenThreshold?: number;
}

/** Frames below this fraction of the source's mean energy are excluded from training. */
const MIN_ENERGY_RATIO = 0.001;
const MAX_ITERATIONS = 20;

/** True if a dictionary depends on those of the sources learnt before it. */
export function dependsOnEarlierDictionaries(learner: LearnerName): boolean {
  return learner.startsWith("tdcs");
}

/** Returns the frames whose energy exceeds `MIN_ENERGY_RATIO` of the mean. */
export function selectTrainingFrames(arena: Arena, frames: Matrix): Matrix {
  const energies = computeRowEnergies(frames);
  const minEnergy = (MIN_ENERGY_RATIO * sum(energies)) / frames.rows;
  const audible = [...energies.keys()].filter((frame) => energies[frame]! > minEnergy);
  return gatherRows(arena, frames, audible);
}

function selectAtoms(arena: Arena, frames: Matrix, settings: LearnerSettings, earlier: readonly Spectra[]): Matrix {
  const { learner, atoms } = settings;
  const random = new Random(settings.seed);
  switch (learner) {
    case "random":
      return gatherRows(arena, frames, random.permutation(frames.rows).slice(0, atoms));
    case "k-means":
      // Only the centroids are normalised, so high-energy frames, which discriminate speakers best, get more atoms.
      return fitKMeans(arena, frames, atoms, random, MAX_ITERATIONS);
    case "k-medoid":
      return fitKMedoids(arena, normalizeRows(arena, frames), atoms, MAX_ITERATIONS);
    case "tdcs-0.9":
    case "tdcs-0.8": {
      const defaultThreshold = learner === "tdcs-0.9" ? 0.9 : 0.8;
      const thresholds = {
        within: settings.withinThreshold ?? defaultThreshold,
        between: settings.betweenThreshold ?? defaultThreshold,
      };
      return selectTdcsAtoms(
        arena,
        normalizeRows(arena, frames),
        atoms,
        thresholds,
        stackRows(arena, earlier, frames.columns),
        random,
      );
    }
  }
}

/**
 * Learns a dictionary from the output of `selectTrainingFrames`; it is empty if `frames` is. `earlier` contains the
 * dictionaries of previously learnt sources.
 */
export function learnDictionary(frames: Spectra, settings: LearnerSettings, earlier: readonly Spectra[]): Spectra {
  using arena = new Arena();
  const matrix = stackRows(arena, [frames], frames.bins);
  return toSpectra(
    normalizeRows(arena, matrix.rows <= settings.atoms ? matrix : selectAtoms(arena, matrix, settings, earlier)),
  );
}
