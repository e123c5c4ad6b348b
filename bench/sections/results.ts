/** The commands that start from a stored result: `export`, `--transcript` and `extract`. */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { EXPORT_FORMATS } from "../../src/report/exports.ts";
import { getDuration } from "../../src/result/ranges.ts";
import { parseResult } from "../../src/result/read.ts";
import type { AnalysisResult } from "../../src/result/result.ts";
import { type Inputs, LONG_SECONDS } from "../inputs.ts";
import { timeCommand, VOXSCENE } from "../measure.ts";
import type { Row } from "../table.ts";

/** The pace of fast conversation. */
const WORD_SECONDS = 0.3;

/** Returns Whisper's JSON with a segment for each turn, filled with timed words. */
function createWhisperJson({ turns }: AnalysisResult): string {
  const segments = turns.map((turn) => {
    const words = Array.from({ length: Math.floor(getDuration(turn) / WORD_SECONDS) }, (_, index) => {
      const start = turn.startSeconds + index * WORD_SECONDS;
      return { start, end: start + WORD_SECONDS, word: " word" };
    });
    return { start: turn.startSeconds, end: turn.endSeconds, text: " word".repeat(words.length), words };
  });
  return JSON.stringify({ segments });
}

export async function benchmarkResults(inputs: Inputs): Promise<Row[]> {
  const recording = await inputs.getWavPath(LONG_SECONDS);
  const out = inputs.getOutputPath("stored");
  const analyze = ["analyze", recording, "--library", await inputs.getLibraryPath(), "--separate", "--out", out];
  execFileSync(VOXSCENE[0]!, [VOXSCENE[1]!, ...analyze], { stdio: "ignore" });
  const result = parseResult(readFileSync(join(out, `${parse(recording).name}.json`), "utf8"));
  const transcript = inputs.getOutputPath("transcript.json");
  writeFileSync(transcript, createWhisperJson(result));
  const [speaker] = result.speakers.toSorted((first, second) => second.talkSeconds - first.talkSeconds);
  const exportTo = ["export", out, "--out", inputs.getOutputPath("exports"), "--export"];
  const extract = ["extract", out, "--out", inputs.getOutputPath("clips"), "--label", speaker!.label];
  const commands = {
    "export, every format": [...exportTo, EXPORT_FORMATS.join()],
    "export --transcript, srt and txt": [...exportTo, "srt,txt", "--transcript", transcript],
    [`extract, ${speaker!.turnCount} clips`]: extract,
    "extract --clean --join, from stored speech": [...extract, "--clean", "--join"],
  };
  return Object.entries(commands).map(([title, args]) => {
    const { seconds, cpuSeconds, peakMegabytes } = timeCommand([...VOXSCENE, ...args], { runs: inputs.runs });
    return { Command: title, "Wall s": seconds, "CPU s": cpuSeconds, "Peak MB": peakMegabytes };
  });
}
