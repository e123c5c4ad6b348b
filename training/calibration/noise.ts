/**
 * Fits the logistic models of the backgrounds stage, and writes `models/noise-calibration.json`. Run it again whenever
 * the activity network or the stage's features change. CORPUS_DIRECTORY is the output of `training/corpus/prepare.py`.
 * Usage: noise.ts CORPUS_DIRECTORY
 */
import { writeFileSync } from "node:fs";
import { loadKernels } from "../../src/compute/kernels.ts";
import { Random } from "../../src/compute/random.ts";
import { BOUNDARY_FEATURE_NAMES } from "../../src/engines/default/backgrounds/boundaries.ts";
import { NOISE_CALIBRATION } from "../../src/engines/default/backgrounds/calibration.ts";
import { PAIR_FEATURE_NAMES } from "../../src/engines/default/backgrounds/embedding.ts";
import { TRANSITION_FEATURE_NAMES } from "../../src/engines/default/backgrounds/hmm.ts";
import { computeNoiseFrames } from "./noise-frames.ts";
import { fitLogisticModel } from "./noise-regression.ts";
import { listCorpus, type Scene, simulateLibrary } from "./noise-scenes.ts";
import {
  createBoundaryTrials,
  createSameClassTrials,
  createTransitionTrials,
  type SimulatedLibrary,
} from "./noise-trials.ts";

const LIBRARY_COUNT = 40;
/** In order of fitting: the transition trials are at the boundaries that the `boundary` model proposes. */
const MODELS = [
  ["sameClass", createSameClassTrials, PAIR_FEATURE_NAMES],
  ["boundary", createBoundaryTrials, BOUNDARY_FEATURE_NAMES],
  ["transition", createTransitionTrials, TRANSITION_FEATURE_NAMES],
] as const;

async function analyzeScene({ samples, bandwidthHz, backgrounds }: Scene) {
  return { ...(await computeNoiseFrames(samples, bandwidthHz)), backgrounds };
}

const [corpusDirectory] = process.argv.slice(2);
if (corpusDirectory === undefined) throw new Error("CORPUS_DIRECTORY is missing. Usage: noise.ts CORPUS_DIRECTORY");
await loadKernels();
const corpus = listCorpus(corpusDirectory);
const libraries: SimulatedLibrary[] = [];
for (let seed = 1; seed <= LIBRARY_COUNT; seed++) {
  const { enrollments, scenes, references } = simulateLibrary(new Random(seed), corpus);
  libraries.push({
    enrollments: await Promise.all(enrollments.map((samples) => computeNoiseFrames(samples))),
    scenes: await Promise.all(scenes.map(analyzeScene)),
    references: await Promise.all(references.map(analyzeScene)),
  });
}
for (const [model, createTrials, featureNames] of MODELS) {
  const trials = libraries.flatMap((library) => createTrials(library));
  const { weights, loss } = fitLogisticModel(trials, model === "sameClass");
  NOISE_CALIBRATION[model] = Object.fromEntries(
    featureNames.map((name, index) => [name, Number(weights[index]!.toFixed(3))]),
  );
  console.log(`${model}: ${trials.length} trials, loss ${loss.toFixed(4)} nats`);
}
const outputUrl = new URL("../../models/noise-calibration.json", import.meta.url);
writeFileSync(outputUrl, `${JSON.stringify(NOISE_CALIBRATION, null, 2)}\n`);
