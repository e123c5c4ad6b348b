/** Checks a library for conditions that make identification unreliable. */
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import type { LearningOptions } from "../engines/options.ts";
import type { ApiJobs } from "../jobs/index.ts";
import type { Library } from "../library/library.ts";
import type { Source, SourceKind } from "../library/source.ts";
import { Pool } from "../workers/pool.ts";
import { learnLibrary, loadSetup, type SetupOptions, toLearntSource } from "./learning.ts";

const RECOMMENDED_MIN_SECONDS = { speaker: 15, noise: 8 };

/** A condition in a library, or in audio being enrolled, that makes identification unreliable or omits audio. */
export interface LibraryWarning {
  code: "LITTLE_AUDIO" | "SOUND_ALIKE" | "AUDIO_LEFT_OUT" | "SEVERAL_SPEAKERS" | "UNLIKE_SOURCE" | "BABBLE";
  kind: SourceKind;
  names: string[];
  message: string;
}

export function findShortSources(sources: readonly Source[]): LibraryWarning[] {
  return sources.flatMap(({ kind, name, sampleCount }) => {
    const seconds = sampleCount / ANALYSIS_RATE_HZ;
    const message = `The ${kind} "${name}" has only ${seconds.toFixed(1)} s of audio; about 30 s is recommended. Enrol more.`;
    return seconds < RECOMMENDED_MIN_SECONDS[kind] ? [{ code: "LITTLE_AUDIO", kind, names: [name], message }] : [];
  });
}

/** `sources` must be learnt with `learning`. Call it once for a pool, whose workers keep the sources loaded. */
export async function findConfusableSources(
  pool: Pool<ApiJobs>,
  sources: readonly Source[],
  learning: LearningOptions,
  signal: AbortSignal | undefined,
): Promise<LibraryWarning[]> {
  const getSources = () => sources.map((source) => toLearntSource(source, learning.engine));
  const pairs = await pool.run("findConfusablePairs", learning, { signal }, { getSources });
  return pairs.map(({ kind, names }): LibraryWarning => {
    const remedy = "If they are the same source, remove one; otherwise enrol more audio for each.";
    return {
      code: "SOUND_ALIKE",
      kind,
      names,
      message: `The ${kind}s "${names.join('" and "')}" are likely to be confused. ${remedy}`,
    };
  });
}

/**
 * Returns warnings for sources with too little audio, and for confusable pairs of sources.
 * @throws `DAMAGED_LIBRARY` if any array in the library file is corrupt.
 */
export async function checkLibrary(
  library: Library,
  options: Pick<SetupOptions, "models" | "threads" | "signal" | "onProgress"> = {},
): Promise<LibraryWarning[]> {
  const { learning, threads, models, control } = await loadSetup(library, options);
  for (const { readClips, learnt } of library.contents.sources) {
    readClips();
    for (const { readArrays } of Object.values(learnt)) readArrays();
  }
  using pool = new Pool<ApiJobs>(threads, models);
  const { contents } = await learnLibrary(pool, library, learning, control);
  const similarityWarnings = await findConfusableSources(pool, contents.sources, learning, control.signal);
  return [...findShortSources(library.contents.sources), ...similarityWarnings];
}
