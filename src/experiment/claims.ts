/** Tests the paper's claims against the measured figures. Claims about learners that were not run are omitted. */
import { LEARNER_NAMES } from "../dictionary/learner-names.ts";
import type { MeasureName, Query } from "./measures.ts";
import { PUBLISHED_SDRS_DB } from "./published.ts";
import type { Results } from "./results.ts";
import { PAPER_SNRS_DB } from "./scenes.ts";
import type { Figure } from "./statistics.ts";

/** "undecided" means that the confidence intervals are consistent with both outcomes. */
export type Verdict = "holds" | "holds in part" | "does not hold" | "undecided";

export interface Claim {
  claim: string;
  verdict: Verdict;
  /** A description of the test criterion. */
  test: string;
  evidence: { label: string; figure: Figure; unit: string }[];
}

const CLAIMED_FAC_GAIN = 15;
/** An update that recovers this fraction of the loss counts as "comparable". */
const RECOVERED_FRACTION = 0.75;
/** Figure 5's values are known only from the text's rounded means. */
const SDR_TOLERANCE_DB = 2;

function createQueries(measure: MeasureName, learners: readonly string[], snrsDb: readonly number[]): Query[] {
  return learners.flatMap((learner) => snrsDb.map((snrDb) => ({ measure, learner, snrDb, case: "complete" as const })));
}

function testFacGain(results: Results, learners: readonly string[]): Claim {
  const computeGain = (subset: readonly string[]) =>
    results.computeDifference(createQueries("speaker-accuracy", subset, [0]), {
      measure: "speaker-accuracy-without-fac",
    })!;
  const { low, high } = computeGain(["tdcs-0.8"]);
  const hasGain = low > 0 || computeGain(learners).low > 0;
  const isSmaller = high < CLAIMED_FAC_GAIN;
  return {
    claim: `The fac rule gains about ${CLAIMED_FAC_GAIN} points of speaker accuracy at 0 dB`,
    verdict: isSmaller ? (hasGain ? "holds in part" : "does not hold") : low > 0 ? "holds" : "undecided",
    test: `With TDCS-0.8, as in the paper, the gain's interval lies above 0 and reaches ${CLAIMED_FAC_GAIN}. It holds in part if there is a smaller gain, with that learner or with all together.`,
    evidence: [
      ...learners.map((learner) => ({ label: `gain with ${learner}`, figure: computeGain([learner]), unit: "points" })),
      { label: "gain with all together", figure: computeGain(learners), unit: "points" },
    ],
  };
}

function testBestLearner(results: Results, learners: readonly string[]): Claim {
  const queries = createQueries("speaker-accuracy", ["tdcs-0.8"], [0, 10, 20]);
  const evidence = learners
    .filter((learner) => learner !== "tdcs-0.8")
    .map((learner) => ({
      label: `lead over ${learner}`,
      figure: results.computeDifference(queries, { learner })!,
      unit: "points",
    }));
  const isBehind = evidence.some(({ figure }) => figure.high < 0);
  return {
    claim: "TDCS-0.8 names speakers best from 0 dB up",
    verdict: isBehind ? "does not hold" : evidence.every(({ figure }) => figure.low > 0) ? "holds" : "undecided",
    test: "Over 0, 10 and 20 dB, the interval of its lead over each other learner lies above 0.",
    evidence,
  };
}

function testRecovery(
  results: Results,
  learners: readonly string[],
  measure: MeasureName,
  subject: string,
  unit: string,
): Claim {
  const complete = createQueries(measure, learners, [-10, 0]);
  const cost = results.computeDifference(complete, { case: "unknown-noise" })!;
  const updated = complete.map((query) => ({ ...query, case: "updated-noise" as const }));
  const gain = results.computeDifference(updated, { case: "unknown-noise" })!;
  const requiredGain = RECOVERED_FRACTION * cost.value;
  const positiveVerdict = gain.value >= requiredGain ? "holds" : "holds in part";
  return {
    claim: `An updated dictionary recovers the ${subject} that an unknown noise costs`,
    verdict: gain.low > 0 ? positiveVerdict : gain.high < requiredGain ? "does not hold" : "undecided",
    test: `Over all learners at −10 and 0 dB, the update's gain has an interval above 0 and is at least ${100 * RECOVERED_FRACTION} % of the cost.`,
    evidence: [
      { label: "cost of an unknown noise", figure: cost, unit },
      { label: "gain of the update", figure: gain, unit },
    ],
  };
}

function testEquation8(results: Results, learners: readonly string[]): Claim {
  const collectEvidence = (measure: MeasureName, label: string) =>
    PAPER_SNRS_DB.map((snrDb) => ({
      label: `${label} at ${snrDb} dB`.replace("-", "−"),
      figure: results.computeFigure(...createQueries(measure, learners, [snrDb]))!,
      unit: "dB",
    }));
  const literal = collectEvidence("sdr-equation-8", "as written");
  const requiredSdrsDb = PUBLISHED_SDRS_DB.map((sdrDb) => sdrDb - SDR_TOLERANCE_DB);
  const isBelowRequired = literal.some(({ figure }, index) => figure.high < requiredSdrsDb[index]!);
  return {
    claim: `Equation 8 as written gives Figure 5's SDRs, about ${PUBLISHED_SDRS_DB.join(", ")} dB`,
    verdict: isBelowRequired
      ? "does not hold"
      : literal.every(({ figure }, index) => figure.low >= requiredSdrsDb[index]!)
        ? "holds"
        : "undecided",
    test: `Over all learners, its interval comes within ${SDR_TOLERANCE_DB} dB of each. The mask, speech / (speech + noise), is shown beside it.`,
    evidence: [...literal, ...collectEvidence("sdr", "the mask")],
  };
}

export function testClaims(results: Results): Claim[] {
  const learners = LEARNER_NAMES.filter((name) => results.learners.includes(name));
  if (results.experiment.noiseOnly || learners.length === 0) return [];
  const hasTdcs = learners.includes("tdcs-0.8");
  return [
    ...(hasTdcs ? [testFacGain(results, learners)] : []),
    ...(hasTdcs && learners.length > 1 ? [testBestLearner(results, learners)] : []),
    testRecovery(results, learners, "speaker-accuracy", "speaker accuracy", "points"),
    testRecovery(results, learners, "sdr", "SDR", "dB"),
    testEquation8(results, learners),
  ];
}
