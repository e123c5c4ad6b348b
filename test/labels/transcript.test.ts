import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readTranscript } from "../../src/labels/transcript/read.ts";

const readRows = (text) =>
  readTranscript(Buffer.from(text), "dir/a.txt").words.map((word) => [word.startSeconds, word.endSeconds, word.text]);

const CUES = [
  [0.5, 2, "Zoë said 3 < 4."],
  [2, 3661.25, "42"],
  [3662, 3663, "Two lines --> one cue"],
];
const SRT = `1
00:00:00,500 --> 00:00:02,000
{\\an8}<i>Zoë</i> said 3 < 4.

2
00:00:02,000 --> 01:01:01,250 X1:40 X2:600
42

3
01:01:02,000 --> 01:01:03,000
Two lines
--> one cue
`;
const VTT = `WEBVTT - title

NOTE a comment

intro
00:00.500 --> 00:02.000 align:start
<v Ada>Zo&euml; <00:01.000><c.loud>said</c> 3 &lt; 4.</v>

00:02.000 --> 01:01:01.250
42

NOTE another

3
01:01:02.000 --> 01:01:03.000
Two lines
--&gt; one cue
`;
const CONSOLE = `
[00:00:00.500 --> 00:00:02.000]   Zoë said 3 < 4.
[00:00:02.000 --> 01:01:01.250]   42
[01:01:02.000 --> 01:01:03.000]   Two lines --> one cue
`;
const WHISPER = JSON.stringify(
  { segments: CUES.map(([start, end, text]) => ({ start, end, text: ` ${text}` })) },
  null,
  1,
);
const toOffsets = (start, end) => ({ from: start * 1000, to: end * 1000 });
const WHISPER_CPP = JSON.stringify(
  { transcription: CUES.map(([start, end, text]) => ({ offsets: toOffsets(start, end), text: ` ${text}` })) },
  null,
  "\t",
);
const SAVED_FORMS = {
  unchanged: (text) => text,
  "with CR LF and a byte order mark": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  "with CR": (text) => text.replaceAll("\n", "\r"),
  "as UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "with trailing spaces": (text) => text.replaceAll("\n", " \n"),
  "with an empty line after each line": (text) => text.replaceAll("\n", "\n\n"),
  "without the last line ending": (text) => text.trimEnd(),
  decomposed: (text) => text.normalize("NFD"),
};

test.each(Object.entries({ SRT, VTT, CONSOLE, WHISPER, WHISPER_CPP }))(
  "%s has the same cues however it is saved",
  (_, text) => {
    for (const [form, save] of Object.entries(SAVED_FORMS)) expect(readRows(save(text)), form).toEqual(CUES);
  },
);

test("a transcript keeps the file's base name, and may be empty", () => {
  for (const text of ["", "WEBVTT\n", '{"segments": []}'])
    expect(readTranscript(Buffer.from(text), "private/a.srt")).toEqual({ name: "a.srt", words: [] });
});

test("an empty SRT cue does not take the next cue's number for its text", () => {
  expect(readRows("1\n00:00:01,000 --> 00:00:02,000\n\n2\n00:00:02,000 --> 00:00:03,000\nYes\n")).toEqual([
    [2, 3, "Yes"],
  ]);
});

const toSegmentJson = (text, words) =>
  JSON.stringify({
    segments: [{ start: 0, end: 9, text, words: words.map(([start, end, word]) => ({ start, end, word })) }],
  });

test("Whisper's parts of a word are joined, and Chinese is split without spaces", () => {
  const words = [
    [0, 1, " A"],
    [1, 2, " well"],
    [2, 3, "-known"],
    [4, 5, " 你好"],
    [5, 6, "世界"],
    [6, 8, "。"],
  ];
  expect(readRows(toSegmentJson(" A well-known 你好世界。", words))).toEqual([
    [0, 1, "A"],
    [1, 3, "well-known"],
    [4, 5, "你好"],
    [5, 6, "世界。"],
  ]);
});

test("WhisperX's words without times stay with a neighbour", () => {
  const words = [
    [undefined, undefined, "2014"],
    [1, 2, "had"],
    [0, 0, "NaN"],
    [3, 4, "days."],
  ];
  const json = toSegmentJson("2014 had NaN days.", words).replace('"start":0,"end":0', '"start":NaN,"end":NaN');
  expect(readRows(json)).toEqual([
    [1, 2, "2014 had NaN"],
    [3, 4, "days."],
  ]);
});

test.each([
  [
    "its text was edited",
    "Hello there",
    [
      [0, 1, "Hollow"],
      [1, 2, "there"],
    ],
  ],
  ["its text is longer", "Hello there", [[0, 1, "Hello"]]],
  [
    "its words' times lie outside it",
    "Hello there",
    [
      [0, 1, "Hello"],
      [20, 21, "there"],
    ],
  ],
])("a segment stays whole if %s", (_, text, words) => {
  expect(readRows(toSegmentJson(text, words))).toEqual([[0, 9, text]]);
});

test("a segment's words spell its text, whatever its tokens are", async () => {
  const anyToken = fc.tuple(
    fc.option(fc.integer({ min: -1, max: 12 })),
    fc.constantFrom(" a", "b", ",", " ", "語", " 7"),
  );
  await fc.assert(
    fc.property(fc.array(anyToken), fc.constantFrom("", "x"), (tokens, edit) => {
      const text = tokens.map(([, word]) => word).join("") + edit;
      const words = tokens.map(([start, word]) => [start === -1 ? undefined : start, start && start + 1, word]);
      const spelling = readRows(toSegmentJson(text, words))
        .map(([, , word]) => word)
        .join("");
      expect(spelling.replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
    }),
  );
});

test("whisper.cpp's segments of one token are joined to words, and its colours are removed", () => {
  const transcription = [" Hel", "lo", ",", " you"].map((text, index) => {
    const token = { text, offsets: toOffsets(index, index + 1) };
    return { ...token, tokens: [token] };
  });
  expect(readRows(JSON.stringify({ transcription }))).toEqual([
    [0, 2, "Hello,"],
    [3, 4, "you"],
  ]);
  expect(readRows(CONSOLE.replace("42", "\u001b[38;5;71m42\u001b[0m"))).toEqual(CUES);
});

test("tokens of whisper.cpp that split a UTF-8 sequence leave their segment whole", () => {
  const tokens = [" \xe8\xaa", "\x9e"].map((text) => ({ text, offsets: toOffsets(0, 1) }));
  const json = JSON.stringify({ transcription: [{ offsets: toOffsets(0, 2), text: " \xe8\xaa\x9e", tokens }] });
  expect(readRows(Buffer.from(json, "latin1"))).toEqual([[0, 2, "語"]]);
});

test.each([
  [SRT.replace("00:00:02,000 --> 01", "00:00:02,000 -> 01"), /line 6: .* must have "-->"/],
  [SRT.replace("00:00:02,000 --> 01", "00:00:02,000 - 01"), /line 6: .* must have "-->"/],
  [SRT.replace("00:00:02,000 --> 01", "OO:00:02,000 --> 01"), /line 6: "OO:00:02,000" is not a time/],
  [SRT.replace("01:01:03", "00:01:03"), /line 10: the span ends at 63 s, before its start/],
  [Buffer.from(SRT, "latin1"), /line 3: the line is not UTF-8/],
  [Buffer.from(WHISPER, "latin1"), /not UTF-8 in segments.0/],
  ["Only words.\n", /line 1: "Only words." starts a file without cue times/],
  [WHISPER.slice(0, -9), /is not valid JSON/],
  [WHISPER.replace("0.5", '"soon"'), /has no valid segments.0.start/],
  [WHISPER.replace("0.5", "7"), /an end before its start in segments.0/],
  ['{"voxsceneVersion": "1"}', /is a voxscene result/],
  ["[]", /has no valid segments/],
])("malformed file %# is rejected with its line or field", (text, message) => {
  expect(() => readRows(text)).toThrow(
    expect.objectContaining({ code: "INVALID_LABELS", message: expect.stringMatching(message) }),
  );
});
