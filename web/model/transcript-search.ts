/** Phrase search in a transcript's passages, ignoring case, accents, punctuation and spacing. */
import type { TimedText } from "../../src/result/transcript.ts";

/** Only the accents of Latin, Greek and Cyrillic letters are removed; other scripts' marks are vowels. */
function foldText(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\p{P}\p{Z}]/gu, "");
}

const foldedTexts = new WeakMap<readonly TimedText[], string[]>();

/** Returns the words of each occurrence of `query` in `words`. An empty query has none. */
export function findPhrase(words: readonly TimedText[], query: string): TimedText[][] {
  const pattern = foldText(query);
  if (!pattern) return [];
  const texts = foldedTexts.getOrInsertComputed(words, () => words.map(({ text }) => foldText(text)));
  const joinedText = texts.join("");
  const occurrences: TimedText[][] = [];
  let [wordIndex, wordStart] = [0, 0];
  for (
    let start = joinedText.indexOf(pattern);
    start >= 0;
    start = joinedText.indexOf(pattern, start + pattern.length)
  ) {
    while (wordStart + texts[wordIndex]!.length <= start) wordStart += texts[wordIndex++]!.length;
    let endIndex = wordIndex;
    for (let offset = wordStart; offset < start + pattern.length;) offset += texts[endIndex++]!.length;
    // A match across words must start a word, so that "he" is not found in "with eggs".
    if (start === wordStart || endIndex === wordIndex + 1) occurrences.push(words.slice(wordIndex, endIndex));
  }
  return occurrences;
}
