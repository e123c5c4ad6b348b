import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readTranscript } from "../../src/labels/transcript/read.ts";
import { parseResult } from "../../src/result/read.ts";
import { completeResult } from "../../src/result/result.ts";
import { listPassages } from "../../src/result/transcript.ts";
import { attachTranscript } from "../../src/result/transcript-check.ts";
import { anyConversation, anyTranscript, CONVERSATION, createResult, createTranscript } from "../report/results.ts";

const attachRows = (result, rows) => attachTranscript(result, createTranscript(rows), { skipCheck: true });
const getTexts = ({ turns }) => turns.map(({ text }) => text);

test("every word is in one turn, in order, and no turn overlaps it more", async () => {
  const computeOverlap = (turn, word) =>
    Math.min(turn.endSeconds, word.endSeconds) - Math.max(turn.startSeconds, word.startSeconds);
  await fc.assert(
    fc.property(anyConversation, anyTranscript, (conversation, transcript) => {
      const result = attachTranscript(conversation, transcript, { skipCheck: true });
      expect(listPassages(result).flatMap(({ words }) => words)).toEqual(transcript.words);
      const indicesByTurn = getTexts(result).map((text) => (text.match(/\d+/g) ?? []).map(Number));
      const ascending = (first, second) => first - second;
      expect(indicesByTurn.flat().sort(ascending)).toEqual([...transcript.words.keys()]);
      for (const [turnIndex, indices] of indicesByTurn.entries()) {
        expect(indices).toEqual(indices.toSorted(ascending));
        for (const index of indices) {
          const overlaps = result.turns.map((turn) => computeOverlap(turn, transcript.words[index]));
          expect(Math.max(0, overlaps[turnIndex])).toBe(Math.max(0, ...overlaps));
        }
      }
      expect(parseResult(JSON.stringify(result))).toEqual(result);
    }),
  );
});

test("words in overlapped speech, across a speaker change or far from any turn are uncertain", () => {
  const result = attachRows(CONVERSATION, [
    [1, 2, "alone"],
    [3.2, 3.6, "overlapped"],
    [9.5, 11, "reply"],
    [10.5, 18, "straddling."],
    [18.5, 19, "late."],
    [19.5, 20, "distant"],
  ]);
  expect(listPassages(result).map(({ text, turnIndex, isUncertain }) => [text, turnIndex, isUncertain])).toEqual([
    ["alone", 0, false],
    ["overlapped", 0, true],
    ["reply", 2, false],
    ["straddling.", 3, true],
    ["late.", 3, false],
    ["distant", 3, true],
  ]);
  expect(getTexts(result)).toEqual(["alone overlapped", "", "reply", "straddling. late. distant"]);
});

// whisper.cpp 1.8.3 wrote these for the first 11 s of demo/scene.flac. Its times put "We" nearer to the first turn.
test.each(["full.json", "cues.srt", "cues.vtt", "tokens.srt", "stdout.txt"])(
  "whisper.cpp's %s gives each turn its sentence",
  (name) => {
    const result = createResult(
      [
        [0.735, 4.785, "ada"],
        [6.285, 10.455, "ben"],
      ],
      [],
      11,
    );
    const transcript = readTranscript(readFileSync(`test/fixtures/whisper-cpp/${name}`));
    expect(transcript.words).toHaveLength(/full|tokens/.test(name) ? 25 : 2);
    expect(listPassages(attachTranscript(result, transcript))).toMatchObject([
      { turnIndex: 0, isUncertain: false, text: '"Hi and outside the station now, and the others should be assumed."' },
      { turnIndex: 1, isUncertain: false, text: '"We left, and then by the old bridge, because the road was closed."' },
    ]);
  },
);

test("the text follows a turn that is split, and survives the deletion of every turn", () => {
  const result = attachRows(createResult([[0, 4, "ada"]], []), [
    [0, 1, "你好，"],
    [1, 2, "世界"],
    [3, 4, "bye"],
  ]);
  expect(getTexts(result)).toEqual(["你好，世界 bye"]);
  const [turn] = result.turns;
  const turns = [
    { ...turn, endSeconds: 2 },
    { ...turn, startSeconds: 2, label: "bo" },
  ];
  expect(getTexts(completeResult({ ...result, turns }))).toEqual(["你好，世界", "bye"]);
  expect(listPassages({ ...result, turns: [] })).toMatchObject([{ text: "你好，世界 bye", turnIndex: null }]);
});

const SENTENCE = "A sentence that is long enough to count as evidence.";
const INTERVIEW = createResult(
  [
    [0, 20, "ada"],
    [50, 60, "bo"],
  ],
  [],
  60,
);
const MATCHING_ROWS = [
  [0, 20, SENTENCE],
  [50, 60, SENTENCE],
];

test.each([
  [
    "a longer recording",
    [...MATCHING_ROWS, [70, 72, "More"]],
    "it has text at 70.0 s, and the recording ends at 60.0 s",
  ],
  ["a shorter recording", [[0, 10, SENTENCE]], "it has no text for 63% of the speech"],
  ["other pauses", [...MATCHING_ROWS, [30, 40, SENTENCE]], "33% of its text is where no speech was detected"],
])("the transcript of %s is rejected unless the check is skipped", (_, rows, reason) => {
  expect(() => attachTranscript(INTERVIEW, createTranscript(rows))).toThrow(
    `talk.srt does not match my <i>talk.wav: ${reason}.`,
  );
  expect(attachRows(INTERVIEW, rows).transcript.words).toHaveLength(rows.length);
});

test("the result of a range keeps the words in that range", () => {
  const result = createResult([[50, 60, "bo"]], [], 60);
  result.input.range = { startSeconds: 20, endSeconds: 60 };
  expect(attachTranscript(result, createTranscript(MATCHING_ROWS)).transcript.words).toMatchObject([
    { startSeconds: 50 },
  ]);
});

test("sound descriptions, a short hallucination and a padded last cue are accepted", () => {
  const rows = [
    [0, 20, "Hi"],
    [22, 30, `[${SENTENCE}]`],
    [30, 32, "Thank you."],
    [50, 80, "Bye"],
  ];
  expect(getTexts(attachTranscript(INTERVIEW, createTranscript(rows)))[1]).toBe("Bye");
});
