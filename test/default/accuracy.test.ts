/** Floors on seeded conversations of the demo's synthetic speakers, which a broken model or feature would miss. */
import { expect, test } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { sumBy } from "../../src/compute/lists.ts";
import { Random } from "../../src/compute/random.ts";
import { computeSharedSeconds, getDuration } from "../../src/result/ranges.ts";
import {
  analyze,
  createSilence,
  learnSource,
  library,
  mixAtSnr,
  noises,
  RATE_HZ,
  sliceSeconds,
  speakers,
} from "./support.ts";

/** Each speaker is enrolled from the audio before this time, and tested on the audio after it. */
const SPLIT_SECONDS = 10;
const sources = [
  ...library.filter(({ kind }) => kind === "noise"),
  ...(await Array.fromAsync(Object.entries(speakers), ([name, samples]) =>
    learnSource("speaker", name, sliceSeconds(samples, 0, SPLIT_SECONDS)),
  )),
];

function createConversation(random) {
  const names = Object.keys(speakers);
  const [parts, turns] = [[], []];
  for (let index = 0, speaker = 0, seconds = 0; index < 12; index++) {
    speaker = (speaker + 1 + random.index(2)) % names.length;
    const start = random.uniform(SPLIT_SECONDS, 14);
    const pause = createSilence(random.uniform(0.3, 1.5));
    const speech = sliceSeconds(speakers[names[speaker]], start, start + random.uniform(2, 4));
    const startSeconds = seconds + pause.length / RATE_HZ;
    seconds = startSeconds + speech.length / RATE_HZ;
    parts.push(pause, speech);
    turns.push({ startSeconds, endSeconds: seconds, name: names[speaker] });
  }
  return { speech: concatenate(parts), turns };
}

test.each([
  ["street", 15, 0.85],
  ["rain", 5, 0.8],
  ["workshop", 0, 0.65],
])("in %s noise at %d dB, the right name covers at least %d of the speech", async (noise, snrDb, minFraction) => {
  const { speech, turns: expected } = createConversation(new Random(snrDb));
  const { turns, backgrounds, music } = await analyze(mixAtSnr(speech, noises[noise], snrDb), { sources });
  const computeFraction = (isSelected) =>
    sumBy(expected, (turn) =>
      computeSharedSeconds(
        [turn],
        turns.filter(({ name }) => isSelected(name, turn.name)),
      ),
    ) / sumBy(expected, getDuration);
  expect(computeFraction((name, expectedName) => name === expectedName)).toBeGreaterThan(minFraction);
  expect(computeFraction((name, expectedName) => name !== null && name !== expectedName)).toBeLessThan(0.08);
  expect(backgrounds.map(({ name }) => name)).toEqual([noise]);
  expect(music).toEqual([]);
});
