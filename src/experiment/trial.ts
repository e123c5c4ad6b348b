/** The measurements of one method on one scene at one SNR. Fields that do not apply are omitted. */

export const CASES = [
  "complete",
  "ground-truth",
  "unknown-noise",
  "unknown-speaker",
  "updated-noise",
  "updated-speaker",
] as const;
/** The paper's test cases, and the poster's experiment. */
export type Case = (typeof CASES)[number] | "poster";

/** The default engine's method name, alongside the learners' names. */
export const DEFAULT_METHOD = "default";

/** One side of the scene, in one case. */
export interface Outcome {
  case: Case;
  side: number;
  namedNoise?: number;
  /** Set only on the first side, and only if a change was reported. */
  changeErrorSeconds?: number;
  /** Best first. */
  rankedSpeakers?: number[];
  /** The predicted speaker under the `FacRule` "sum"; the next is under "none". */
  speakerBySum?: number;
  speakerByAllFrames?: number;
  /** The fraction of the high-energy frames that step 7 retains. */
  keptShare?: number;
  sdrDb?: number;
  /** The SDR of equation 8's speech estimate, resynthesised directly without a ratio mask. */
  literalSdrDb?: number;
  snrErrorDb?: number;
  /** For two clusters, then four. */
  missRates?: number[];
  falseAlarmRates?: number[];
}

/** Frame energies and Algorithm 5's peaks, for Figure 4. */
export interface Illustration {
  mixture: number[];
  speech: number[];
  estimate: number[];
  /** Frames, for two clusters and then four. */
  peaks: number[][];
  changeFrames: number[];
}

export interface Trial {
  outcomes: Outcome[];
  illustration?: Illustration;
}

export const CLUSTER_COUNTS = [2, 4];
