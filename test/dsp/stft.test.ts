import * as fc from "fast-check";
import { expect, test } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { Arena } from "../../src/compute/matrix.ts";
import { BIN_HZ, countFrames } from "../../src/dsp/framing.ts";
import { applyGains, computeSpectrogram, InverseStft, Stft } from "../../src/dsp/stft.ts";
import { computeMaxDifference, createWhiteNoise, splitBlocks } from "../support/signals.ts";

function runRoundTrip(samples, framing, blockSize, gain) {
  using arena = new Arena();
  const stft = new Stft(arena, framing);
  const inverse = new InverseStft(arena, framing);
  const blocks = [];
  let frameCount = 0;
  for (const batches of [...splitBlocks(samples, blockSize).map((block) => stft.push(block)), stft.end()]) {
    for (const spectra of batches) {
      const gains = arena.allocateMatrix(spectra.rows, framing.windowSamples / 2 + 1);
      gains.data.fill(gain);
      applyGains(spectra, gains);
      blocks.push(inverse.push(spectra));
      frameCount += spectra.rows;
    }
  }
  return { frameCount, restored: concatenate([...blocks, inverse.end(samples.length)]) };
}

test("the inverse STFT restores the signal times a constant gain, for any length, window and block size", async () => {
  const length = fc.oneof(fc.nat(700), fc.nat(30_000));
  const window = fc.constantFrom(480, 960, 2880);
  await fc.assert(
    fc.property(
      length,
      window,
      fc.integer({ min: 50, max: 20_000 }),
      fc.constantFrom(1, 0.5),
      (count, windowSamples, blockSize, gain) => {
        const framing = { windowSamples, hopSamples: windowSamples / 4 };
        const samples = createWhiteNoise(count);
        const { frameCount, restored } = runRoundTrip(samples, framing, blockSize, gain);
        expect(frameCount).toBe(countFrames(count, framing));
        expect(
          computeMaxDifference(
            restored,
            samples.map((value) => value * gain),
          ),
        ).toBeLessThan(1e-5);
      },
    ),
  );
});

test("a tone peaks in its bin, and a click in the frame centred on it", () => {
  using arena = new Arena();
  const tone = Float32Array.from({ length: 4800 }, (_, index) =>
    Math.sin((2 * Math.PI * 60 * BIN_HZ * index) / 16_000),
  );
  expect(computeSpectrogram(arena, tone, "magnitude").row(10)[60]).toBeCloseTo(240, 2);
  const click = new Float32Array(4800).fill(1, 2400, 2401);
  const powers = computeSpectrogram(arena, click, "power");
  expect([9, 10, 11].map((frame) => +powers.row(frame)[480].toFixed(4))).toEqual([0.25, 1, 0.25]);
});
