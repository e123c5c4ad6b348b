/** A transcript's timed words, and their assignment to turns. Each turn's `text` is derived, never trusted from storage. */
import * as z from "zod";
import { compareStarts, computeOverlapSeconds, type TimeRange } from "./ranges.ts";
import { rangeSchema } from "./spans.ts";

/** The typical error of a speech recogniser's timestamps. */
export const TIMING_TOLERANCE_SECONDS = 1;
/** whisper.cpp spreads a sentence's words over the silence around it, by up to this much. */
const MAX_DRIFT_SECONDS = 5;
const SENTENCE_END = /[.!?…。！？]["'”’)]*$/;
/** Scripts that are written without spaces between words, and CJK punctuation. */
const UNSPACED_CHARACTER = String.raw`[\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\u3000-\u303f\uff01-\uff5e]`;
const UNSPACED_START = new RegExp(`^${UNSPACED_CHARACTER}`, "u");
const UNSPACED_END = new RegExp(`${UNSPACED_CHARACTER}$`, "u");

const wordSchema = rangeSchema.extend({ text: z.string() });

export const transcriptSchema = z.object({
  /** The transcript file's base name, or `null`. */
  name: z.string().nullable(),
  /** In the file's order. */
  words: z.array(wordSchema),
});

/** A word, or a whole cue where words have no times. */
export type TimedText = z.output<typeof wordSchema>;

/** The text of a recording, from a speech recogniser or a subtitle file. */
export type Transcript = z.output<typeof transcriptSchema>;

/** A run of consecutive words that are assigned to one turn. */
export interface Passage extends TimedText {
  /** The index in `turns`; `null` only if there is no turn. */
  turnIndex: number | null;
  /** True if their sentence is more than 1 s from every turn, or another speaker has 1 s or an equal part of their time. */
  isUncertain: boolean;
  words: TimedText[];
}

export type WordRun = Omit<Passage, keyof TimedText>;

type LabelledRange = TimeRange & { label: string };
type IndexedRange = TimeRange & { index: number };
/** `isInTurn` is false for a word in a pause. */
type Assignment = Pick<Passage, "turnIndex" | "isUncertain"> & { isInTurn: boolean };

export function startsWithUnspacedScript(text: string): boolean {
  return UNSPACED_START.test(text);
}

export function endsSentence({ text }: TimedText): boolean {
  return SENTENCE_END.test(text);
}

/** Splits `words` after each sentence and at each long pause. A cue of several words forms its own group. */
export function groupSentences(words: readonly TimedText[]): TimedText[][] {
  const sentences: TimedText[][] = [];
  for (const [index, word] of words.entries()) {
    const previous = words[index - 1];
    const continuesSentence =
      previous &&
      !endsSentence(previous) &&
      !`${previous.text}${word.text}`.includes(" ") &&
      Math.abs(word.startSeconds - previous.endSeconds) <= TIMING_TOLERANCE_SECONDS;
    if (continuesSentence) sentences.at(-1)!.push(word);
    else sentences.push([word]);
  }
  return sentences;
}

/** Joins with spaces, except between two characters of a script that has none. */
export function joinWords(words: readonly Pick<TimedText, "text">[]): string {
  const needsSpace = (text: string, index: number) =>
    index > 0 && !(UNSPACED_START.test(text) && UNSPACED_END.test(words[index - 1]!.text));
  return words.map(({ text }, index) => (needsSpace(text, index) ? ` ${text}` : text)).join("");
}

/** Returns the range that covers `words`, which must not be empty. */
export function computeExtent(words: readonly TimeRange[]): TimeRange {
  return {
    startSeconds: words.reduce((min, word) => Math.min(min, word.startSeconds), Number.POSITIVE_INFINITY),
    endSeconds: words.reduce((max, word) => Math.max(max, word.endSeconds), 0),
  };
}

export function mergeWords(words: readonly TimedText[]): TimedText {
  return { ...computeExtent(words), text: joinWords(words) };
}

/** Returns the duration of the intersection or, negated, of the gap, in integer milliseconds so that ties are exact. */
export function computeOverlapMs(first: TimeRange, second: TimeRange): number {
  return Math.round(computeOverlapSeconds(first, second) * 1000);
}

/** Returns the members of `ranges`, which are sorted and disjoint, that intersect `word`, and the nearest on each side. */
export function findNearbyRanges<Range extends TimeRange>(ranges: readonly Range[], word: TimeRange): Range[] {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ranges[middle]!.endSeconds < word.startSeconds) low = middle + 1;
    else high = middle;
  }
  while (high < ranges.length && ranges[high]!.startSeconds <= word.endSeconds) high++;
  return ranges.slice(Math.max(0, low - 1), high + 1);
}

/** `lanes` has the sorted turns of each label. On a tie, `previousIndex` is preferred, and then the first lane. */
function assignWord(
  word: TimedText,
  lanes: readonly IndexedRange[][],
  previousIndex: number | null | undefined,
): Assignment {
  // A word of zero duration counts as 1 ms long, so that it overlaps the turn that contains it.
  const range = { startSeconds: word.startSeconds, endSeconds: Math.max(word.endSeconds, word.startSeconds + 0.001) };
  let best = { turnIndex: null as number | null, laneIndex: -1, overlapMs: Number.NEGATIVE_INFINITY };
  const laneOverlapsMs = lanes.map((lane, laneIndex) => {
    let totalMs = 0;
    for (const turn of findNearbyRanges(lane, range)) {
      const overlapMs = computeOverlapMs(turn, range);
      totalMs += Math.max(0, overlapMs);
      if (overlapMs > best.overlapMs || (overlapMs === best.overlapMs && turn.index === previousIndex))
        best = { turnIndex: turn.index, laneIndex, overlapMs };
    }
    return totalMs;
  });
  const toleranceMs = TIMING_TOLERANCE_SECONDS * 1000;
  const minCompetingMs = Math.max(1, Math.min(toleranceMs, best.overlapMs));
  const hasCompetitor = laneOverlapsMs.some(
    (totalMs, laneIndex) => laneIndex !== best.laneIndex && totalMs >= minCompetingMs,
  );
  return {
    turnIndex: best.turnIndex,
    isUncertain: hasCompetitor || best.overlapMs < -toleranceMs,
    isInTurn: best.overlapMs > 0,
  };
}

/** Moves each word that lies in a pause to the nearer of the turns that have the adjacent words of its sentence. */
function reassignPauseWords(
  sentence: readonly TimedText[],
  assignments: Assignment[],
  turns: readonly TimeRange[],
): void {
  const anchorIndices = assignments.flatMap(({ isInTurn }, index) => (isInTurn ? index : []));
  let nextPosition = 0;
  for (const [index, word] of sentence.entries()) {
    if (index === anchorIndices[nextPosition]) {
      nextPosition++;
      continue;
    }
    let bestMs = -MAX_DRIFT_SECONDS * 1000;
    for (const anchorIndex of anchorIndices.slice(Math.max(0, nextPosition - 1), nextPosition + 1)) {
      const anchor = assignments[anchorIndex]!;
      const overlapMs = computeOverlapMs(turns[anchor.turnIndex!]!, word);
      if (overlapMs > bestMs) [bestMs, assignments[index]] = [overlapMs, anchor];
    }
  }
}

/** The lanes that have a turn near `sentence`. The others matter only to a word that lies in a pause. */
function selectActiveLanes(lanes: readonly IndexedRange[][], sentence: readonly TimedText[]): IndexedRange[][] {
  const extent = computeExtent(sentence);
  return lanes.filter((lane) => findNearbyRanges(lane, extent).some((turn) => computeOverlapMs(turn, extent) >= -1));
}

/** `listPassages` for the output of `groupSentences`, without each passage's text and range. */
export function assignSentences(turns: readonly LabelledRange[], sentences: readonly TimedText[][]): WordRun[] {
  const indexed = turns.map(({ startSeconds, endSeconds, label }, index) => ({
    startSeconds,
    endSeconds,
    label,
    index,
  }));
  const lanes = [...Map.groupBy(indexed.sort(compareStarts), ({ label }) => label).values()];
  const runs: WordRun[] = [];
  for (const sentence of sentences) {
    const activeLanes = selectActiveLanes(lanes, sentence);
    const assignments: Assignment[] = [];
    for (const word of sentence) {
      const previousIndex = (assignments.at(-1) ?? runs.at(-1))?.turnIndex;
      const assignment = assignWord(word, activeLanes, previousIndex);
      assignments.push(assignment.isInTurn ? assignment : assignWord(word, lanes, previousIndex));
    }
    if (assignments.some(({ isInTurn }) => !isInTurn)) reassignPauseWords(sentence, assignments, turns);
    assignments.forEach(({ turnIndex, isUncertain }, index) => {
      const last = runs.at(-1);
      if (last?.turnIndex === turnIndex && last.isUncertain === isUncertain) last.words.push(sentence[index]!);
      else runs.push({ turnIndex, isUncertain, words: [sentence[index]!] });
    });
  }
  return runs;
}

/**
 * Assigns each word to the turn that it overlaps most. One that overlaps none goes with its sentence, or else to the
 * nearest turn. The passages contain every word once, in the transcript's order. Returns `[]` for a result without a transcript.
 */
export function listPassages(result: {
  turns: readonly LabelledRange[];
  transcript?: Transcript | undefined;
}): Passage[] {
  const runs = assignSentences(result.turns, groupSentences(result.transcript?.words ?? []));
  return runs.map((run) => ({ ...mergeWords(run.words), ...run }));
}

/** Returns a copy of `turns` in which each has the `text` of its words, which is empty if it has none. */
export function deriveTurnTexts<Item extends LabelledRange>(turns: readonly Item[], transcript: Transcript): Item[] {
  const passagesByTurn = Map.groupBy(listPassages({ turns, transcript }), ({ turnIndex }) => turnIndex);
  return turns.map((turn, index) => ({ ...turn, text: joinWords(passagesByTurn.get(index) ?? []) }));
}
