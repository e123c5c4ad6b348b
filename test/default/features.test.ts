import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { sum } from "../../src/compute/lists.ts";
import { Arena } from "../../src/compute/matrix.ts";
import { createBandInterpolation, createFilterbank } from "../../src/dsp/bands.ts";
import { BIN_COUNT } from "../../src/dsp/framing.ts";
import { FINE_BANDS, FINE_CENTRES_HZ } from "../../src/engines/default/enhancement/bands.ts";
import { decomposeNmf } from "../../src/engines/default/enhancement/nmf.ts";
import { estimateBandwidth } from "../../src/engines/default/features/bandwidth.ts";
import { FrameBuffer } from "../../src/engines/default/features/frame-buffer.ts";
import { KaldiFilterbank } from "../../src/engines/default/features/kaldi-filterbank.ts";
import { MEL_CENTRES_HZ } from "../../src/engines/default/features/mel-frames.ts";
import { StreamBuffer } from "../../src/engines/default/features/stream-buffer.ts";
import { readNpz } from "../../src/library/npz.ts";
import { computeMaxDifference, createWhiteNoise, splitBlocks } from "../support/signals.ts";

test("the filterbank preserves total power, and interpolation preserves a constant gain", () => {
  using arena = new Arena();
  const bins = arena.matrixFrom(createWhiteNoise(BIN_COUNT).map(Math.abs), BIN_COUNT);
  const bands = arena.allocateMatrix(1, FINE_BANDS);
  createFilterbank(arena, FINE_CENTRES_HZ).apply(bins, bands);
  expect(sum(bands.row(0))).toBeCloseTo(sum(bins.row(0)), 2);
  bands.data.fill(0.5);
  createBandInterpolation(arena, FINE_CENTRES_HZ).apply(bands, bins);
  expect(computeMaxDifference(bins.row(0), new Float32Array(BIN_COUNT).fill(0.5))).toBeLessThan(1e-6);
});

test("NMF recovers each source of a mixture", () => {
  using arena = new Arena();
  const createSpectrum = (seed) => createWhiteNoise(FINE_BANDS, seed).map((value) => value ** 4);
  const [speech, noise] = [createSpectrum(1), createSpectrum(2)];
  const toRow = (values) => arena.matrixFrom(values, FINE_BANDS);
  const parts = decomposeNmf(
    arena,
    toRow(speech.map((value, band) => 3 * value + noise[band])),
    toRow(speech),
    toRow(noise),
    8001,
  );
  expect(
    computeMaxDifference(
      parts.speech.row(0),
      speech.map((value) => 3 * value),
    ),
  ).toBeLessThan(0.02);
  expect(computeMaxDifference(parts.noise.row(0), noise)).toBeLessThan(0.02);
});

test("a spectral cutoff limits the bandwidth, and a tilt does not", () => {
  const spectrum = (getPower) => Float32Array.from(MEL_CENTRES_HZ, getPower);
  expect(
    estimateBandwidth(
      spectrum((hz) => (hz < 3500 ? 1 : 1e-5)),
      8000,
    ),
  ).toBeCloseTo(3500, -3);
  expect(
    estimateBandwidth(
      spectrum((hz) => hz ** -4),
      8000,
    ),
  ).toBe(8000);
});

test("a frame buffer retains every frame that has not been dropped", async () => {
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(40), fc.nat(60))), (moves) => {
      using buffer = new FrameBuffer(1);
      for (const [count, retainedCount] of moves) {
        const first = buffer.end;
        const added = buffer.extend(count);
        for (let row = 0; row < count; row++) added.row(row)[0] = first + row;
        buffer.dropBefore(buffer.end - retainedCount);
        const expected = Float32Array.from({ length: buffer.end - buffer.start }, (_, row) => buffer.start + row);
        expect(buffer.slice(buffer.start, buffer.end).toArray()).toEqual(expected);
      }
    }),
  );
});

test("a notch at 4 kHz under a mirrored band is a telephone's edge", () => {
  const powers = Float32Array.from(MEL_CENTRES_HZ, (hz) => (Math.abs(hz - 4000) < 400 ? 1e-4 : hz > 4000 ? 0.3 : 1));
  expect(estimateBandwidth(powers, 8000)).toBe(4000);
});

test("a stream buffer returns any retained range, whatever its blocks", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 50 }), fc.nat(20), fc.nat(20), (blockSize, start, frameCount) => {
      const values = createWhiteNoise(3 * 30);
      const buffer = new StreamBuffer(3);
      for (const block of splitBlocks(values, blockSize)) buffer.append(block);
      buffer.dropBefore(start);
      const expected = new Float32Array(3 * frameCount);
      expected.set(values.subarray(3 * start, 3 * (start + frameCount)));
      expect(buffer.read({ start, end: start + frameCount })).toEqual(expected);
    }),
  );
});

// The fixture is the output of kaldi-native-fbank for this signal, with no dither.
test.each(["povey", "hamming"])("the Kaldi filterbank with a %s window matches the reference", (window) => {
  using arena = new Arena();
  const samples = Float32Array.from({ length: 2000 }, (_, index) => 0.1 + 0.3 * Math.sin(0.37 * index ** 1.5));
  const filterbank = new KaldiFilterbank(arena, { frameSamples: 400, window, bandCount: 80, lowHz: 20, highHz: 8000 });
  const expected = readNpz(readFileSync("test/fixtures/kaldi-filterbank.npz"))[window].values;
  const logs = filterbank
    .computePowers(arena, samples, false)
    .toArray()
    .map((power) => Math.log(Math.max(power, 2 ** -23)));
  expect(logs).toHaveLength(expected.length);
  expect(computeMaxDifference(logs, expected)).toBeLessThan(0.02);
});
