import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createSource } from "../../src/library/clips.ts";
import { Library } from "../../src/library/library.ts";
import { parseResult } from "../../src/result/read.ts";
import { createReview, toResult } from "../../web/model/conversion.ts";
import {
  addSpan,
  assignSource,
  assignSpan,
  deleteSpan,
  EditError,
  joinWithNext,
  moveEdge,
  splitSpan,
} from "../../web/model/edits.ts";
import { parseIdentity, parseName } from "../../web/model/identity.ts";
import { applyAnalysis } from "../../web/model/reanalysis.ts";
import { applyRenames, findRenames, getLibraryKey } from "../../web/model/renames.ts";
import { getLabel, isPinned, SOURCE_KINDS } from "../../web/model/review.ts";
import { CONVERSATION, createResult, RESULT } from "../report/results.ts";

const DURATION_SECONDS = 40;
const RUNS = { numRuns: 300 };

/** Parses rows such as `"1 3 ada, 3 6 voice-1"`. */
function parseRows(text) {
  return text.split(", ").map((row) => row.split(" ").map((field, index) => (index < 2 ? Number(field) : field)));
}

const createAnalysis = (turns, backgrounds = "0 20 cafe") => createResult(parseRows(turns), parseRows(backgrounds));
const formatRows = (spans) =>
  spans.map((span) => [span.startSeconds, span.endSeconds, span.label, ...(span.corrected ?? [])].join(" ")).join(", ");
const formatTurns = (review) => formatRows(toResult(review).turns);
const formatBackgrounds = (review) => formatRows(toResult(review).backgrounds);
const listLanes = (review) => review.sources.speaker.map(getLabel);

const anySteps = fc.array(fc.tuple(fc.nat(4), fc.integer({ min: 1, max: 6 })), { maxLength: 4 });
const anyLabels = (labels) => fc.shuffledSubarray(labels, { minLength: 1 });
const anyAnalysis = fc
  .tuple(
    anyLabels(["ada", "bo", "voice-1", "voice-2", "voice-3"]),
    fc.array(anySteps, { minLength: 5, maxLength: 5 }),
    anyLabels(["cafe", "place-1", "place-2"]),
    fc.uniqueArray(fc.integer({ min: 1, max: DURATION_SECONDS - 1 }), { maxLength: 4 }),
  )
  .map(([speakers, lanes, noises, changes]) => {
    const turns = speakers.flatMap((label, index) => {
      let seconds = 0;
      return lanes[index].map(([pause, length]) => {
        seconds += pause + length;
        return [seconds - length, seconds, label];
      });
    });
    const edges = [0, ...changes.toSorted((first, second) => first - second), DURATION_SECONDS];
    const backgrounds = edges.slice(1).map((end, index) => [edges[index], end, noises[index % noises.length]]);
    turns.sort(([first], [second]) => first - second);
    return createResult(turns, backgrounds, DURATION_SECONDS);
  });

const anySeconds = fc.integer({ min: -2000, max: 43_000 }).map((milliseconds) => milliseconds / 1000);
const anyEdit = fc.record({
  type: fc.constantFrom("move", "assign", "add", "delete", "split", "join", "assignSource"),
  kind: fc.constantFrom("speaker", "speaker", "noise"),
  index: fc.nat(50),
  edge: fc.constantFrom("start", "end"),
  times: fc.tuple(anySeconds, anySeconds),
  identity: fc.oneof(fc.constantFrom("ada", "bo", "cy", null), fc.nat(50)),
});
const anyEdits = fc.array(anyEdit, { maxLength: 12 });

function applyEdit(review, { type, kind, index, edge, times, identity: choice }) {
  const spans = review.spans[kind];
  if (spans.length === 0) return review;
  const span = spans[index % spans.length];
  const identity = typeof choice === "number" ? { sourceId: spans[choice % spans.length].sourceId } : { name: choice };
  const edits = {
    move: () => moveEdge(review, span, edge, times[0]),
    assign: () => assignSpan(review, span, identity),
    add: () => addSpan(review, kind, { startSeconds: times[0], endSeconds: times[1] }, identity),
    delete: () => deleteSpan(review, span),
    split: () => splitSpan(review, span, span.startSeconds + times[0] / 10),
    join: () => joinWithNext(review, span),
    assignSource: () => assignSource(review, kind, span.sourceId, identity),
  };
  try {
    return edits[type]();
  } catch (error) {
    if (error instanceof EditError) return review;
    throw error;
  }
}

const anyReview = fc
  .tuple(anyAnalysis, anyEdits)
  .map(([analysis, edits]) => edits.reduce(applyEdit, createReview(analysis)));

function expectValid(review) {
  const { turns, backgrounds } = parseResult(JSON.stringify(toResult(review)));
  const expectSorted = (times) => expect(times).toEqual(times.toSorted((first, second) => first - second));
  expectSorted(turns.map((turn) => turn.startSeconds));
  for (const lane of Map.groupBy(turns, ({ label }) => label).values()) {
    expectSorted([0, ...lane.flatMap((turn) => [turn.startSeconds, turn.endSeconds]), DURATION_SECONDS]);
  }
  expect([...backgrounds.map((span) => span.startSeconds), DURATION_SECONDS]).toEqual([
    0,
    ...backgrounds.map((span) => span.endSeconds),
  ]);
  const spans = Object.values(review.spans).flat();
  expect(spans.filter((span) => span.endSeconds <= span.startSeconds || span.id >= review.nextSpanId)).toEqual([]);
  expect(new Set(spans.map(({ id }) => id)).size).toBe(spans.length);
  for (const kind of SOURCE_KINDS) {
    const unmerged = review.sources[kind].filter(({ mergedInto }) => mergedInto === undefined);
    expect(new Set(unmerged.map(getLabel)).size).toBe(unmerged.length);
    for (const { sourceId } of review.spans[kind]) expect(unmerged).toContain(review.sources[kind][sourceId]);
  }
}

describe("laws", () => {
  test("a result converts to a review and back unchanged", async () => {
    for (const result of [RESULT, CONVERSATION]) expect(toResult(createReview(result))).toEqual(result);
    await fc.assert(
      fc.property(anyReview, (review) => {
        expect(toResult(createReview(toResult(review)))).toEqual(toResult(review));
      }),
      RUNS,
    );
  });

  test("edits and analyses keep a review valid, keep every tag and lane, and do not mutate it", async () => {
    const anyStep = fc.oneof({ arbitrary: anyEdit, weight: 4 }, { arbitrary: anyAnalysis, weight: 1 });
    await fc.assert(
      fc.property(anyAnalysis, fc.array(anyStep, { maxLength: 14 }), (analysis, steps) => {
        let review = createReview(analysis);
        for (const step of steps) {
          const json = JSON.stringify(review);
          const next = "turns" in step ? applyAnalysis(review, step) : applyEdit(review, step);
          expect(JSON.stringify(review)).toBe(json);
          expectValid(next);
          for (const kind of SOURCE_KINDS) {
            for (const { id, tag } of review.sources[kind]) if (tag) expect(next.sources[kind][id].tag).toBe(tag);
          }
          review = next;
        }
      }),
      { numRuns: 150 },
    );
  });

  test("applying the same analysis again changes no span", async () => {
    // The order of simultaneous turns is unspecified.
    const describeSpans = (review) => [formatTurns(review).split(", ").sort(), formatBackgrounds(review)];
    await fc.assert(
      fc.property(anyAnalysis, anyEdits, (analysis, edits) => {
        const review = edits.reduce(applyEdit, createReview(analysis));
        expect(describeSpans(applyAnalysis(review, analysis))).toEqual(describeSpans(review));
      }),
      RUNS,
    );
  });

  test("any analysis keeps the time of each corrected span, and each name that a user gave it", async () => {
    await fc.assert(
      fc.property(anyReview, anyAnalysis, (review, analysis) => {
        const next = applyAnalysis(review, analysis);
        for (const span of Object.values(review.spans).flat().filter(isPinned)) {
          const { name } = review.sources[span.kind][span.sourceId];
          const names = next.spans[span.kind]
            .filter((other) => other.startSeconds <= span.startSeconds && other.endSeconds >= span.endSeconds)
            .map((other) => next.sources[span.kind][other.sourceId].name);
          expect(names).not.toEqual([]);
          if (name !== null && span.corrected.includes("name")) expect(names).toContain(name);
        }
      }),
      RUNS,
    );
  });

  test("without edits, a new analysis gives its own times and names", async () => {
    const describeTurns = ({ turns }) =>
      turns.map((turn) => [turn.startSeconds, turn.endSeconds, turn.name, turn.corrected]);
    await fc.assert(
      fc.property(anyAnalysis, anyAnalysis, (first, second) => {
        expect(describeTurns(toResult(applyAnalysis(createReview(first), second)))).toEqual(describeTurns(second));
      }),
      RUNS,
    );
  });

  test("moving a turn's edge changes no other turn", async () => {
    await fc.assert(
      fc.property(anyReview, anyEdit, (review, edit) => {
        const next = applyEdit(review, { ...edit, type: "move", kind: "speaker" });
        expect(next.spans.speaker).toHaveLength(review.spans.speaker.length);
        expect(next.spans.speaker.filter((turn) => !review.spans.speaker.includes(turn)).length).toBeLessThan(2);
      }),
      RUNS,
    );
  });

  test("joining reverses splitting", async () => {
    const listTimes = (review, kind) =>
      review.spans[kind].map((span) => [span.id, span.sourceId, span.startSeconds, span.endSeconds]);
    await fc.assert(
      fc.property(anyAnalysis, anyEdit, (analysis, { kind, index }) => {
        const review = createReview(analysis);
        const span = review.spans[kind][index % review.spans[kind].length];
        fc.pre(span !== undefined);
        const split = splitSpan(review, span, span.startSeconds + 0.4);
        const firstPart = split.spans[kind].find(({ id }) => id === span.id);
        expect(listTimes(joinWithNext(split, firstPart), kind)).toEqual(listTimes(review, kind));
      }),
      RUNS,
    );
  });

  test("after a library's rename, a valid review contains the old name nowhere", async () => {
    await fc.assert(
      fc.property(anyReview, fc.constantFrom("Source A", "cy"), (review, newName) => {
        const newNames = new Map([["bo", newName]]);
        const renamed = applyRenames(review, { speaker: newNames, noise: newNames });
        expectValid(renamed);
        expect(JSON.stringify(renamed)).not.toContain('"bo"');
      }),
      RUNS,
    );
  });
});

describe("edits", () => {
  const review = createReview(createAnalysis("1 3 ada, 3 6 voice-1, 10 12 ada", "0 8 cafe, 8 15 place-1, 15 20 cafe"));
  const [turns, backgrounds] = [review.spans.speaker, review.spans.noise];

  test("an edge overlaps another speaker's turn, and stops at its own speaker's", () => {
    expect(formatTurns(moveEdge(review, turns[0], "end", 19))).toBe("1 10 ada end, 3 6 voice-1, 10 12 ada");
  });

  test("an added turn may overlap, and has no scores", () => {
    const added = addSpan(review, "speaker", { startSeconds: 2, endSeconds: 4 }, { name: null });
    expect(formatTurns(added)).toBe("1 3 ada, 2 4 voice-2 name start end, 3 6 voice-1, 10 12 ada");
    expect(toResult(added).turns[1]).not.toHaveProperty("snrDb");
  });

  test("an added background cuts others, and a deleted one goes to its neighbour", () => {
    expect(formatBackgrounds(addSpan(review, "noise", { startSeconds: 2, endSeconds: 4 }, { name: "bus" }))).toBe(
      "0 2 cafe end, 2 4 bus name start end, 4 8 cafe start, 8 15 place-1, 15 20 cafe",
    );
    expect(formatBackgrounds(deleteSpan(review, backgrounds[0]))).toBe("0 15 place-1 start, 15 20 cafe");
  });

  test("a whole speaker is renamed in its lane, or merged into the one with that name", () => {
    expect(listLanes(assignSource(review, "speaker", 1, { name: "Eve" }))).toEqual(["ada", "Eve"]);
    expect(formatTurns(assignSource(review, "speaker", 1, { name: "ada" }))).toBe("1 3 ada, 3 6 ada name, 10 12 ada");
  });

  test("a split outside the span names the valid range", () => {
    expect(() => splitSpan(review, turns[0], 5)).toThrow("between 0:01.00 and 0:03.00");
  });

  test.each([
    ["Voice-1", { sourceId: 1 }],
    [" voice 01 ", { sourceId: 1 }],
    ["ADA", { name: "ada" }],
    ["zoë", { name: "Zoë" }],
    ["Unknown", { name: null }],
  ])("the text %j is %j", (text, expected) => {
    expect(parseIdentity(text, "speaker", review.sources.speaker, ["Zoë"])).toEqual(expected);
  });

  test("a tag is never a new name", () => {
    expect(() => parseIdentity("voice-9", "speaker", review.sources.speaker, [])).toThrow("No voice here has the tag");
    expect(() => parseName("Voice-1", [])).toThrow("reserved");
  });
});

describe("a new analysis", () => {
  const first = createAnalysis("1 3 voice-1, 4 6 voice-2, 8 12 voice-3, 14 18 voice-1");
  const review = createReview(first);

  test("keeps tags and lanes when an enrolment renumbers the labels", () => {
    const next = applyAnalysis(review, createAnalysis("1 3 dora, 4 6 voice-1, 8 12 voice-2, 14 18 dora"));
    expect(listLanes(next)).toEqual(["dora", "voice-2", "voice-3"]);
    expect(next.sources.speaker[0].tag).toBe("voice-1");
  });

  test("restores the tags when the number of speakers is lowered and raised again", () => {
    const fewer = applyAnalysis(review, createAnalysis("1 3 voice-1, 4 6 voice-1, 8 12 voice-2, 14 18 voice-1"));
    expect(formatTurns(fewer)).toBe("1 3 voice-1, 4 6 voice-1, 8 12 voice-3, 14 18 voice-1");
    expect(formatTurns(applyAnalysis(fewer, first))).toBe(formatTurns(review));
  });

  test("does not restore a deleted turn, even with other times and another label", () => {
    const next = applyAnalysis(deleteSpan(review, review.spans.speaker[1]), createAnalysis("1 3 voice-1, 3.9 6.1 eve"));
    expect(formatTurns(next)).toBe("1 3 voice-1");
  });

  test("does not extend a user's name to a cluster that is mostly someone else", () => {
    const named = assignSource(review, "speaker", 1, { name: "Bob" });
    const next = applyAnalysis(named, createAnalysis("1 3 voice-1, 4 6 voice-1, 8 12 voice-2, 14 18 voice-1"));
    expect(formatTurns(next)).toBe("1 3 voice-1, 4 6 Bob name, 8 12 voice-3, 14 18 voice-1");
  });

  test("keeps the names of a result that another library made", () => {
    const imported = createReview(createAnalysis("1 3 ada, 4 6 voice-1"), () => false);
    expect(formatTurns(applyAnalysis(imported, createAnalysis("1 3 voice-1, 4 6 voice-2")))).toBe(
      "1 3 ada name, 4 6 voice-1",
    );
  });
});

test("renames are found by audio, and do not change a library's key", () => {
  const createSpeaker = (name, sample) =>
    createSource("speaker", name, [{ samples: Int16Array.of(sample), bandwidthHz: 8000 }]);
  const before = Library.empty().with([createSpeaker("Anna", 1), createSpeaker("Bo", 2)]);
  const after = before.rename("speaker", "Anna", "Source A");
  expect(findRenames(before, after).speaker).toEqual(new Map([["Anna", "Source A"]]));
  expect(findRenames(before, before.remove("speaker", "Bo"))).toBeNull();
  expect(getLibraryKey(after)).toBe(getLibraryKey(before));
});
