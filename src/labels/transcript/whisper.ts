/** The JSON of Whisper and WhisperX (`segments`, in seconds) and of whisper.cpp (`transcription`, in milliseconds). */
import * as z from "zod";
import { VoxsceneError } from "../../errors.ts";
import type { TimeRange } from "../../result/ranges.ts";
import { startsWithUnspacedScript, TIMING_TOLERANCE_SECONDS, type TimedText } from "../../result/transcript.ts";

/** whisper.cpp's control tokens, such as `[_BEG_]` and `[_TT_150]`. */
const CONTROL_TOKEN = /^(\[_[A-Z]+_\w*\]|<\|.*\|>)$/;
/** Python writes a missing number as `NaN`, which is not JSON. The first alternative skips strings. */
const NON_FINITE_NUMBER = /("[^"\\]*(?:\\.[^"\\]*)*")|NaN|-?Infinity/g;

/** A word or a part of one. WhisperX gives no times to a word that it cannot align, such as a number. */
interface Token {
  text: string;
  range: TimeRange | undefined;
}

interface Segment extends TimedText {
  tokens: Token[];
}

const timeSchema = z.number().min(0);
const offsetsSchema = z
  .object({ from: z.number(), to: z.number() })
  .transform(({ from, to }) => ({ startSeconds: from / 1000, endSeconds: to / 1000 }));

const whisperSchema = z
  .object({
    start: timeSchema,
    end: timeSchema,
    text: z.string(),
    words: z.array(z.object({ word: z.string(), start: timeSchema.nullish(), end: timeSchema.nullish() })).nullish(),
  })
  .transform(
    ({ start, end, text, words }): Segment => ({
      startSeconds: start,
      endSeconds: end,
      text,
      tokens: (words ?? []).map(({ word, start, end }) => ({
        text: word,
        range: typeof start === "number" ? { startSeconds: start, endSeconds: end ?? start } : undefined,
      })),
    }),
  );

const whisperCppSchema = z
  .object({
    offsets: offsetsSchema.refine(({ startSeconds }) => startSeconds >= 0),
    text: z.string(),
    tokens: z.array(z.object({ text: z.string(), offsets: offsetsSchema.optional() })).default([]),
  })
  .transform(
    ({ offsets, text, tokens }): Segment => ({
      ...offsets,
      text,
      tokens: tokens.flatMap(({ text, offsets }) => (CONTROL_TOKEN.test(text) ? [] : { text, range: offsets })),
    }),
  );

/**
 * Splits the segment's text at the tokens that start a word and have times. The segment stays whole if the tokens do not
 * spell its text, as after an edit, or if their times lie outside it.
 */
function splitSegment({ tokens, ...segment }: Segment): TimedText[] {
  const isInside = ({ startSeconds, endSeconds }: TimeRange) =>
    Math.min(startSeconds, endSeconds) >= Math.max(0, segment.startSeconds - TIMING_TOLERANCE_SECONDS) &&
    startSeconds <= segment.endSeconds + TIMING_TOLERANCE_SECONDS;
  const words: (TimeRange & { offset: number })[] = [];
  let offset = 0;
  for (const { text, range } of tokens) {
    const spelling = text.trim();
    if (!spelling) continue;
    const previousOffset = offset;
    while (/\s/.test(segment.text[offset] ?? "")) offset++;
    if (!segment.text.startsWith(spelling, offset) || (range && !isInside(range))) return [segment];
    const last = words.at(-1);
    const isLetter = /^\p{L}/u.test(spelling);
    const startsWord = offset > previousOffset || (isLetter && startsWithUnspacedScript(spelling));
    if (range && (!last || startsWord)) {
      const endSeconds = Math.max(range.startSeconds, range.endSeconds);
      words.push({ startSeconds: range.startSeconds, endSeconds, offset: last ? offset : 0 });
    } else if (range && last && /[\p{L}\p{N}]/u.test(spelling)) {
      // Punctuation does not extend a word: its time is that of the pause that follows.
      last.endSeconds = Math.max(last.endSeconds, range.endSeconds);
    }
    offset += spelling.length;
  }
  if (words.length === 0 || segment.text.slice(offset).trim()) return [segment];
  return words.map(({ offset, ...range }, index) => ({
    ...range,
    text: ` ${segment.text.slice(offset, words[index + 1]?.offset)}`,
  }));
}

/** Returns the words, or the segments where words have no times, in file order and with white space. */
export function readWhisperJson(json: string, fileName: string): TimedText[] {
  const createError = (reason: string) => new VoxsceneError("INVALID_LABELS", `${fileName} ${reason}.`);
  let value: object;
  try {
    value = JSON.parse(json.replace(NON_FINITE_NUMBER, (_, quoted) => quoted ?? "null"));
  } catch (error) {
    throw createError(`is not valid JSON: ${(error as Error).message.replace(/\s+/g, " ")}. Correct it`);
  }
  if ("voxsceneVersion" in value) throw createError("is a voxscene result, not a transcript. Check the path");
  const [key, schema] = "transcription" in value ? ["transcription", whisperCppSchema] : ["segments", whisperSchema];
  const parsed = z.array(schema).safeParse(Reflect.get(value, key));
  if (!parsed.success) {
    const fieldPath = [key, ...parsed.error.issues[0]!.path].join(".");
    throw createError(`has no valid ${fieldPath}. Use the JSON of Whisper, whisper.cpp or WhisperX, or SRT or WebVTT`);
  }
  // The tokens of whisper.cpp may split a UTF-8 sequence, so only the segments' texts must be valid. Whisper itself
  // may output U+FFFD, but as an escape.
  const invalidIndex = parsed.data.findIndex(({ text }) => text.includes("\uFFFD") && json.includes("\uFFFD"));
  if (invalidIndex >= 0) throw createError(`has text that is not UTF-8 in ${key}.${invalidIndex}. Save it as UTF-8`);
  const invertedIndex = parsed.data.findIndex(({ startSeconds, endSeconds }) => endSeconds < startSeconds);
  if (invertedIndex >= 0)
    throw createError(`has an end before its start in ${key}.${invertedIndex}. Correct the times`);
  // With `--max-len 1` each segment is one token, whose leading space shows whether it starts a word.
  const areTokens = key === "transcription" && parsed.data.every(({ tokens }) => tokens.length <= 1);
  return areTokens ? parsed.data : parsed.data.flatMap(splitSegment);
}
