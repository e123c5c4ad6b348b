import type * as z from "zod";
import type { AsnaProblem, AsnaSolution } from "../engines/paper/solve.ts";
import type { ApiJobs } from "../jobs/index.ts";
import { parseOptions } from "../options.ts";
import { Pool, threadOptions } from "../workers/pool.ts";
import type { Control } from "../workers/progress.ts";

/**
 * The active-set Newton algorithm: for each observation, the non-negative weights of the atoms that minimise the
 * generalised Kullback-Leibler divergence. Solutions are in the order of the observations.
 */
export async function solveAsna(
  problem: AsnaProblem,
  { signal, onProgress, ...options }: z.input<typeof threadOptions> & Control = {},
): Promise<AsnaSolution[]> {
  const { threads } = parseOptions(threadOptions, options);
  using pool = new Pool<ApiJobs>(threads);
  return await pool.run("solveAsna", problem, { signal, onProgress });
}
