import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readLabelExcerpts } from "../../src/cli/label-excerpts.ts";
import { readLabels } from "../../src/labels/read.ts";
import { labelledRanges, selectLabelledExcerpt } from "../../src/labels/select.ts";
import { createTestDirectory } from "../support/product.ts";

const read = (text) => readLabels(Buffer.from(text));
const getRanges = (text, label, query) =>
  labelledRanges(read(text), { kind: "speaker", label, ...query }).map((range) => Object.values(range));
/** Each row is `recording channel onset duration name`. */
const toRttm = (...rows) => rows.map((row) => `SPEAKER ${row.replace(/\S+$/, "<NA> <NA> $& <NA> <NA>")}\n`).join("");

/** `tiers` maps each name to its intervals, as `start end "text"`. */
function toTextGrid(tiers) {
  const items = Object.entries(tiers).map(
    ([name, intervals]) => `"IntervalTier" "${name}" 0 9 ${intervals.length} ${intervals.join(" ")}`,
  );
  return `"ooTextFile"\n"TextGrid"\n0 9 <exists> ${items.length}\n${items.join("\n")}`;
}

test("overlaps merge, case is ignored, and the given spelling beside another is rejected", () => {
  expect(getRanges("4\t5\tAda L\n1\t3\tada_l \n2\t2.5\tADA L\n6\t7\tbo", "ada l")).toEqual([
    [1, 3],
    [4, 5],
  ]);
  expect(() => getRanges("1\t2\tAda\n3\t4\tada", "Ada")).toThrow('"Ada", "ada" differ only in case');
  expect(() => getRanges("1\t2\tAda\n3\t4\tAda\u200b", "Ada")).toThrow("differ only in case");
});

test("a tier's name selects all its intervals, and spans without text all match", () => {
  expect(getRanges(toTextGrid({ who: ['0 1 "hello"', '2 3 "again"'] }), "who")).toHaveLength(2);
  expect(getRanges("1\t2\t\n3\t4", "ada")).toHaveLength(2);
});

test("an RTTM file with several recordings is filtered by the audio file's name", () => {
  const text = "SPEAKER a 1 1 1 <NA> <NA> ada <NA>\nSPEAKER my_b 1 5 1 <NA> <NA> ada <NA>";
  expect(getRanges(text, "ada", { audioName: "my b.wav" })).toEqual([[5, 6]]);
  expect(() => getRanges(text, "ada", { audioName: "c.wav" })).toThrow('for "a", "my_b", and the audio is "c.wav"');
});

test("an RTTM speaker's ranges exclude overlapped speech", () => {
  const text = "SPEAKER a 1 1 5 <NA> <NA> ada <NA>\nSPEAKER a 1 2 1 <NA> <NA> bo <NA>";
  expect(getRanges(text, "ada")).toEqual([
    [1, 2],
    [3, 6],
  ]);
  expect(() => getRanges(text, "bo")).toThrow('Every span of "bo" overlaps');
});

test("a background is not selected for a speaker of the same name", () => {
  const text = "0\t9\tparis [background]\n1\t2\tparis [corrected]";
  expect(getRanges(text, "paris")).toEqual([[1, 2]]);
  expect(getRanges(text, "paris", { kind: "noise" })).toEqual([[0, 9]]);
});

test("a missing label is rejected, with the available ones", () => {
  expect(() => getRanges("1\t2\tZoë\n3\t4\tbo", "cy")).toThrow('No span is labelled "cy". Choose one of "Zoë", "bo".');
  expect(() => getRanges("", "cy")).toThrow("contains no time range");
});

test.each([
  "1\t6\tada\n2\t3\tbo",
  "WEBVTT\n\n00:01.000 --> 00:06.000\n<v ada>One\n\n00:02.000 --> 00:03.000\n<v bo>Two",
  toTextGrid({ ada: ['1 6 "one"'], bo: ['0 2 "silent"', '2 3 "sounding"'], words: ['1 6 "one"'] }),
  toTextGrid({ "ada - words": ['1 6 "ada"'], "ada - phones": ['1 6 "a"'], "bo - words": ['2 3 "two"'] }),
  toTextGrid({ ada: ['0 1 "silent"', '1 2 "sounding"', '2 3 "silent"', '3 6 "sounding"'] }),
  toTextGrid({ ada: ['1 2 "ada"', '2 3 "bo"', '3 6 "ada"'] }),
])("other speakers and pauses are excluded in %j", (text) => {
  expect(getRanges(text, "ada")).toEqual([
    [1, 2],
    [3, 6],
  ]);
});

test("an RTTM file for another recording is rejected", () => {
  const select = (recording, audioName) => getRanges(toRttm(`${recording} 1 1 1 ada`), "ada", { audioName });
  expect(() => select("dev00", "dev01.flac")).toThrow('for "dev00", and the audio is "dev01.flac"');
  expect(() => select("take.1", "take.2.wav")).toThrow("--recording");
  for (const recording of ["ES2002a", "es2002a.Mix", "audio/ES2002a.Mix.wav", "<NA>"]) {
    expect(select(recording, "ES2002a.Mix.wav")).toEqual([[1, 2]]);
  }
});

test("an RTTM file's channel is selected, unless it has only channel 1", () => {
  const select = (rows, channel) =>
    selectLabelledExcerpt(read(toRttm(...rows)), { kind: "speaker", label: "ada", channel });
  expect(select(["a 1 1 1 ada"]).channel).toBeUndefined();
  expect(select(["a 2 1 1 ada"]).channel).toBe(2);
  expect(select(["a A 1 1 ada", "a B 5 1 bo"]).channel).toBe(1);
  const bothChannels = ["a 1 1 1 ada", "a 2 5 1 ada"];
  expect(() => select(bothChannels)).toThrow("channels 1, 2. Choose one with --channel");
  expect(select(bothChannels, 2)).toEqual({ channel: 2, ranges: [{ startSeconds: 5, endSeconds: 6 }] });
});

test("the export of one channel selects that channel", async () => {
  const directory = createTestDirectory({ "call.channel-1.rttm": toRttm("call 1 1 1 ada") });
  const query = { kind: "speaker", label: "ada" };
  expect(await readLabelExcerpts(join(directory, "call.channel-1.rttm"), ["call.wav"], query)).toMatchObject([
    { channel: 1 },
  ]);
});

test("a label file of 5 GB, which no read could return, is rejected by its size", async () => {
  const path = join(createTestDirectory({ "a.rttm": "" }), "a.rttm");
  truncateSync(path, 5e9);
  await expect(readLabelExcerpts(path, ["a.wav"], {})).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
});

test("selection from 200,000 rows completes, which a quadratic one would not", () => {
  const spans = Array.from({ length: 200_000 }, (_, index) => ({
    startSeconds: index,
    endSeconds: index + 1.5,
    label: index % 2 ? "bo" : "ada",
    recording: "a",
  }));
  const ranges = labelledRanges(spans, { kind: "speaker", label: "bo" });
  expect([ranges.length, ranges[0]]).toEqual([100_000, { startSeconds: 1.5, endSeconds: 2 }]);
});
