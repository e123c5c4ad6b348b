/** Updates a library's learnt arrays for an engine, in parallel. */
import crc32 from "crc-32";
import type * as z from "zod";
import { sum } from "../compute/lists.ts";
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import type { LearntSource } from "../engines/engine.ts";
import { checkEngineOptions, type LearningOptions, learningOptions, pickEngineOptions } from "../engines/options.ts";
import type { ApiJobs } from "../jobs/index.ts";
import type { Library } from "../library/library.ts";
import type { EngineName, Source } from "../library/source.ts";
import { parseOptions, pickOptions } from "../options.ts";
import { type Pool, threadOptions } from "../workers/pool.ts";
import type { Control } from "../workers/progress.ts";
import { splitProgress } from "../workers/progress.ts";
import { loadModels, modelOptions } from "./models.ts";
import { runtimeOptions, selectRuntime } from "./runtime.ts";

export const setupOptions = learningOptions.extend({
  ...modelOptions.shape,
  ...runtimeOptions.shape,
  ...threadOptions.shape,
});

/**
 * The engine, its learning options and the thread count. Omitted learning options default to those stored in the
 * library.
 */
export type SetupOptions = z.input<typeof setupOptions> & Control;

export async function loadSetup(library: Library, { signal, onProgress, ...options }: SetupOptions) {
  const { threads, engine, models: selection, runtime } = parseOptions(setupOptions, options);
  checkEngineOptions(engine, options);
  const stored = pickOptions(learningOptions, library.contents.learning[engine] ?? {});
  const explicit = pickOptions(learningOptions, options);
  // Stored thresholds apply only to the stored learner.
  const inherited =
    explicit.learner && explicit.learner !== stored.learner ? { atoms: stored.atoms, seed: stored.seed } : stored;
  const learning = parseOptions(learningOptions, { ...inherited, ...explicit, engine });
  const models = selectRuntime(await loadModels(selection, engine), runtime);
  return { learning, threads, models, control: { signal, onProgress } };
}

export function toLearntSource({ kind, name, learnt }: Source, engine: EngineName): LearntSource {
  return { kind, name, arrays: learnt[engine]!.readArrays() };
}

/** Learns each source whose stored recipe does not match `options` and this version's models. */
export async function learnLibrary(
  pool: Pool<ApiJobs>,
  library: Library,
  options: LearningOptions,
  control: Control,
): Promise<Library> {
  const { sources } = library.contents;
  const { engine } = options;
  const plan = await pool.run("planLearning", options, { signal: control.signal });
  const getPredecessors = (index: number) =>
    plan.inOrder ? sources.slice(0, index).filter(({ kind }) => kind === sources[index]!.kind) : [];
  const recipes = sources.map((_, index) => {
    const checksums = getPredecessors(index).map(({ checksum }) => checksum);
    return checksums.length > 0 ? `${plan.recipe} after ${crc32.str(checksums.join())}` : plan.recipe;
  });
  const staleness = sources.map(({ learnt }, index) => Number(learnt[engine]?.recipe !== recipes[index]));
  const controls = splitProgress(control, staleness);
  // Each job has the priority of the whole library, so that a large one does not delay short analyses.
  const durationSeconds =
    sum(sources.map(({ sampleCount }, index) => staleness[index]! * sampleCount)) / ANALYSIS_RATE_HZ;

  const learning = new Map<Source, Promise<Source>>();
  async function learn(source: Source, index: number): Promise<Source> {
    if (!staleness[index]) return source;
    const earlier = await Promise.all(getPredecessors(index).map((other) => learning.get(other)!));
    const read = () => ({
      source: { kind: source.kind, name: source.name, clips: source.readClips() },
      earlier: earlier.map((other) => toLearntSource(other, engine)),
    });
    const arrays = await pool.run("learn", options, { ...controls[index], durationSeconds }, { read });
    controls[index]!.onProgress?.(1);
    return { ...source, learnt: { ...source.learnt, [engine]: { recipe: recipes[index], readArrays: () => arrays } } };
  }
  for (const [index, source] of sources.entries()) learning.set(source, learn(source, index));
  return library.with(await Promise.all(learning.values()), { [engine]: pickEngineOptions(engine, options) });
}
