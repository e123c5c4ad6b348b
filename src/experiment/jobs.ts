/** The experiment's worker jobs. Large inputs are fetched through services, so that queued jobs do not retain them. */

import { encodeAudio } from "../audio/encode.ts";
import { readSamples, toRecording } from "../audio/recording.ts";
import { sum } from "../compute/lists.ts";
import { Arena } from "../compute/matrix.ts";
import { Projection } from "../compute/product.ts";
import { learnDictionary } from "../dictionary/learn.ts";
import type { LearnerName } from "../dictionary/learner-names.ts";
import { countRows, type Spectra } from "../dictionary/spectra.ts";
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import type { LearntSource } from "../engines/engine.ts";
import { stackAtoms } from "../engines/paper/fitting.ts";
import { computeTrainingFrames } from "../engines/paper/frames.ts";
import type { JobContext } from "../engines/task.ts";
import { openPostedAudio } from "../jobs/input.ts";
import { type Clip, type SourceKind, toFloatSamples } from "../library/source.ts";
import { learnDefaultSource, runDefaultTrial } from "./default-trial.ts";
import { type Dictionaries, PaperTrial } from "./paper-trial.ts";
import type { Scene } from "./scenes.ts";
import { computeMagnitudes, Scorer } from "./scorer.ts";
import type { Outcome, Trial } from "./trial.ts";

/** The number of bins in Figure 1's histogram of similarities from 0 to 1. */
const HISTOGRAM_BINS = 20;

/** An undefined `learner` selects the custom learner, which runs on the calling thread. */
export interface LearnerRequest {
  name: string;
  learner: LearnerName | undefined;
  atoms: number;
  seed: number;
}

interface LearnerService {
  learn(frames: Spectra, earlier: readonly Spectra[]): Promise<Spectra>;
}

interface SceneService {
  /** `updates` contains another utterance of each side's speaker. */
  read(): Promise<{ scene: Scene; updates: Clip[] }>;
}

/** A per-worker cache of each method's dictionaries; a pool runs only one experiment. */
const dictionariesByName = new Map<string, Dictionaries>();
let defaultSources: LearntSource[] | undefined;

function createLearner({ learner, ...settings }: LearnerRequest, services: LearnerService) {
  return async (frames: Spectra, earlier: readonly Spectra[] = []) =>
    learner ? learnDictionary(frames, { learner, ...settings }, earlier) : services.learn(frames, earlier);
}

/** Returns the normalised histogram of cosine similarity over all pairs of distinct atoms. */
function computeSimilarityHistogram(pairs: readonly (readonly [Spectra, Spectra])[]): number[] {
  const counts = Array<number>(HISTOGRAM_BINS).fill(0);
  for (const [first, second] of pairs) {
    using arena = new Arena();
    const cosines = arena.allocateMatrix(countRows(first), countRows(second));
    new Projection(arena, stackAtoms(arena, [second], second.bins)).apply(
      stackAtoms(arena, [first], first.bins),
      cosines,
    );
    for (let row = 0; row < cosines.rows; row++) {
      for (const cosine of cosines.row(row).subarray(first === second ? row + 1 : 0)) {
        counts[Math.min(HISTOGRAM_BINS - 1, Math.floor(cosine * HISTOGRAM_BINS))]!++;
      }
    }
  }
  const total = sum(counts);
  return counts.map((count) => total && count / total);
}

export const experimentJobs = {
  async decode(path: string) {
    await using source = await openPostedAudio({ data: path, displayName: path });
    const recording = toRecording(source);
    return { samples: await readSamples(recording), bandwidthHz: recording.bandwidthHz };
  },

  /** Encodes as float WAV, so that a mixture remains the exact sum of its components. */
  encode: (signals: Float32Array[]) => signals.map((samples) => encodeAudio("wav", [samples], ANALYSIS_RATE_HZ, 32)),

  /** The dictionaries of the sources of one kind, in order. */
  async learnDictionaries(
    request: LearnerRequest,
    _: JobContext,
    services: LearnerService & { getClips(): Promise<Clip[][]> },
  ) {
    const dictionaries: Spectra[] = [];
    for (const clips of await services.getClips()) {
      dictionaries.push(
        await createLearner(request, services)(computeTrainingFrames(clips.map(toFloatSamples)), dictionaries),
      );
    }
    return dictionaries;
  },

  learnDefaultSource: (source: { kind: SourceKind; index: number; clips: Clip[] }) =>
    learnDefaultSource(source.kind, source.index, source.clips),

  compareAtoms: ([first, second]: [Spectra, Spectra]) => ({
    within: computeSimilarityHistogram([
      [first, first],
      [second, second],
    ]),
    between: computeSimilarityHistogram([[first, second]]),
  }),

  async runPaperTrial(
    request: LearnerRequest & { noiseOnly: boolean; withPoster: boolean; illustrated: boolean },
    context: JobContext,
    services: LearnerService & SceneService & { getDictionaries(): Promise<Dictionaries> },
  ): Promise<Trial> {
    if (!dictionariesByName.has(request.name)) dictionariesByName.set(request.name, await services.getDictionaries());
    const { scene, updates } = await services.read();
    const trial = new PaperTrial(new Scorer(scene), dictionariesByName.get(request.name)!, context);
    if (request.noiseOnly) return { outcomes: scene.sides.flatMap((side, index) => trial.scoreNoises(side, index)) };
    const outcomes: Outcome[] = [];
    for (const [index, side] of scene.sides.entries()) {
      const update = computeMagnitudes(toFloatSamples(updates[index]!)).spectra;
      outcomes.push(...(await trial.scoreCases(side, index, update, createLearner(request, services))));
      if (request.withPoster) outcomes.push(await trial.scorePoster(side, index));
    }
    return request.illustrated ? { outcomes, illustration: trial.createIllustration() } : { outcomes };
  },

  async runDefaultTrial(
    noiseOnly: boolean,
    context: JobContext,
    services: SceneService & { getSources(): Promise<LearntSource[]> },
  ): Promise<Trial> {
    defaultSources ??= await services.getSources();
    const { scene, updates } = await services.read();
    return { outcomes: await runDefaultTrial(new Scorer(scene), defaultSources, updates, noiseOnly, context) };
  },
};

export type ExperimentJobs = typeof experimentJobs;
