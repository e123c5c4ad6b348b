/** Reads a transcript, whose format is detected from its content. */
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { startsWithUnspacedScript, type TimedText, type Transcript } from "../../result/transcript.ts";
import { decodeLines, parseTextFile } from "../lines.ts";
import { readSubtitles } from "./subtitles.ts";
import { readWhisperJson } from "./whisper.ts";

/** An object, or an array of objects. A console line also starts with a bracket. */
const JSON_START = /^\s*(\{|\[\s*[{\]])/;

/** With `--max-len 1`, whisper.cpp writes a cue for each token; only one that starts a word has a leading space. */
function mergeTokenCues(cues: readonly TimedText[]): readonly TimedText[] {
  const areTokens = cues.every(({ text }) => !/\S\s+\S/.test(text)) && cues.some(({ text }) => /^ \S/.test(text));
  if (!areTokens) return cues;
  const words: TimedText[] = [];
  for (const cue of cues) {
    const last = words.at(-1);
    if (!last || cue.text.startsWith(" ") || startsWithUnspacedScript(cue.text)) words.push({ ...cue });
    else {
      last.text = last.text.trimEnd() + cue.text;
      if (/[\p{L}\p{N}]/u.test(cue.text)) last.endSeconds = Math.max(last.endSeconds, cue.endSeconds);
    }
  }
  return words;
}

function normalizeWord({ startSeconds, endSeconds, text }: TimedText): TimedText {
  return {
    startSeconds: Number(startSeconds.toFixed(3)),
    endSeconds: Number(endSeconds.toFixed(3)),
    text: text
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim()
      .toWellFormed()
      .normalize(),
  };
}

/**
 * Returns the timed words of an SRT or WebVTT file, or of the JSON of Whisper, whisper.cpp or WhisperX.
 * @param bytes UTF-8, or UTF-16 with a byte order mark; any line endings.
 * @param fileName The file's name in error messages. The transcript keeps its base name.
 * @throws VoxsceneError `INVALID_LABELS`, with the line or the field, or `LIMIT_EXCEEDED`.
 */
export function readTranscript(bytes: Uint8Array, fileName?: string): Transcript {
  const displayName = fileName ?? "The transcript";
  const cues = parseTextFile(bytes, displayName, () => {
    const text = legacyHookDecode(bytes);
    return JSON_START.test(text) ? readWhisperJson(text, displayName) : readSubtitles(decodeLines(bytes));
  });
  const words = mergeTokenCues(cues.filter(({ text }) => text.trim())).map(normalizeWord);
  return { name: fileName?.replace(/^.*[\\/]/s, "") ?? null, words: words.filter(({ text }) => text) };
}
