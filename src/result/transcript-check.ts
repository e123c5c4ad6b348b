/** Attaches a transcript to a result, after comparing its times with the recording's duration and speech. */
import { sumBy } from "../compute/lists.ts";
import { VoxsceneError } from "../errors.ts";
import { computeCoveredSeconds, subtractRanges, uniteRanges } from "./ranges.ts";
import { type AnalysisResult, completeResult } from "./result.ts";
import {
  computeOverlapMs,
  findNearbyRanges,
  groupSentences,
  mergeWords,
  TIMING_TOLERANCE_SECONDS,
  type TimedText,
  type Transcript,
} from "./transcript.ts";

/** Whisper pads its last window with silence, in which a segment may start. */
const MAX_OVERRUN_SECONDS = 5;
/** The maximum fraction of the text that is far from speech, and of the speech that is far from text. */
const MAX_UNMATCHED_FRACTION = 0.3;
/** Less unmatched speech or text than this is no evidence of another recording. */
const MIN_UNMATCHED_SECONDS = 5;
const MIN_UNMATCHED_CHARACTERS = 40;
/** A cue such as `[BLANK_AUDIO]`, `(music)` or `♪`, which is not expected to coincide with speech. */
const SOUND_DESCRIPTION = /^(\[.*\]|\(.*\)|\*.*\*|♪.*)$/;

/** Options of `attachTranscript`. */
export interface TranscriptOptions {
  /** Accepts a transcript whose times do not match the recording's, such as one of a part. */
  skipCheck?: boolean | undefined;
}

const countCharacters = (words: readonly TimedText[]) => sumBy(words, ({ text }) => text.length);
const toPercent = (part: number, total: number) => `${Math.round((100 * part) / total)}%`;

/** Returns a clause that describes the mismatch, if there is one. */
function findMismatch({ turns, input }: AnalysisResult, { words }: Transcript): string | undefined {
  const lastStartSeconds = words.reduce((max, word) => Math.max(max, word.startSeconds), 0);
  if (lastStartSeconds > input.durationSeconds + MAX_OVERRUN_SECONDS) {
    return `it has text at ${lastStartSeconds.toFixed(1)} s, and the recording ends at ${input.durationSeconds.toFixed(1)} s`;
  }
  const speech = uniteRanges(turns, TIMING_TOLERANCE_SECONDS);
  const sentences = groupSentences(words)
    .map(mergeWords)
    .filter(({ text }) => !SOUND_DESCRIPTION.test(text));
  const isUnmatched = (word: TimedText) =>
    findNearbyRanges(speech, word).every((range) => computeOverlapMs(range, word) < 0);
  const characterCount = countCharacters(sentences);
  const unmatchedCount = countCharacters(sentences.filter(isUnmatched));
  if (unmatchedCount > Math.max(MIN_UNMATCHED_CHARACTERS, MAX_UNMATCHED_FRACTION * characterCount)) {
    return `${toPercent(unmatchedCount, characterCount)} of its text is where no speech was detected`;
  }
  const speechSeconds = computeCoveredSeconds(turns);
  const unmatchedSeconds = computeCoveredSeconds(subtractRanges(turns, uniteRanges(words, TIMING_TOLERANCE_SECONDS)));
  if (unmatchedSeconds > Math.max(MIN_UNMATCHED_SECONDS, MAX_UNMATCHED_FRACTION * speechSeconds)) {
    return `it has no text for ${toPercent(unmatchedSeconds, speechSeconds)} of the speech`;
  }
  return undefined;
}

/**
 * Returns a copy of `result` with `transcript`, in which every turn has `text`. It replaces any earlier transcript.
 * If only a range was analysed, the words outside it are omitted.
 * @throws VoxsceneError `INVALID_INPUT` if the times suggest another recording. The words themselves are not verified.
 */
export function attachTranscript(
  result: AnalysisResult,
  { name, words }: Transcript,
  { skipCheck = false }: TranscriptOptions = {},
): AnalysisResult {
  const { range } = result.input;
  const isInRange = (word: TimedText) =>
    !range ||
    (word.startSeconds < range.endSeconds &&
      (word.endSeconds > range.startSeconds || word.startSeconds === range.startSeconds));
  const transcript = { name, words: words.filter(isInRange) };
  const mismatch = skipCheck ? undefined : findMismatch(result, transcript);
  if (mismatch === undefined) return completeResult({ ...result, transcript });
  const problem = `${transcript.name ?? "The transcript"} does not match ${result.input.name ?? "the recording"}: ${mismatch}`;
  const remedy = "Use that recording's transcript or, if this is it, add --skip-transcript-check";
  throw new VoxsceneError("INVALID_INPUT", `${problem}. ${remedy}.`);
}
