/**
 * Compares ASNA with the textbook solver by single-thread CPU time, on the separation and identification dictionaries.
 */
import { join } from "node:path";
import { concatenate } from "../src/compute/concatenate.ts";
import { loadKernels } from "../src/compute/kernels.ts";
import { Arena } from "../src/compute/matrix.ts";
import { AsnaSolver, type SparseWeights } from "../src/dictionary/asna.ts";
import { learnDictionary } from "../src/dictionary/learn.ts";
import { type Spectra, stackRows } from "../src/dictionary/spectra.ts";
import { toVectors } from "../src/dictionary/vectors.ts";
import { ANALYSIS_RATE_HZ, BIN_COUNT } from "../src/dsp/framing.ts";
import { computeTrainingFrames } from "../src/engines/paper/frames.ts";
import { computeEnergy } from "../src/experiment/metrics.ts";
import { computeMagnitudes } from "../src/experiment/scorer.ts";
import { findAudioFiles, listDirectory } from "../src/node/directories.ts";
import { computeDivergence, computeModel, createTextbookSolver } from "../test/dictionary/textbook-asna.ts";
import { readAudioSamples } from "./inputs.ts";

const SPEAKER_COUNT = 20;
const TEST_SAMPLES = 2.4 * ANALYSIS_RATE_HZ;
/** The textbook solver treats frames independently, so it is timed on a subsample with this stride. */
const TEXTBOOK_STEP = 16;
/** A loose tolerance, at which it reaches the same divergence with the least work. */
const TEXTBOOK_TOLERANCE = 1e-3;

export interface AsnaTiming {
  atomCount: number;
  /** Per frame, including dictionary preparation. */
  milliseconds: number;
  textbookMilliseconds: number;
  /** The ratio to the textbook solver's divergence, on the frames that both solved. */
  divergenceRatio: number;
}

async function readSources(directory: string, count: number): Promise<Float32Array[]> {
  const sources: Float32Array[] = [];
  for (const name of (await listDirectory(directory)).directories.slice(0, count)) {
    sources.push(concatenate(await Array.fromAsync(await findAudioFiles(join(directory, name)), readAudioSamples)));
  }
  return sources;
}

/** Resamples by `speed`, to simulate more speakers when a directory has too few. */
function changeSpeed(samples: Float32Array, speed: number): Float32Array {
  return Float32Array.from({ length: (samples.length - 1) / speed }, (_, index) => {
    const before = Math.floor(index * speed);
    return samples[before]! + (index * speed - before) * (samples[before + 1]! - samples[before]!);
  });
}

function measureCpuTime<Output>(action: () => Output): [Output, number] {
  const before = process.cpuUsage();
  const output = action();
  const { user, system } = process.cpuUsage(before);
  return [output, (user + system) / 1000];
}

function compareSolvers(dictionaries: Spectra[], mixture: Spectra): AsnaTiming {
  const solve = () => {
    using arena = new Arena();
    return new AsnaSolver(arena, stackRows(arena, dictionaries, BIN_COUNT)).solve(
      stackRows(arena, [mixture], BIN_COUNT),
    );
  };
  const atoms = dictionaries.flatMap(toVectors);
  const sample = <Item>(items: Item[]) => items.filter((_, index) => index % TEXTBOOK_STEP === 0);
  const frames = sample(toVectors(mixture));
  const textbook = createTextbookSolver(atoms, TEXTBOOK_TOLERANCE);
  // Both are warmed up first.
  solve();
  textbook(frames[0]!);
  const [solutions, milliseconds] = measureCpuTime(solve);
  const [textbookSolutions, textbookMilliseconds] = measureCpuTime(() => frames.map((frame) => textbook(frame)));
  const sumDivergences = (solutions: Record<keyof SparseWeights, ArrayLike<number>>[]) =>
    solutions.reduce(
      (sum, solution, index) =>
        sum + computeDivergence(frames[index]!, computeModel(atoms, solution.atoms, solution.weights)),
      0,
    );
  return {
    atomCount: atoms.length,
    milliseconds: milliseconds / solutions.length,
    textbookMilliseconds: textbookMilliseconds / frames.length,
    divergenceRatio: sumDivergences(sample(solutions)) / sumDivergences(textbookSolutions),
  };
}

/**
 * Each directory has one subdirectory of audio per source. The test signal mixes the ends of the first speaker and
 * noise at 6 dB.
 */
export async function timeAsna({ speakers = "demo/speakers", noises = "demo/noises" } = {}): Promise<AsnaTiming[]> {
  await loadKernels();
  const speakerSamples = await readSources(speakers, SPEAKER_COUNT);
  const [noise] = (await readSources(noises, 1)) as [Float32Array];
  const learn = (samples: Float32Array, speed: number) =>
    learnDictionary(
      computeTrainingFrames([changeSpeed(samples.subarray(0, -TEST_SAMPLES), speed)]),
      { learner: "k-means", atoms: 500, seed: 0 },
      [],
    );
  const dictionaries = [
    learn(noise, 1),
    ...Array.from({ length: SPEAKER_COUNT }, (_, index) =>
      learn(speakerSamples[index % speakerSamples.length]!, 1 + 0.04 * Math.floor(index / speakerSamples.length)),
    ),
  ];
  const speech = speakerSamples[0]!.subarray(-TEST_SAMPLES);
  const background = noise.subarray(-TEST_SAMPLES);
  const gain = Math.sqrt(computeEnergy(speech) / computeEnergy(background)) / 2;
  const { spectra } = computeMagnitudes(speech.map((sample, index) => sample + gain * background[index]!));
  return [compareSolvers(dictionaries.slice(0, 2), spectra), compareSolvers(dictionaries, spectra)];
}
