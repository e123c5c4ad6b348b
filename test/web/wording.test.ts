import { expect, test } from "vitest";
import { findPhrase } from "../../web/model/transcript-search.ts";
import { toPageWording } from "../../web/wording.ts";

test.each([
  ['The noises "the noise " and "b" are alike.', 'The places "the noise " and "b" are alike.'],
  ["Provide about 30 s, or enrol it unprocessed with --as-is.", "Provide about 30 s."],
  ["Use that transcript or, if this is it, add --skip-transcript-check.", "Use that transcript."],
  ["weak support for the same speaker", "weak support for the same voice"],
  ["Pass one, or use --engine default.", "Pass one."],
  [
    "the noise.wav is empty. If it is another speaker, remove it.",
    "the noise.wav is empty. If it is another voice, remove it.",
  ],
])("%s is reworded", (message, expected) => {
  expect(toPageWording(message)).toBe(expected);
});

test.each([
  ["CAFE", ["café,"]],
  ["cafe with", ["café, with"]],
  ["he", ["The", "the"]],
  ["東京", ["東 京"]],
  [" ?", []],
])("the query %j finds %j", (query, expected) => {
  const words = "The café, with eggs the 東 京".split(" ").map((text) => ({ text, startSeconds: 0, endSeconds: 0 }));
  expect(findPhrase(words, query).map((match) => match.map(({ text }) => text).join(" "))).toEqual(expected);
});
