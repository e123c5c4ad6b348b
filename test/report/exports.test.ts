import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readLabels } from "../../src/labels/read.ts";
import { labelledRanges } from "../../src/labels/select.ts";
import { EXPORT_FORMATS, exportResult } from "../../src/report/exports.ts";
import { createSuiteDirectory } from "../support/product.ts";
import { anyConversation, anyResult, CONVERSATION, createResult, RESULT, SPECIAL_CHARACTER_NAME } from "./results.ts";

const directory = createSuiteDirectory();

function writeFixture(name, text) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

const runCommand = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });

test.each(["rttm", "audacity", "textgrid", "vtt"])("each speaker's turns round-trip through %s", async (format) => {
  await fc.assert(
    fc.property(anyResult, (result) => {
      const spans = readLabels(Buffer.from(exportResult(result, format)));
      for (const { label } of result.turns) {
        const turns = result.turns.filter((turn) => turn.label === label);
        expect(turns).toMatchObject(labelledRanges(spans, { kind: "speaker", label }));
      }
    }),
  );
});

test.each(["rttm", "audacity", "textgrid", "vtt"])(
  "%s has every overlapping turn whole, and music is no turn",
  async (format) => {
    const toRows = (spans) =>
      spans.map(({ startSeconds, endSeconds, label }) => `${label} ${startSeconds} ${endSeconds}`).sort();
    await fc.assert(
      fc.property(anyConversation, (result) => {
        const spans = readLabels(Buffer.from(exportResult(result, format)));
        expect(toRows(spans.filter(({ label }) => !label.endsWith(" [background]")))).toEqual(toRows(result.turns));
        const musicSpans = spans.filter(({ label }) => label === "(music) [background]");
        expect(musicSpans).toMatchObject(format === "rttm" ? [] : result.music);
      }),
    );
  },
);

test.each(["audacity", "textgrid", "vtt"])(
  'in %s, detected music is distinct from a noise class named "music"',
  (format) => {
    const spans = readLabels(Buffer.from(exportResult(CONVERSATION, format)));
    expect(labelledRanges(spans, { kind: "noise", label: "music" })).toEqual([{ startSeconds: 10, endSeconds: 20 }]);
    expect(labelledRanges(spans, { kind: "noise", label: "(music)" })).toEqual(CONVERSATION.music);
  },
);

test("the CSV keeps its rows, and has the music within each in its last column", () => {
  const rows = exportResult(CONVERSATION, "csv").trimEnd().split("\r\n");
  expect(rows.map((row) => row.split(",")).map((cells) => `${cells[1]} ${cells[15]}`)).toEqual([
    '"kind" "music_seconds"',
    '"background" 2',
    '"turn" 1',
    '"turn" 0',
    '"turn" 0',
    '"background" 4',
    '"turn" 2',
  ]);
});

test("the report counts overlap once in the speech time, and for each speaker in the table", () => {
  const toText = (result) =>
    exportResult(result, "html")
      .replace(/<style>.*<\/style>/s, "")
      .replace(/(<[^>]*>|\s)+/g, " ");
  const text = toText(CONVERSATION);
  expect(text).toContain("Speech 0:14.0 · overlapped 0:03.0 · music 0:06.0");
  expect(text).toContain("ada 2 0:11.0 0:03.0 79% voice-1 unknown 1 0:01.0 0:01.0 7% bo 1 0:05.0 0:02.0 36%");
  expect(text).toContain("Music Start End Length 0:00.00 0:02.00 0:02.0 0:16.00 0:20.00 0:04.0");
  expect(toText(RESULT)).not.toMatch(/music|overlap/i);
});

test.each(EXPORT_FORMATS)("%s marks corrections, and only those", (format) => {
  const findCorrectionMarks = (corrected) => {
    const result = createResult([[1, 2, "bo", { corrected }]], [[0, 20, "cafe"]]);
    return exportResult(result, format).match(/corrected(?!")|"start end"/g) ?? [];
  };
  expect(findCorrectionMarks(undefined)).toEqual([]);
  expect(findCorrectionMarks(["start", "end"])).not.toEqual([]);
});

test.each(EXPORT_FORMATS)("%s accepts a recording of zero duration", (format) => {
  expect(exportResult(createResult([], [[0, 0, "place-1"]], 0), format)).not.toMatch(/NaN|undefined|Infinity/);
});

test("an unknown format is rejected, with the valid ones", () => {
  expect(() => exportResult(RESULT, "toString")).toThrow('"toString"; it must be one of html, csv, rttm');
});

test("RTTM names are distinct, single fields, and never a missing-value token", () => {
  const names = ["a b", "a_b", 'a"b', "None", "nan"];
  const result = createResult(
    names.map((name, index) => [index, index + 0.0001, name]),
    [],
  );
  const rows = exportResult(result, "rttm").trimEnd().split("\n");
  expect(rows[0]).toBe("SPEAKER my_<i>talk 1 0.000 0.001 <NA> <NA> a_b_ <NA> <NA>");
  expect(rows.map((row) => row.split(" ")[7])).toEqual(["a_b_", "a_b", "a_b__", "None_", "nan_"]);
});

test("md-eval scores the RTTM against the reference", () => {
  const truth = ["0 2.5 <NA> <NA> a", "2.5 3.5 <NA> <NA> b", "8 3 <NA> <NA> c", "15.25 4.75 <NA> <NA> a"]
    .map((fields) => `SPEAKER my_<i>talk 1 ${fields} <NA> <NA>\n`)
    .join("");
  const files = [
    "-r",
    writeFixture("truth.rttm", truth),
    "-s",
    writeFixture("found.rttm", exportResult(RESULT, "rttm")),
  ];
  const scores = runCommand("sctk", "md-eval", ...files);
  expect(scores).toMatch(/SCORED SPEAKER TIME =\s*13\.75/);
  expect(scores).toMatch(/DIARIZATION ERROR = 0\.00 percent/);
});

function readWithPraat(result) {
  const script = `Read from file: "${writeFixture("talk.TextGrid", exportResult(result, "textgrid"))}"
tiers = Get number of tiers
for tier to tiers
  tier$ = Get tier name: tier
  intervals = Get number of intervals: tier
  for interval to intervals
    start = Get start time of interval: tier, interval
    finish = Get end time of interval: tier, interval
    text$ = Get label of interval: tier, interval
    appendInfoLine: tier$, "|", start, "|", finish, "|", text$
  endfor
endfor
`;
  return runCommand("praat_nogui", "--no-pref-files", "--utf8", "--run", writeFixture("read.praat", script))
    .trimEnd()
    .split("\n");
}

test("Praat reads every interval of the TextGrid", () => {
  expect(readWithPraat(RESULT)).toEqual([
    `${SPECIAL_CHARACTER_NAME}|0|2.5|${SPECIAL_CHARACTER_NAME}`,
    `${SPECIAL_CHARACTER_NAME}|2.5|15.25|`,
    `${SPECIAL_CHARACTER_NAME}|15.25|20|${SPECIAL_CHARACTER_NAME}`,
    "voice-1|0|2.5|",
    "voice-1|2.5|6|voice-1",
    "voice-1|6|20|",
    "bo|0|8|",
    "bo|8|11|bo [corrected]",
    "bo|11|20|",
    "background|0|9.6|R&D --> lab [background]",
    "background|9.6|20|place-1 [background, corrected]",
  ]);
});

test("Praat reads overlapping turns on their own tiers, and music on the last", () => {
  expect(readWithPraat(CONVERSATION).filter((row) => !row.endsWith("|"))).toEqual([
    "ada|1|9|ada",
    "ada|15|18|ada",
    "voice-1|3|4|voice-1",
    "bo|7|12|bo",
    "background|0|10|cafe [background]",
    "background|10|20|music [background]",
    "(music)|0|2|(music) [background]",
    "(music)|16|20|(music) [background]",
  ]);
});

test("md-eval reads overlapping turns", () => {
  const path = writeFixture("overlap.rttm", exportResult(CONVERSATION, "rttm"));
  const scores = runCommand("sctk", "md-eval", "-r", path, "-s", path);
  expect(scores).toMatch(/SCORED SPEECH =\s*14\.00/);
  expect(scores).toMatch(/SCORED SPEAKER TIME =\s*17\.00/);
});

test("overlapping turns of one speaker still give a gapless tier", () => {
  const turns = [
    [1, 5, "bo"],
    [2, 3, "bo"],
    [4, 6, "bo"],
  ];
  const tiers = ["bo|0|1|", "bo|1|5|bo", "bo|5|6|bo", "bo|6|20|", "background|0|20|"];
  expect(readWithPraat(createResult(turns, []))).toEqual(tiers);
});

test("Python reads the CSV, in which no name is a formula", () => {
  const script =
    "import csv, json, sys; print(json.dumps(list(csv.DictReader(open(sys.argv[1], encoding='utf-8-sig')))))";
  const rows = JSON.parse(
    runCommand("python3", "-c", script, writeFixture("talk.csv", exportResult(RESULT, "csv", { candidates: true }))),
  );
  expect(rows.map((row) => row.kind).join()).toBe("background,turn,turn,turn,background,turn");
  expect(rows[1]).toMatchObject({
    name: `'${SPECIAL_CHARACTER_NAME}`,
    end_seconds: "2.5",
    confidence: "0.91",
    snr_db: "-3.5",
  });
  expect(rows[2]).toMatchObject({ label: "voice-1", name: "", confidence: "", candidate_2: "bo", candidate_3: "" });
  expect(rows[3]).toMatchObject({ name: "bo", confidence: "", corrected: "name end" });
});

test("a report rejects more than 100 MiB of audio", () => {
  const audio = [{ name: "a.wav", bytes: new Uint8Array(101 * 2 ** 20) }];
  expect(() => exportResult(RESULT, "html", { audio })).toThrow("has 101 MiB; the maximum for a report is 100");
});

test.each(EXPORT_FORMATS)("%s names an absent candidate only on request", (format) => {
  const result = createResult([[1, 2, "voice-1", { candidates: [{ name: "Informant", score: 0.08 }] }]], []);
  expect(exportResult(result, format)).not.toContain("Informant");
  expect(exportResult(result, format, { candidates: true }).includes("Informant")).toBe(/html|csv/.test(format));
});
