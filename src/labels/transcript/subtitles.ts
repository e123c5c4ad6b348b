/** The text of SRT and WebVTT cues, and of the `[start --> end] text` lines that Whisper and whisper.cpp print. */
import { decodeHTMLStrict } from "entities/decode";
import type { TimedText } from "../../result/transcript.ts";
import { parseAnnotations } from "../annotations.ts";
import { LineError, quoteText } from "../span.ts";
import { isWebVtt, NON_CUE_BLOCK, parseTimingLines } from "../webvtt.ts";

/** Also matches a timing line with a damaged time or arrow, so that it is rejected instead of being read as text. */
const TIMING_LINE = /^\s*(\d+:\d\S*\s*[-–—]+\s*[>→]|\d+:\d[\d:]*[.,]\d+\W+\d+:\d+[:.,]|\S+ --> \d+:\d)/;
const CONSOLE_LINE = /^\s*\[([^\]]+-->[^\]]+)\] {0,2}(.*)$/;
/** Whisper escapes no `<`, so only the formats' own tags are markup. */
const MARKUP = /<\/?(?:[bicsuv]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<[\d:]+\.\d+>/gi;
/** ASS overrides, and the word joiners that escape them in voxscene's own SRT. */
const SRT_MARKUP = /\{\\[^{}]*\}|\u2060/g;
/** As from whisper.cpp's `--print-colors`. */
const TERMINAL_COLOUR = /\p{Cc}\[[\d;]*m/gu;
const CUE_NUMBER = /^\s*\d+\s*$/;

/** Returns the `lines` between two timing lines without the second cue's number or identifier. */
function stripIdentifier(lines: readonly string[], isVtt: boolean): readonly string[] {
  const lastIndex = lines.findLastIndex((line) => line.trim());
  const precedesTiming = lastIndex === lines.length - 1;
  const startsBlock = lines[lastIndex - 1]?.trim() === "";
  const followsText = lines.slice(0, lastIndex).some((line) => line.trim());
  const isIdentifier = isVtt
    ? startsBlock && (precedesTiming || (followsText && CUE_NUMBER.test(lines[lastIndex]!)))
    : CUE_NUMBER.test(lines[lastIndex] ?? "") && (precedesTiming || (startsBlock && followsText));
  return isIdentifier ? lines.slice(0, lastIndex) : lines;
}

function extractCueText(lines: readonly string[], isVtt: boolean): string {
  const paragraphs = lines.join("\n").split(/\n\s*\n/);
  const isPayload = (paragraph: string, index: number) => !isVtt || index === 0 || !NON_CUE_BLOCK.test(paragraph);
  const text = paragraphs.filter(isPayload).join("\n").replace(MARKUP, "");
  return isVtt ? decodeHTMLStrict(text) : text.replace(SRT_MARKUP, "");
}

/** Returns the cues in file order, with their white space unchanged. Those of voxscene's backgrounds are omitted. */
export function readSubtitles(fileLines: readonly string[]): TimedText[] {
  const isVtt = isWebVtt(fileLines);
  const plainLines = fileLines.map((line) => line.replace(TERMINAL_COLOUR, ""));
  const consoleMatches = plainLines.map((line) => CONSOLE_LINE.exec(line));
  const lines = plainLines.map((line, index) => consoleMatches[index]?.[1] ?? line);
  const timingIndices = lines.flatMap((line, index) => (TIMING_LINE.test(line) ? index : []));
  const firstIndex = lines.findIndex((line) => line.trim());
  if (timingIndices.length === 0 && firstIndex >= 0 && !isVtt) {
    const remedy = "Use SRT, WebVTT, or the JSON of Whisper, whisper.cpp or WhisperX.";
    throw new LineError(firstIndex + 1, `${quoteText(lines[firstIndex]!)} starts a file without cue times. ${remedy}`);
  }
  return parseTimingLines(lines, timingIndices)
    .map((range, cueIndex) => {
      const [lineIndex, nextIndex] = [timingIndices[cueIndex]!, timingIndices[cueIndex + 1]];
      const following = lines.slice(lineIndex + 1, nextIndex);
      const payload = nextIndex === undefined ? following : stripIdentifier(following, isVtt);
      return { ...range, text: consoleMatches[lineIndex]?.[2] ?? extractCueText(payload, isVtt) };
    })
    .filter(({ text }) => !parseAnnotations(text.trim()).background);
}
