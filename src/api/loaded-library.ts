/** A library that is ready for the jobs of one pool. */
import type { LearntSource } from "../engines/engine.ts";
import type { LearningOptions } from "../engines/options.ts";
import { VoxsceneError } from "../errors.ts";
import type { ApiJobs } from "../jobs/index.ts";
import { Library } from "../library/library.ts";
import type { AnalysisResult } from "../result/result.ts";
import type { Pool } from "../workers/pool.ts";
import type { Control } from "../workers/progress.ts";
import { computeSha256 } from "./hash.ts";
import { learnLibrary, toLearntSource } from "./learning.ts";

export interface LoadedLibrary {
  /** Unique within the pool, whose workers cache a loaded engine under it. */
  id: number;
  sources: LearntSource[];
  names: ReadonlySet<string>;
  /** The hash is computed while the first worker starts; an analysis awaits it only at its end. */
  provenance: Promise<AnalysisResult["library"]>;
}

export function checkIsLibrary(library: unknown): Library {
  if (library instanceof Library) return library;
  const message = "library is not a Library. Pass the result of Library.fromBytes, readLibrary or enroll.";
  throw new VoxsceneError("INVALID_OPTION", message);
}

function describeLibrary(library: Library): LoadedLibrary["provenance"] {
  const { sources } = library;
  const speakerCount = sources.filter(({ kind }) => kind === "speaker").length;
  if (sources.length === 0) return Promise.resolve(null);
  return computeSha256(library.iterateSlices()).then((hash) => ({
    sha256: hash,
    speakerCount,
    noiseCount: sources.length - speakerCount,
  }));
}

/** Learns the sources that are stale for `learning`. */
export async function loadLibrary(
  pool: Pool<ApiJobs>,
  library: Library,
  learning: LearningOptions,
  control: Control,
  id = 0,
): Promise<LoadedLibrary> {
  if (learning.engine === "paper" && library.sources.length === 0) {
    const message =
      'engine is "paper", which requires a library of speakers and noises. Pass one, or use the default engine.';
    throw new VoxsceneError("LIBRARY_NEEDED", message);
  }
  const learningPromise = learnLibrary(pool, library, learning, control);
  const provenance = describeLibrary(library);
  // If learning fails, nothing awaits the hash, and the library's file may be closed under it.
  provenance.catch(() => {});
  const learnt = await learningPromise;
  const sources = learnt.contents.sources.map((source) => toLearntSource(source, learning.engine));
  return { id, sources, names: new Set(sources.map(({ name }) => name)), provenance };
}
