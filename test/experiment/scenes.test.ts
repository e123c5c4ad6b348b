import * as fc from "fast-check";
import { expect, test } from "vitest";
import { computeEnergy } from "../../src/experiment/metrics.ts";
import { mixScene, planScenes } from "../../src/experiment/scenes.ts";
import { RATE_HZ } from "../paper/support.ts";
import { createWhiteNoise } from "../support/signals.ts";

const sound = createWhiteNoise(12 * RATE_HZ);

function createCorpus(speakerCount, noiseCount, knowsSex = true) {
  const utterances = [1, 7].map((seconds) => ({ test: sound.subarray(0, seconds * RATE_HZ) }));
  return {
    speakers: Array.from({ length: speakerCount }, (_, index) => ({
      sex: knowsSex && ["male", "female"][index % 2],
      utterances,
    })),
    noises: Array.from({ length: noiseCount }, () => ({ test: sound })),
  };
}

test("scenes satisfy the paper's constraints, and pair each speaker with each noise", async () => {
  const count = fc.integer({ min: 2, max: 9 });
  await fc.assert(
    fc.property(count, count, fc.boolean(), fc.nat(), (speakerCount, noiseCount, knowsSex, seed) => {
      const scenes = planScenes(createCorpus(speakerCount, noiseCount, knowsSex), seed);
      for (const [first, second] of scenes) {
        expect(Math.abs(first.background.end / RATE_HZ - 10)).toBeLessThanOrEqual(1);
        expect(second.background).toEqual({ start: first.background.end, end: 20 * RATE_HZ });
        expect(second.turn.start - first.turn.end).toBeGreaterThanOrEqual(2 * RATE_HZ);
        expect(first.turn.end < first.background.end && second.turn.start > second.background.start).toBe(true);
        expect(first.noise !== second.noise && first.speaker !== second.speaker).toBe(true);
        if (knowsSex) expect([first.speaker % 2, second.speaker % 2]).toEqual([0, 1]);
      }
      expect(new Set(scenes.flat().map(({ speaker, noise }) => `${speaker} ${noise}`)).size).toBe(
        speakerCount * noiseCount,
      );
    }),
  );
});

test("scenes are determined by the seed, independent of their count", () => {
  const corpus = createCorpus(4, 3);
  expect(planScenes(corpus, 5, 20).slice(0, 3)).toEqual(planScenes(corpus, 5, 3));
  expect(planScenes(corpus, 6, 3)).not.toEqual(planScenes(corpus, 5, 3));
});

test.each([-10, 20])("each utterance is %i dB above its noise", (snrDb) => {
  const corpus = createCorpus(2, 2);
  const { sides, speech, noise } = mixScene(corpus, planScenes(corpus, 1)[0], snrDb);
  for (const { turn } of sides) {
    const [speechEnergy, noiseEnergy] = [speech, noise].map((part) =>
      computeEnergy(part.subarray(turn.start, turn.end)),
    );
    expect(10 * Math.log10(speechEnergy / noiseEnergy)).toBeCloseTo(snrDb, 3);
  }
});
