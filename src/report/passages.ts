/** A result's passages with their speakers, for the formats that are read in transcript order. */
import { appendAnnotations } from "../labels/annotations.ts";
import type { AnalysisResult } from "../result/result.ts";
import { endsSentence, listPassages, mergeWords, type TimedText } from "../result/transcript.ts";
import { isCorrected } from "./entries.ts";
import { toSingleLine } from "./formatting.ts";

/** The speaker of the words of a result that has no turn. */
const UNKNOWN_SPEAKER = "(unknown)";
export const UNCERTAINTY_NOTE =
  "(?) marks words that may be another voice's: they overlap its turn, or are far from any turn.";

export interface SpeakerPassage extends TimedText {
  /** The turn's label, followed by `(?)` and `[corrected]` where they apply. */
  speaker: string;
  /** The turn's label alone; `null` without a turn. */
  label: string | null;
  isUncertain: boolean;
}

/** The limits within which words are joined. A cue of the transcript is never split. */
export interface PassageLimits {
  /** The length from which a passage ends with its sentence. */
  preferredCharacters: number;
  maxCharacters: number;
  maxPauseSeconds: number;
}

export const PARAGRAPH_LIMITS: PassageLimits = { preferredCharacters: 400, maxCharacters: 1000, maxPauseSeconds: 5 };

function splitWords(words: readonly TimedText[], limits: PassageLimits): TimedText[] {
  const groups: TimedText[][] = [];
  let characterCount = 0;
  for (const word of words) {
    const previous = groups.at(-1)?.at(-1);
    const startsGroup =
      !previous ||
      characterCount + word.text.length > limits.maxCharacters ||
      word.startSeconds - previous.endSeconds > limits.maxPauseSeconds ||
      (characterCount >= limits.preferredCharacters && endsSentence(previous));
    if (startsGroup) {
      groups.push([]);
      characterCount = 0;
    }
    groups.at(-1)!.push(word);
    characterCount += word.text.length + 1;
  }
  return groups.map(mergeWords);
}

/** Without a transcript, returns one passage for each turn. Every `speaker` and `text` is a single line. */
export function listSpeakerPassages(result: AnalysisResult, limits: PassageLimits): SpeakerPassage[] {
  const passages = result.transcript
    ? listPassages(result)
    : result.turns.map((turn, turnIndex) => ({
        turnIndex,
        isUncertain: false,
        words: [{ ...turn, text: turn.text ?? "" }],
      }));
  return passages.flatMap(({ turnIndex, isUncertain, words }) => {
    const turn = turnIndex === null ? undefined : result.turns[turnIndex];
    const name = turn ? toSingleLine(turn.label) + (isUncertain ? " (?)" : "") : UNKNOWN_SPEAKER;
    const speaker = appendAnnotations(name, { background: false, corrected: isCorrected(turn ?? {}) });
    const identity = { speaker, label: turn?.label ?? null, isUncertain };
    return splitWords(words, limits).map((passage) => ({ ...passage, text: toSingleLine(passage.text), ...identity }));
  });
}
