import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createTurnSplitter } from "../../src/audio/stems.ts";
import { computeMaxDifference, createWhiteNoise, splitBlocks } from "../support/signals.ts";
import { joinBlocks } from "./support.ts";

const RATE_HZ = 4_000;

function splitSpeech(speech, turns, { bitDepth = 32, blockSize = 1_000 } = {}) {
  const { labels, split } = createTurnSplitter(turns, { sampleRateHz: RATE_HZ, channelCount: 1, bitDepth });
  const blocks = splitBlocks(speech, blockSize).map((samples) => split([samples]));
  return Object.fromEntries(labels.map((label, index) => [label, joinBlocks(blocks.map((stems) => stems[index]))[0]]));
}

test("stems add up to the speech exactly, at its bit depth, for any turns and block size", async () => {
  const turn = fc.tuple(fc.nat(900), fc.integer({ min: 1, max: 500 }), fc.constantFrom("a", "b", "c"));
  const turnLists = fc.array(
    turn.map(([startMs, ms, label]) => ({ startSeconds: startMs / 1000, endSeconds: (startMs + ms) / 1000, label })),
    { minLength: 1 },
  );
  await fc.assert(
    fc.property(
      turnLists,
      fc.constantFrom(16, 24),
      fc.integer({ min: 20, max: 5_000 }),
      (turns, bitDepth, blockSize) => {
        const scale = 2 ** (bitDepth - 1);
        const speech = createWhiteNoise(RATE_HZ).map((value) => Math.floor(value * scale) / scale);
        const stems = Object.values(splitSpeech(speech, turns, { bitDepth, blockSize }));
        const sum = speech.map((_, index) => stems.reduce((total, stem) => total + stem[index], 0));
        expect(computeMaxDifference(sum, speech)).toBe(0);
        expect(stems.every((stem) => stem.every((value) => Number.isInteger(value * scale)))).toBe(true);
      },
    ),
  );
});

test("a stem has its turns, half of an overlap and half of a pause, with fades between them", () => {
  const turns = [
    { startSeconds: 1, endSeconds: 3, label: "a" },
    { startSeconds: 2, endSeconds: 4, label: "b" },
    { startSeconds: 6, endSeconds: 7, label: "a" },
  ];
  const { a: gains } = splitSpeech(new Float32Array(8 * RATE_HZ).fill(1), turns);
  expect([0, 1.5, 2.5, 3.5, 4.9, 5.1, 7.9].map((seconds) => gains[seconds * RATE_HZ])).toEqual([1, 1, 0.5, 0, 0, 1, 1]);
  expect(computeMaxDifference(gains.subarray(1), gains.subarray(0, -1))).toBeLessThan(0.02);
});
