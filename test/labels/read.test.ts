import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { VoxsceneError } from "../../src/errors.ts";
import { MAX_LABEL_FILE_BYTES } from "../../src/labels/lines.ts";
import { readLabels } from "../../src/labels/read.ts";

const SAMPLES = {
  rttm: `;; made for this test
SPKR-INFO talk 1 <NA> <NA> <NA> unknown Zoë <NA> <NA>
SPEAKER talk 1 0.5 1.75 <NA> <NA> Zoë <NA> <NA>
SPEAKER talk 1 3.1 1.1 <NA> <NA> bo <NA>
`,
  audacity: "0.5\t2.25\tZoë\n\\\t100.0\t4000.0\n2.5\t2.5\ta point\n2.7\tanother\n3.1\t4.2\tbo\n",
  quotedAudacity: '"0.5"\t"2.25"\t"Zoë"\n"3.1"\t"4.2"\t"bo"\n',
  longTextGrid: `File type = "ooTextFile"
Object class = "TextGrid"
xmin = 0
xmax = 5
tiers? <exists>
size = 2
item []:
  item [1]:
    class = "TextTier"
    name = "bells"
    xmin = 0
    xmax = 5
    points: size = 1
    points [1]:
      number = 1.5
      mark = "a ""ding""
      on 2 lines"
  item [2]:
    class = "IntervalTier"
    name = "who"
    xmin = 0
    xmax = 5
    intervals: size = 3
    intervals [1]:
      xmin = 0.5
      xmax = 2.25
      text = "Zoë"
    intervals [2]:
      xmin = 2.25
      xmax = 3.1
      text = ""
    intervals [3]:
      xmin = 3.1
      xmax = 4.2
      text = "bo"
`,
  shortTextGrid: `"ooTextFile"\n"TextGrid"\n0 5 <exists> 1 ! 1 tier\n"IntervalTier" "who" 0 5 2\n0.5 2.25 "Zoë"\n3.1 4.2 "bo"\n`,
  chronologicalTextGrid: `"Praat chronological TextGrid text file"
0 5   ! Time domain.
2   ! Number of tiers.
"IntervalTier" "who" 0 5
"TextTier" "bells" 0 5
1 0.5 2.25 "Zoë"
2 1.5 "ding"
1 2.25 3.1 ""
1 3.1 4.2 "bo"
`,
  teams: "WEBVTT\n    \n0:0:0.500 --> 0:0:2.250\n<v Zoë>Hello</v>\n\n0:0:3.100 --> 0:0:4.200\n<v bo>Hi</v>\n",
  zoom: "WEBVTT\n\n1\n00:00:00.500 --> 00:00:02.250\nZoë: Note: hello\n\n2\n00:00:03.100 --> 00:00:04.200\nbo: Hi\n",
  webVtt: `WEBVTT

NOTE no cue

first
00:00.500 --> 00:02.250 align:start
<v.loud  Zo&euml;>Hello

00:00:03.100 --> 00:00:04.200
<b>bo</b>
`,
};
const SPANS = [
  { startSeconds: 0.5, endSeconds: 2.25, label: "Zoë" },
  { startSeconds: 3.1, endSeconds: 4.2, label: "bo" },
];
const SAVED_AS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a BOM": (text) => Buffer.from(`\uFEFF${text}`),
  "UTF-16 LE": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "UTF-16 BE": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  "CR CR LF": (text) => Buffer.from(text.replaceAll("\n", "\r\r\n")),
  "an empty line after each line": (text) => Buffer.from(text.replaceAll("\n", "\n\n")),
  CR: (text) => Buffer.from(text.replaceAll("\n", "\r")),
  "blank rows": (text) => Buffer.from(`\n \t\n${text}\t\t\n\n`),
  "no last line end": (text) => Buffer.from(text.trimEnd()),
  "decimal commas": (text) => Buffer.from(text.replace(/(\d)\.(\d)/g, "$1,$2")),
  "spaces for tabs": (text) => Buffer.from(text.replaceAll("\t", "    ")),
};

const read = (text) => readLabels(Buffer.from(text), "talk.txt");

describe.each(Object.entries(SAMPLES))("%s", (_, text) => {
  test.each(Object.entries(SAVED_AS))("saved with %s", (_, save) => {
    expect(readLabels(save(text))).toMatchObject(SPANS);
  });

  test("any corruption gives valid spans or a one-line error", async () => {
    const insertion = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.constantFrom('"', "\n", "-", "9e999", "-->", "\t", ","),
    );
    const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(12), insertion), { maxLength: 4 });
    await fc.assert(
      fc.property(edits, (changes) => {
        const damaged = changes.reduce(
          (old, [index, deletedCount, add]) => old.slice(0, index) + add + old.slice(index + deletedCount),
          text,
        );
        let spans = [];
        try {
          spans = read(damaged);
        } catch (error) {
          expect(error).toBeInstanceOf(VoxsceneError);
          expect(error.message).toMatch(/^talk\.txt, line \d+: [^\n\r]+$/);
        }
        for (const { startSeconds, endSeconds } of spans) {
          expect(startSeconds >= 0 && endSeconds > startSeconds && Number.isFinite(endSeconds)).toBe(true);
        }
      }),
      { numRuns: 1000 },
    );
  });
});

test.each([
  ["1\t2\tada\n5\t3\tbo", /line 2: the span ends at 3 s, before its start at 5 s/],
  ["start\tend\tname\n1\t2\tada", /line 1: "start\\tend\\tname" is not a label/],
  ["1\t1:02.5\tada", /line 1: "1:02.5" is not a time/],
  ["1 200,5\t1 300,5\tada", /line 1: .* is not a label/],
  ["\t2\tada", /line 1: .* is not a label/],
  ["#REF!\t2\tada", /line 1: .* is not a label/],
  ["1\tn/a\tada", /line 1: "n\/a" is not a time/],
  ["SPEAKER a 1 -1 2 <NA> <NA> ada <NA>", /line 1: "-1" is not a time/],
  ["SPEAKER a 1 1 2 ada", /line 1: the line has 6 fields/],
  ["SPEAKER a 1 1 2 <NA> <NA> ada <NA>\nSPEKER a 1 4 2 <NA> <NA> ada <NA>", /line 2: .* has no RTTM row type/],
  ["1\t2\tAda\n4\tada", /line 2: .* has no end time/],
  ["1\t2\tAda\n4", /line 2: .* has no end time/],
  ["WEBVTT\n\n00:01.000 --> 00:02.000\n", /line 3: no cue has a voice or text/],
  [`${SAMPLES.shortTextGrid}4.2 5 "cy"`, /continues past its stated size/],
  ["WEBVTT\n\n1 --> 2\nada", /line 3: "1" is not a time/],
  ['"ooTextFile"\n"Pitch 1"', /line 2: the Praat object class is "Pitch 1"/],
  [SAMPLES.shortTextGrid.slice(0, -14), /truncated/],
  [Buffer.from("1\t2\tada\n3\t4\tZoë", "latin1"), /line 2: the line is not UTF-8/],
  [Buffer.alloc(MAX_LABEL_FILE_BYTES + 1), /has 65 MiB; the maximum for a label file or a transcript is 64/],
])("invalid file %# is rejected with its cause", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test.each([
  ["SPKR-INFO a 1 <NA> <NA> <NA> unknown ada <NA> <NA>", []],
  ["SPEAKER a 1 1 2 <NA> <NA> ada <NA> <NA> ;; checked twice", [{ label: "ada" }]],
  ["-0.5\t2\tada", [{ startSeconds: 0, endSeconds: 2 }]],
  ["1\t2\tZo\uFFFD", [{ label: "Zo\uFFFD" }]],
  ["WEBVTT\n\n0:0:7.80 --> 0:0:13.540\nada", [{ startSeconds: 7.08, endSeconds: 13.54 }]],
  ["WEBVTT\n\n0:00:07.80 --> 0:00:13.54\nada", [{ startSeconds: 7.8, endSeconds: 13.54 }]],
  ["WEBVTT\n\n00:01.000 --> 00:02.000\n \n<v ada>Hello", [{ label: "ada" }]],
  ["WEBVTT\n\n00:01.000 --> 00:02.000\n<v ada>Hello\n \n<v bo>Hi", [{ label: "ada + bo" }]],
  ["WEBVTT\n\n00:01.000 --> 00:02.000\n\nid\n00:03.000 --> 00:04.000\nada", [{ label: "" }, { label: "ada" }]],
  ["SPEAKER my talk 2 1 5 2 <NA> <NA> ada <NA> <NA>", [{ recording: "my talk 2", startSeconds: 5, label: "ada" }]],
])("%j is read", (text, expectedSpans) => {
  expect(read(text)).toMatchObject(expectedSpans);
});

test.each([
  [
    ["Ada Lovelace <NA> <NA>", "Ada Byron <NA>"],
    ["Ada Lovelace", "Ada Byron"],
  ],
  [
    ["Speaker 1 <NA> <NA>", "Speaker 2 <NA> <NA>"],
    ["Speaker 1", "Speaker 2"],
  ],
  [
    ["Speaker 1 <NA>", "Speaker 2 <NA>"],
    ["Speaker 1", "Speaker 2"],
  ],
  [
    ["Speaker 1 0.9 <NA>", "Speaker 2 1 <NA>"],
    ["Speaker 1", "Speaker 2"],
  ],
  [
    ["ada 1 <NA>", "bo 1 <NA>", "7 0.5"],
    ["ada", "bo", "7"],
  ],
])("the RTTM rows that end in %j have the names %j", (tails, expectedNames) => {
  const text = tails.map((tail) => `SPEAKER a 1 1 2 <NA> <NA> ${tail}`).join("\n");
  expect(read(text).map(({ label }) => label)).toEqual(expectedNames);
});
