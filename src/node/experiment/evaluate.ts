/** Runs the paper's experiments on directories of audio, and writes `results.csv` and `report.html`. */
import { join } from "node:path";
import * as z from "zod";
import { computeModelHashes, loadModels, modelOptions } from "../../api/models.ts";
import { LEARNER_NAMES } from "../../dictionary/learner-names.ts";
import { learningOptions } from "../../engines/options.ts";
import { VoxsceneError } from "../../errors.ts";
import { type Claim, testClaims } from "../../experiment/claims.ts";
import { toResultsCsv } from "../../experiment/csv.ts";
import { runGrid } from "../../experiment/grid.ts";
import type { ExperimentJobs } from "../../experiment/jobs.ts";
import { type Learner, prepareMethod } from "../../experiment/methods.ts";
import { type ResultRow, Results } from "../../experiment/results.ts";
import { planScenes } from "../../experiment/scenes.ts";
import { DEFAULT_METHOD } from "../../experiment/trial.ts";
import { parseOptions } from "../../options.ts";
import { Pool, threadOptions } from "../../workers/pool.ts";
import type { Control } from "../../workers/progress.ts";
import { createDirectory } from "../files.ts";
import { OutputLedger } from "../output-ledger.ts";
import { corpusOptions, readCorpus } from "./corpus.ts";
import { openTrialStore } from "./trial-store.ts";

const METHODS = [...LEARNER_NAMES, DEFAULT_METHOD] as const;
const OWNER = "evaluate";
const QUICK_SCENES = 4;
/** When a scene's two sources are treated as unknown, a third must remain as a substitute. */
const MIN_SOURCES = 3;

export const evaluateOptions = corpusOptions.extend({
  learners: z
    .array(z.enum(METHODS))
    .default([...METHODS])
    .describe("the columns: the paper's learners, and the default engine"),
  quick: z.boolean().default(false).describe(`run only ${QUICK_SCENES} scenes, unless --scenes is set`),
  noiseOnly: z
    .boolean()
    .default(false)
    .describe("measure only noise classification and change detection, which is fast"),
  atoms: learningOptions.shape.atoms.describe("atoms in each dictionary"),
  ...modelOptions.shape,
  ...threadOptions.shape,
});

/** Options of `evaluate`. */
export type EvaluateOptions = z.input<typeof evaluateOptions> &
  Control & {
    /** Custom learners, each an additional column. They run on the calling thread. */
    ownLearners?: readonly Learner[];
  };

/** The results of `evaluate`, and the paths of its output files. */
export interface Evaluation {
  rows: ResultRow[];
  claims: Claim[];
  csvPath: string;
  reportPath: string;
}

function checkOwnLearners(ownLearners: readonly Learner[]): void {
  const names = new Set<string>(METHODS);
  for (const learner of ownLearners) {
    if (typeof learner?.learn !== "function" || typeof learner.name !== "string" || names.has(learner.name)) {
      throw new VoxsceneError(
        "INVALID_OPTION",
        `ownLearners contains "${learner?.name}"; each entry must have a learn function and a unique name.`,
      );
    }
    names.add(learner.name);
  }
}

/**
 * Reruns the paper's experiments on a corpus, and writes `results.csv` and `report.html` into `out`. Completed trials
 * are cached there in `trials.jsonl`, so a later call runs only the missing ones: after an interruption, or with more
 * scenes or learners.
 * @throws VoxsceneError `CANNOT_WRITE`, before any trial, if a conflicting file is not an unchanged output.
 */
export async function evaluate({
  signal,
  onProgress,
  ownLearners = [],
  ...rawOptions
}: EvaluateOptions): Promise<Evaluation> {
  const {
    out,
    learners,
    quick,
    scenes: sceneCount,
    threads,
    models: modelSelection,
    ...options
  } = parseOptions(evaluateOptions, rawOptions);
  checkOwnLearners(ownLearners);
  const columns = [...METHODS.filter((name) => learners.includes(name)), ...ownLearners];
  if (columns.length === 0)
    throw new VoxsceneError(
      "INVALID_OPTION",
      "learners is empty; it must have at least one entry. Omit it to run all learners.",
    );
  const [csvPath, reportPath] = [join(out, "results.csv"), join(out, "report.html")];
  const ledger = await OutputLedger.open(out);
  await ledger.checkWritable([csvPath, reportPath], OWNER);
  const models = learners.includes(DEFAULT_METHOD) ? await loadModels(modelSelection) : undefined;
  using pool = new Pool<ExperimentJobs>(threads, models);
  const corpus = await readCorpus(options, MIN_SOURCES, (path) => pool.run("decode", path, { signal }));
  await createDirectory(out);
  const store = await openTrialStore(join(out, "trials.jsonl"));
  const setting = { ...options, pool, corpus, signal, modelHashes: await computeModelHashes(models) };
  const methods = await Promise.all(columns.map((learner) => prepareMethod(learner, setting)));
  const scenes = planScenes(corpus, options.seed, sceneCount ?? (quick ? QUICK_SCENES : undefined));
  const trials = await runGrid(setting, methods, scenes, store, (progress) => onProgress?.(progress));
  const results = new Results({ ...options, corpus, methods, scenes, trials });
  const evaluation = { rows: results.toRows(), claims: testClaims(results), csvPath, reportPath };
  await ledger.writeFile(csvPath, toResultsCsv(evaluation.rows), OWNER);
  // Imported lazily: the plotting libraries are slow to load, and only the report uses them.
  const { renderReportPage } = await import("../../experiment/report/page.ts");
  await ledger.writeFile(reportPath, renderReportPage(results, evaluation.claims), OWNER);
  return evaluation;
}
