/**
 * The methods under comparison: each learns from the corpus, then runs trials in the pool. Runs on the calling thread.
 */

import { computeSha256 } from "../api/hash.ts";
import type { LearnerName } from "../dictionary/learner-names.ts";
import type { Spectra } from "../dictionary/spectra.ts";
import { parseSpectra, toVectors } from "../dictionary/vectors.ts";
import { BIN_COUNT } from "../dsp/framing.ts";
import { VoxsceneError } from "../errors.ts";
import { limitClips } from "../library/clips.ts";
import type { Clip } from "../library/source.ts";
import type { Pool } from "../workers/pool.ts";
import type { Corpus, CorpusSource } from "./corpus.ts";
import type { ExperimentJobs } from "./jobs.ts";
import type { Dictionaries } from "./paper-trial.ts";
import type { Scene } from "./scenes.ts";
import { DEFAULT_METHOD, type Trial } from "./trial.ts";

/** A custom dictionary learner, which `evaluate` compares with the paper's five. */
export interface Learner {
  /** Its column in the tables. */
  name: string;
  /**
   * Returns atoms of 481 non-negative values, at any scale. `frames` contains one source's magnitude spectra or, in an
   * update, a dictionary's atoms and new frames, all of unit norm. `earlier` contains the previously learnt
   * dictionaries of the same source kind. A run can resume only if this function is deterministic.
   */
  learn(
    frames: Float32Array[],
    settings: { atoms: number; seed: number; earlier: Float32Array[][] },
  ): readonly ArrayLike<number>[] | Promise<readonly ArrayLike<number>[]>;
}

export interface ExperimentSetup {
  pool: Pool<ExperimentJobs>;
  corpus: Corpus;
  atoms: number;
  seed: number;
  noiseOnly: boolean;
  /** Identify the default engine's models. */
  modelHashes: object;
  signal: AbortSignal | undefined;
}

/** Normalised histograms of atom cosine similarity, 0 to 1, within and between two sources. */
export interface AtomSimilarities {
  group: string;
  within: number[];
  between: number[];
}

export interface Method {
  name: string;
  /** A hash of all learnt arrays. */
  fingerprint: string;
  similarities: AtomSimilarities[];
  /** `read` is called lazily, when a worker becomes idle. */
  runTrial(read: () => { scene: Scene; updates: Clip[] }, illustrated: boolean): Promise<Trial>;
}

function createLearnerService(learner: Learner, { atoms, seed }: ExperimentSetup) {
  return async (frames: Spectra, earlier: readonly Spectra[]): Promise<Spectra> => {
    const learnt = await learner.learn(toVectors(frames), { atoms, seed, earlier: earlier.map(toVectors) });
    if (!(Array.isArray(learnt) && learnt.length > 0)) {
      throw new VoxsceneError(
        "INVALID_INPUT",
        `The learner "${learner.name}" returned no atoms; learn must return a non-empty array.`,
      );
    }
    return parseSpectra(`${learner.name}'s atoms`, learnt, BIN_COUNT);
  };
}

/** Figure 1's pairs: the first two sources of each group that has two. */
function selectSourcePairs(
  { speakers, noises }: Corpus,
  learnt: Dictionaries,
): { group: string; atoms: [Spectra, Spectra] }[] {
  const sources = [
    ...learnt.noises.map((atoms, index) => ({ atoms, name: noises[index]!.name, kind: "noises" })),
    ...learnt.speakers.map((atoms, index) => ({
      atoms,
      name: speakers[index]!.name,
      kind: `${speakers[index]!.sex ?? "the"} speakers`,
    })),
  ];
  return [...new Set(sources.map(({ kind }) => kind))].flatMap((kind) => {
    const [first, second] = sources.filter((source) => source.kind === kind);
    return first && second
      ? [{ group: `${kind} ${first.name} and ${second.name}`, atoms: [first.atoms, second.atoms] }]
      : [];
  });
}

async function preparePaperMethod(learner: LearnerName | Learner, setup: ExperimentSetup): Promise<Method> {
  const { pool, corpus, atoms, seed, noiseOnly, signal } = setup;
  const isCustom = typeof learner !== "string";
  const request = { name: isCustom ? learner.name : learner, learner: isCustom ? undefined : learner, atoms, seed };
  const services = isCustom ? { learn: createLearnerService(learner, setup) } : {};
  const learnAll = (sources: readonly CorpusSource[]) =>
    pool.run(
      "learnDictionaries",
      request,
      { signal },
      { ...services, getClips: () => sources.map(({ clips }) => clips) },
    );
  const [speakers, noises] = await Promise.all([learnAll(noiseOnly ? [] : corpus.speakers), learnAll(corpus.noises)]);
  const similarities = await Promise.all(
    selectSourcePairs(corpus, { speakers, noises }).map(async ({ group, atoms }) => ({
      group,
      ...(await pool.run("compareAtoms", atoms, { signal })),
    })),
  );
  // The poster uses only the random learner.
  const withPoster = learner === "random";
  return {
    name: request.name,
    fingerprint: await computeSha256(
      [...speakers, ...noises].map(({ values }) => values),
      signal,
    ),
    similarities,
    runTrial: (read, illustrated) =>
      pool.run(
        "runPaperTrial",
        { ...request, noiseOnly, withPoster, illustrated },
        { signal },
        { ...services, read, getDictionaries: () => ({ speakers, noises }) },
      ),
  };
}

async function prepareDefaultMethod({
  pool,
  corpus,
  noiseOnly,
  modelHashes,
  signal,
}: ExperimentSetup): Promise<Method> {
  const learnAll = (kind: "speaker" | "noise", sources: readonly CorpusSource[]) =>
    sources.map(({ clips }, index) =>
      pool.run("learnDefaultSource", { kind, index, clips: limitClips(clips) }, { signal }),
    );
  const sources = await Promise.all([...learnAll("speaker", corpus.speakers), ...learnAll("noise", corpus.noises)]);
  return {
    name: DEFAULT_METHOD,
    fingerprint: await computeSha256(
      [
        new TextEncoder().encode(JSON.stringify(modelHashes)),
        ...sources.flatMap(({ arrays }) => Object.values(arrays).map(({ values }) => values)),
      ],
      signal,
    ),
    similarities: [],
    runTrial: (read) => pool.run("runDefaultTrial", noiseOnly, { signal }, { read, getSources: () => sources }),
  };
}

export function prepareMethod(
  learner: LearnerName | typeof DEFAULT_METHOD | Learner,
  setup: ExperimentSetup,
): Promise<Method> {
  return learner === DEFAULT_METHOD ? prepareDefaultMethod(setup) : preparePaperMethod(learner, setup);
}
