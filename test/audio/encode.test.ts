import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createEncoder, encodeAudio } from "../../src/audio/encode.ts";
import { createSuiteDirectory } from "../support/product.ts";
import { computeMaxDifference, createWhiteNoise, splitBlocks } from "../support/signals.ts";
import { createTone, readAll, runFfmpeg } from "./support.ts";

const directory = createSuiteDirectory();

function quantizeSamples(samples, bitDepth) {
  const scale = 2 ** (bitDepth - 1);
  return samples.map((value) => Math.min(scale - 1, Math.round(value * scale)) / scale + 0);
}

test("encoding then decoding is lossless", async () => {
  const recordings = fc.record({
    container: fc.constantFrom("wav", "flac"),
    rateHz: fc.constantFrom(8_000, 11_025, 44_100, 44_101, 96_000),
    bitDepth: fc.constantFrom(16, 24),
    channelCount: fc.integer({ min: 1, max: 8 }),
    count: fc.oneof(fc.integer({ min: 1, max: 9_000 }), fc.constantFrom(256, 4_096, 4_097, 8_192)),
    level: fc.constantFrom(0, 1e-3, 1),
  });
  await fc.assert(
    fc.asyncProperty(recordings, async ({ container, rateHz, bitDepth, channelCount, count, level }) => {
      const channels = Array.from({ length: channelCount }, (_, index) =>
        quantizeSamples(createWhiteNoise(count, index, level), bitDepth),
      );
      const read = await readAll(encodeAudio(container, channels, rateHz, bitDepth));
      expect(read.format).toEqual({ sampleRateHz: rateHz, channelCount, bitDepth });
      expect(read.isTruncated).toBe(false);
      for (const [index, samples] of channels.entries())
        expect(computeMaxDifference(read.channels[index], samples)).toBe(0);
    }),
    { numRuns: 80 },
  );
});

test.each([
  ["wav", 16],
  ["wav", 32],
  ["flac", 16],
  ["flac", 24],
])("ffmpeg reads the same samples from %s at %i bits, checksums included", (container, bitDepth) => {
  // Over 128 FLAC frames, whose numbers then take two bytes; and a click in silence, whose code is very long.
  const samples = quantizeSamples(createTone(440, 16_000, 34), 16)
    .fill(0, 0, 9_000)
    .fill(-1, 5_000, 5_001);
  const path = join(directory, `out.${container}`);
  writeFileSync(path, encodeAudio(container, [samples], 16_000, bitDepth));
  const decoded = runFfmpeg("-err_detect", "crccheck+explode", "-xerror", "-i", path, "-f", "f32le", "-");
  expect(computeMaxDifference(new Float32Array(new Uint8Array(decoded).buffer), samples)).toBe(0);
});

test.each(["wav", "flac"])("a %s file is independent of the block size", (container) => {
  const samples = createTone(300, 16_000, 1);
  const encoder = createEncoder(container, { sampleRateHz: 16_000, channelCount: 1, bitDepth: 16 }, samples.length);
  const parts = [encoder.header, ...splitBlocks(samples, 777).map((block) => encoder.push([block])), encoder.end()];
  expect(Buffer.concat(parts).equals(encodeAudio(container, [samples], 16_000))).toBe(true);
});

test("FLAC is less than half the size of WAV", () => {
  const samples = [createTone(300, 16_000, 1)];
  expect(encodeAudio("flac", samples, 16_000).length).toBeLessThan(encodeAudio("wav", samples, 16_000).length / 2);
});

test("a WAV file over 4 GiB is RF64, with its true length", async () => {
  const encoder = createEncoder("wav", { sampleRateHz: 48_000, channelCount: 2, bitDepth: 24 }, 48_000 * 5 * 3_600);
  const start = Buffer.concat([encoder.header, encoder.push([createTone(300, 48_000, 1), createTone(500, 48_000, 1)])]);
  expect(start.toString("latin1", 0, 4)).toBe("RF64");
  expect(start.readBigUInt64LE(20)).toBe(BigInt(encoder.header.length - 8 + 48_000 * 5 * 3_600 * 6));
  writeFileSync(join(directory, "large.wav"), start);
  expect(runFfmpeg("-i", join(directory, "large.wav"), "-f", "s16le", "-").length).toBe(48_000 * 4);
  expect(await readAll(start)).toMatchObject({ sampleCount: 48_000, isTruncated: true });
});

test("FLAC rejects more than eight channels", () => {
  expect(() => encodeAudio("flac", Array(9).fill(new Float32Array(1)), 16_000)).toThrow(/at most 8.*WAV/);
});
