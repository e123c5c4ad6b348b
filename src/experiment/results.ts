/** Queries over the trials of a completed experiment. */
import type { Corpus, Sex } from "./corpus.ts";
import type { GridTrial } from "./grid.ts";
import { dependsOnSex, MEASURES, type MeasureName, type Query } from "./measures.ts";
import type { Method } from "./methods.ts";
import { getPublishedValue } from "./published.ts";
import { PAPER_SNRS_DB, type Side } from "./scenes.ts";
import { type Figure, type Sample, summarizeSamples } from "./statistics.ts";
import { CASES, type Case, type Outcome } from "./trial.ts";

export interface Experiment {
  corpus: Corpus;
  methods: readonly Pick<Method, "name" | "similarities">[];
  scenes: readonly Side[][];
  trials: readonly GridTrial[];
  atoms: number;
  seed: number;
  noiseOnly: boolean;
}

/**
 * One row of `results.csv`: a measured value, its 95 % confidence interval, its sample count, and the published value.
 */
export interface ResultRow extends Query, Figure {
  unit: string;
  published: number | undefined;
}

interface Observation {
  scene: number;
  side: Side;
  outcome: Outcome;
}

const createKey = (learner: string, name: Case, snrDb: number) => JSON.stringify([learner, name, snrDb]);

export class Results {
  readonly experiment: Experiment;
  readonly learners: string[];
  /** Both sexes, or `[undefined]` if the corpus does not specify them. */
  readonly sexes: (Sex | undefined)[];
  readonly #observations = new Map<string, Observation[]>();

  constructor(experiment: Experiment) {
    this.experiment = experiment;
    this.learners = experiment.methods.map(({ name }) => name);
    this.sexes = experiment.corpus.speakers[0]!.sex ? ["male", "female"] : [undefined];
    for (const { method, snrDb, scene, sides, outcomes } of experiment.trials) {
      for (const outcome of outcomes) {
        this.#observations
          .getOrInsert(createKey(method, outcome.case, snrDb), [])
          .push({ scene, side: sides[outcome.side]!, outcome });
      }
    }
  }

  getObservations({ learner, case: name, snrDb, sex, noise }: Omit<Query, "measure">): Observation[] {
    const { speakers, noises } = this.experiment.corpus;
    return (this.#observations.get(createKey(learner, name, snrDb)) ?? []).filter(
      ({ side }) => (!sex || speakers[side.speaker]!.sex === sex) && (!noise || noises[side.noise]!.name === noise),
    );
  }

  /** Pools the samples of `queries`, which must have the same measure. */
  computeFigure(...queries: Query[]): Figure | undefined {
    const samples = queries.flatMap((query) => [...this.#getSamples(query).values()]);
    return summarizeSamples(samples, MEASURES[queries[0]!.measure].statistic);
  }

  /** The per-utterance paired difference between `queries` and the same queries with `change` applied. */
  computeDifference(queries: readonly Query[], change: Partial<Query>): Figure | undefined {
    const samples = queries.flatMap((query) => {
      const others = this.#getSamples({ ...query, ...change });
      return [...this.#getSamples(query)]
        .filter(([key]) => others.has(key))
        .map(([key, { value, cluster }]) => ({ value: value - others.get(key)!.value, cluster }));
    });
    return summarizeSamples(samples, MEASURES[queries[0]!.measure].unit === "%" ? "points" : "mean");
  }

  /** Every figure that was measured. */
  toRows(): ResultRow[] {
    return this.learners.flatMap((learner) =>
      [...CASES, "poster" as const].flatMap((name) =>
        PAPER_SNRS_DB.flatMap((snrDb) =>
          (Object.keys(MEASURES) as MeasureName[]).flatMap((measure) =>
            this.#toQueryRows({ learner, case: name, snrDb, measure }),
          ),
        ),
      ),
    );
  }

  /** One row overall, one per sex and, for the accuracies of the complete case, one per noise. */
  #toQueryRows(baseQuery: Query): ResultRow[] {
    const { measure } = baseQuery;
    const sexes = dependsOnSex(measure) ? this.sexes.filter((sex) => sex) : [];
    const byNoise = baseQuery.case === "complete" && (measure === "speaker-accuracy" || measure === "noise-accuracy");
    const noises = byNoise ? this.experiment.corpus.noises.map(({ name }) => name) : [];
    return [
      baseQuery,
      ...sexes.map((sex) => ({ ...baseQuery, sex })),
      ...noises.map((noise) => ({ ...baseQuery, noise })),
    ].flatMap((query) => {
      const computeFigure = this.computeFigure(query);
      return computeFigure
        ? [{ ...query, ...computeFigure, unit: MEASURES[measure].unit, published: getPublishedValue(query) }]
        : [];
    });
  }

  /** Keyed by scene and side. */
  #getSamples(query: Query): Map<string, Sample> {
    const { read, cluster } = MEASURES[query.measure];
    const samples = new Map<string, Sample>();
    for (const { scene, side, outcome } of this.getObservations(query)) {
      const value = Number(read(outcome, side));
      if (Number.isFinite(value)) samples.set(`${scene} ${outcome.side}`, { value, cluster: side[cluster] });
    }
    return samples;
  }
}
