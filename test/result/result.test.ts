import * as fc from "fast-check";
import { expect, test } from "vitest";
import { normalizeSpans } from "../../src/result/normalize.ts";
import { findOverlapRanges } from "../../src/result/overlap.ts";
import { complementRanges, intersectRanges, uniteRanges } from "../../src/result/ranges.ts";
import { parseResult } from "../../src/result/read.ts";
import { summarizeSpeakers } from "../../src/result/speakers.ts";
import { CONVERSATION, createResult } from "../report/results.ts";

const ranges = fc.array(
  fc
    .tuple(fc.nat(30), fc.integer({ min: 1, max: 9 }))
    .map(([index, length]) => ({ startSeconds: index, endSeconds: index + length })),
);
const covers = (list, time) => list.some(({ startSeconds, endSeconds }) => startSeconds < time && time < endSeconds);

test("union, intersection and complement match set operations", async () => {
  await fc.assert(
    fc.property(ranges, ranges, (first, second) => {
      for (let time = 0.5; time < 42; time++) {
        expect(covers(uniteRanges(first), time)).toBe(covers(first, time));
        expect(covers(complementRanges(uniteRanges(first)), time)).toBe(!covers(first, time));
        expect(covers(intersectRanges(uniteRanges(first), uniteRanges(second)), time)).toBe(
          covers(first, time) && covers(second, time),
        );
      }
    }),
  );
});

test("spans end within the recording, and an unknown speaker never has an enrolled source's label", () => {
  const span = (startSeconds, endSeconds, snrDb) => ({
    startSeconds,
    endSeconds,
    name: null,
    label: "voice-1",
    candidates: [],
    snrDb,
  });
  const spans = {
    backgrounds: [span(0, 0.99)],
    turns: [span(0.12345, 1.02, Infinity), span(1.01, 1.02, 0)],
    music: [],
  };
  const { backgrounds, turns } = normalizeSpans(spans, new Set(["voice-1"]), 1.0005);
  expect(backgrounds[0].endSeconds).toBe(1.0005);
  expect(turns).toEqual([{ ...span(0.123, 1.0005, 99), label: "unknown-voice-1" }]);
});

const labelledTurns = fc
  .array(fc.tuple(fc.nat(30), fc.integer({ min: 1, max: 9 }), fc.constantFrom("ada", "bo", "voice-1")))
  .map(
    (rows) =>
      createResult(
        rows.map(([start, length, label]) => [start, start + length, label]),
        [],
        40,
      ).turns,
  );
const SAMPLE_TIMES = Array.from({ length: 40 }, (_, index) => index + 0.5);
const getActiveLabels = (turns, time) => turns.filter((turn) => covers([turn], time)).map(({ label }) => label);

test("overlap and talk time match a count of the active labels in each second", async () => {
  await fc.assert(
    fc.property(labelledTurns, (turns) => {
      const overlaps = findOverlapRanges(turns);
      for (const time of SAMPLE_TIMES)
        expect(covers(overlaps, time)).toBe(new Set(getActiveLabels(turns, time)).size > 1);
      for (const { label, talkSeconds } of summarizeSpeakers(turns)) {
        expect(talkSeconds).toBe(SAMPLE_TIMES.filter((time) => getActiveLabels(turns, time).includes(label)).length);
      }
    }),
    { numRuns: 200 },
  );
});

test("normalisation sorts turns, preserves overlap between labels, and merges it within one", async () => {
  await fc.assert(
    fc.property(labelledTurns, (input) => {
      const { turns } = normalizeSpans({ backgrounds: [], turns: input, music: [] }, new Set(), 40);
      const starts = turns.map(({ startSeconds }) => startSeconds);
      expect(starts).toEqual(starts.toSorted((first, second) => first - second));
      for (const time of SAMPLE_TIMES) {
        expect(getActiveLabels(turns, time).sort()).toEqual([...new Set(getActiveLabels(input, time))].sort());
      }
    }),
    { numRuns: 200 },
  );
});

test("music is sorted, united, rounded and clamped to the recording", () => {
  const input = createResult([], [], 10, [
    [8, 12],
    [1.00049, 3],
    [2, 4],
    [11, 13],
  ]);
  expect(normalizeSpans(input, new Set(), 10).music).toEqual([
    { startSeconds: 1, endSeconds: 4 },
    { startSeconds: 8, endSeconds: 10 },
  ]);
});

test("parsing preserves music, and recomputes speakers from edited turns", () => {
  expect(parseResult(JSON.stringify(CONVERSATION))).toEqual(CONVERSATION);
  expect(parseResult(JSON.stringify({ ...CONVERSATION, turns: CONVERSATION.turns.slice(1) })).speakers).toEqual([
    { label: "voice-1", name: null, talkSeconds: 1, turnCount: 1 },
    { label: "bo", name: "bo", talkSeconds: 5, turnCount: 1 },
    { label: "ada", name: "ada", talkSeconds: 3, turnCount: 1 },
  ]);
  expect(() => parseResult(JSON.stringify({ ...CONVERSATION, music: [{ startSeconds: 1 }] }))).toThrow(
    "music.0.endSeconds",
  );
});

test("text that is not a result is rejected", async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.json(), fc.string()), (text) => {
      expect(() => parseResult(text)).toThrow(expect.objectContaining({ code: "INVALID_RESULT" }));
    }),
    { numRuns: 300 },
  );
  expect(() => parseResult('{"formatVersion":2}', "a.json")).toThrow("a.json has the newer format 2");
});
