/** The method of Girish, Ramakrishnan and Ananthapadmanabha: a dictionary for each source, and ASNA over them. */
import { sumBy } from "../../compute/lists.ts";
import { dependsOnEarlierDictionaries, learnDictionary } from "../../dictionary/learn.ts";
import { countRows, type Spectra } from "../../dictionary/spectra.ts";
import { BIN_COUNT } from "../../dsp/framing.ts";
import { VoxsceneError } from "../../errors.ts";
import { type SourceKind, toFloatSamples } from "../../library/source.ts";
import type { Engine, LearntSource } from "../engine.ts";
import { analyzeFrames, type Dictionaries } from "./analyze.ts";
import { FIT_TASKS } from "./fitting.ts";
import { computeTrainingFrames, readFrames } from "./frames.ts";
import { solveTask } from "./solve.ts";

/** The limit per source kind. Identification stacks all speakers' atoms in one matrix, 400 MB at this limit. */
const MAX_ATOMS = 200_000;

function getSourceAtoms(source: LearntSource): Spectra {
  return { bins: BIN_COUNT, values: source.arrays.atoms!.values };
}

function getDictionaries(sources: readonly LearntSource[], kind: SourceKind): Dictionaries {
  const sourcesOfKind = sources.filter((source) => source.kind === kind);
  if (sourcesOfKind.length === 0) {
    throw new VoxsceneError(
      "LIBRARY_NEEDED",
      `No ${kind} is enrolled; the paper engine requires at least one speaker and one noise. Enrol one, or use the default engine.`,
    );
  }
  const atoms = sourcesOfKind.map(getSourceAtoms);
  const atomCount = sumBy(atoms, countRows);
  if (atomCount > MAX_ATOMS) {
    throw new VoxsceneError(
      "LIMIT_EXCEEDED",
      `The ${kind}s have ${atomCount} atoms; the paper engine's maximum is ${MAX_ATOMS}. Reduce the atoms option, or use the default engine.`,
    );
  }
  return { names: sourcesOfKind.map((source) => source.name), atoms };
}

export const paperEngine: Engine = {
  tasks: [...FIT_TASKS, solveTask],

  getRecipe: ({ learner, atoms, seed, withinThreshold, betweenThreshold }) =>
    JSON.stringify({ version: 1, learner, atoms, seed, withinThreshold, betweenThreshold }),

  learnsInOrder: ({ learner }) => dependsOnEarlierDictionaries(learner),

  async learn({ kind, name, clips }, options, earlier) {
    const atoms = learnDictionary(
      computeTrainingFrames(clips.map(toFloatSamples)),
      options,
      earlier.map(getSourceAtoms),
    );
    if (countRows(atoms) === 0) {
      throw new VoxsceneError(
        "EMPTY_SOURCE",
        `The ${kind} "${name}" is silent, so no atoms can be learnt from it. Enrol other audio.`,
      );
    }
    return { atoms: { shape: [countRows(atoms), BIN_COUNT], values: atoms.values } };
  },

  async load(sources, settings) {
    const library = {
      speakers: getDictionaries(sources, "speaker"),
      noises: getDictionaries(sources, "noise"),
      settings,
    };
    return {
      analyze: async (recording, options, context) =>
        analyzeFrames(await readFrames(recording), library, options, context),
    };
  },
};
