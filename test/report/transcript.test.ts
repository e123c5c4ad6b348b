import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { readLabels } from "../../src/labels/read.ts";
import { labelledRanges } from "../../src/labels/select.ts";
import { readTranscript } from "../../src/labels/transcript/read.ts";
import { parseCsv } from "../../src/report/csv.ts";
import { exportResult } from "../../src/report/exports.ts";
import { selectReportAudio } from "../../src/report/html/report.ts";
import { completeResult } from "../../src/result/result.ts";
import { anyConversation, anyTranscript, createResult, createTranscript } from "./results.ts";

const MARKUP_TEXT = '=1+1 <b>x</b> <img src=x> {\\an8} \\N "q" &amp; 00:01.000 --> 00:02.000 [background]!';
const RESULT = completeResult({
  ...createResult(
    [
      [1, 4, "ada"],
      [5, 9, "voice-1", { corrected: ["end"] }],
    ],
    [[0, 20, "cafe"]],
  ),
  transcript: createTranscript([
    [1, 2, "Hello,"],
    [2, 4, "Zoë."],
    [5, 9, MARKUP_TEXT],
    [15, 16, "Thanks."],
  ]),
});

test("txt has a paragraph for each passage, with its time and speaker", () => {
  expect(exportResult(RESULT, "txt").trimEnd().split("\n\n").slice(1)).toEqual([
    "[0:01.0] ada: Hello, Zoë.",
    `[0:05.0] voice-1 [corrected]: ${MARKUP_TEXT}`,
    "[0:15.0] voice-1 (?) [corrected]: Thanks.",
  ]);
});

test("ffmpeg reads each SRT cue with its times, and takes none of its text for markup", () => {
  const args = "-v error -f srt -i - -f ass -".split(" ");
  const ass = execFileSync("ffmpeg", args, { input: exportResult(RESULT, "srt"), encoding: "utf8" });
  const cues = [...ass.matchAll(/^Dialogue: 0,(.*?),(.*?),Default,,0,0,0,,(.*)$/gm)];
  expect(cues.map(([, start, end, text]) => [start, end, text.replaceAll("\u2060", "")])).toEqual([
    ["0:00:01.00", "0:00:04.00", "ada: Hello, Zoë."],
    ["0:00:05.00", "0:00:09.00", `voice-1 [corrected]: ${MARKUP_TEXT}`],
    ["0:00:15.00", "0:00:16.00", "voice-1 (?) [corrected]: Thanks."],
  ]);
  expect(ass).not.toMatch(/\{\\|\\N/);
});

test("a long turn is split into subtitles of at most two lines", () => {
  const transcript = createTranscript(
    Array.from({ length: 200 }, (_, index) => [index / 10, (index + 1) / 10, "word"]),
  );
  const { words } = readTranscript(
    Buffer.from(exportResult({ ...createResult([[0, 20, "ada"]], []), transcript }, "srt")),
  );
  expect(Math.max(...words.map(({ text }) => text.length))).toBeLessThanOrEqual(84);
  expect(words.slice(1).map(({ startSeconds }) => startSeconds)).toEqual(
    words.slice(0, -1).map(({ endSeconds }) => endSeconds),
  );
});

test.each(["html", "csv", "audacity", "textgrid", "vtt", "srt", "txt"])("%s has every word once", async (format) => {
  await fc.assert(
    fc.property(anyConversation, anyTranscript, (result, transcript) => {
      const words = exportResult({ ...result, transcript }, format).match(/\bw\d+\b/g) ?? [];
      const expected = transcript.words.map(({ text }) => text);
      if (/html|srt|txt/.test(format)) expect(words).toEqual(expected);
      else expect(words.sort()).toEqual(expected.sort());
    }),
  );
});

test("words stay text in the report, the spreadsheet and WebVTT", () => {
  const { document } = parseHTML(exportResult(RESULT, "html"));
  expect(document.querySelectorAll(".transcript p")[1].textContent).toBe(MARKUP_TEXT);
  expect(document.querySelector(".transcript img, .transcript b")).toBeNull();
  const csv = exportResult(RESULT, "csv");
  expect(parseCsv(csv).map((row) => row.at(-1))).toEqual(["text", null, "Hello, Zoë.", `${MARKUP_TEXT} Thanks.`]);
  expect(csv).toContain(`"'=1+1`);
  expect(readTranscript(Buffer.from(exportResult(RESULT, "vtt"))).words[1].text).toBe(
    `voice-1 [corrected]: ${MARKUP_TEXT}`,
  );
});

test.each(["audacity", "textgrid", "vtt"])("%s with text is still a label file", (format) => {
  const spans = readLabels(Buffer.from(exportResult(RESULT, format)));
  expect(labelledRanges(spans, { kind: "speaker", label: "ada" })).toEqual([{ startSeconds: 1, endSeconds: 4 }]);
  expect(labelledRanges(spans, { kind: "speaker", label: "voice-1" })[0]).toEqual({ startSeconds: 5, endSeconds: 9 });
});

test("a report embeds a compressed recording with the separated files that fit", () => {
  const [mp3, speech, noise] = [4.6, 50.5, 50.5].map((mebibytes) => ({ size: mebibytes * 2 ** 20 }));
  expect(selectReportAudio(mp3, [speech, noise])).toEqual([mp3, speech]);
  expect(selectReportAudio(mp3, [mp3, mp3])).toHaveLength(3);
  expect(() => selectReportAudio({ size: 101 * 2 ** 20 }, [])).toThrow("has 101 MiB");
});

test("the report of a range names it, and its timeline spans only that range", () => {
  const result = createResult([[105, 110, "ada"]], [[100, 120, "cafe"]], 600);
  result.input.range = { startSeconds: 100, endSeconds: 120 };
  const report = exportResult(result, "html");
  expect(report).toContain("10:00.0 · analysed 1:40.0 – 2:00.0");
  expect(report).toContain("left:25.000%;width:25.000%");
});
