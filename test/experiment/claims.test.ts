import { expect, test } from "vitest";
import { testClaims } from "../../src/experiment/claims.ts";
import { PUBLISHED_SDRS_DB } from "../../src/experiment/published.ts";
import { Results } from "../../src/experiment/results.ts";
import { PAPER_SNRS_DB } from "../../src/experiment/scenes.ts";

/** The verdicts on 400 synthetic scenes with the given speaker identification accuracies. */
function computeVerdicts({ tdcs, random, withoutFac, unknown, updated, literalLossDb }) {
  const trials = ["random", "tdcs-0.8"].flatMap((method) =>
    PAPER_SNRS_DB.flatMap((snrDb, snr) =>
      Array.from({ length: 400 }, (_, scene) => {
        const speaker = scene % 16;
        const predictSpeaker = (accuracy) => (scene < 400 * accuracy ? speaker : -1);
        const createOutcome = (name, accuracy) => ({
          case: name,
          side: 0,
          rankedSpeakers: [predictSpeaker(accuracy)],
          sdrDb: 10 * accuracy,
        });
        const complete = {
          ...createOutcome("complete", method === "random" ? random : tdcs),
          speakerByAllFrames: predictSpeaker(withoutFac),
          literalSdrDb: PUBLISHED_SDRS_DB[snr] - literalLossDb,
        };
        const outcomes = [complete, createOutcome("unknown-noise", unknown), createOutcome("updated-noise", updated)];
        return { method, snrDb, scene, sides: [{ speaker, noise: scene % 9 }], outcomes };
      }),
    ),
  );
  const methods = [{ name: "random" }, { name: "tdcs-0.8" }];
  return testClaims(new Results({ corpus: { speakers: [{}] }, methods, trials })).map(({ verdict }) => verdict);
}

test("figures that match the paper's confirm every claim", () => {
  const figures = { tdcs: 0.7, random: 0.6, withoutFac: 0.5, unknown: 0.4, updated: 0.65, literalLossDb: 0 };
  expect(computeVerdicts(figures)).toEqual(Array(5).fill("holds"));
});

test("figures that contradict the paper's refute every claim", () => {
  const figures = { tdcs: 0.5, random: 0.6, withoutFac: 0.6, unknown: 0.4, updated: 0.4, literalLossDb: 8 };
  expect(computeVerdicts(figures)).toEqual(Array(5).fill("does not hold"));
});

test("smaller effects hold in part, and a tie is undecided", () => {
  const figures = { tdcs: 0.7, random: 0.7, withoutFac: 0.65, unknown: 0.4, updated: 0.5, literalLossDb: 0 };
  expect(computeVerdicts(figures).slice(0, 4)).toEqual([
    "holds in part",
    "undecided",
    "holds in part",
    "holds in part",
  ]);
});
