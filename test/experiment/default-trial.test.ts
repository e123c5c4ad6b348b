import { expect, test } from "vitest";
import { ANALYSIS_RATE_HZ } from "../../src/dsp/framing.ts";
import { findCandidates } from "../../src/experiment/default-trial.ts";

test("of overlapping turns, the one that fits the utterance best is scored", () => {
  const turns = [
    [0, 10],
    [1.9, 4.1],
    [3, 3.5],
  ].map(([startSeconds, endSeconds], index) => ({ startSeconds, endSeconds, candidates: [{ name: `${index}` }] }));
  const findForRange = (start, end) =>
    findCandidates({ start: start * ANALYSIS_RATE_HZ, end: end * ANALYSIS_RATE_HZ }, turns);
  expect([findForRange(2, 4), findForRange(2, 6), findForRange(11, 12)]).toEqual([[1], [0], []]);
});
