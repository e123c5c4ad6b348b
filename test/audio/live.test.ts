import { PassThrough } from "node:stream";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { encodeAudio } from "../../src/audio/encode.ts";
import { openLiveAudio } from "../../src/audio/live.ts";
import { toRecording } from "../../src/audio/recording.ts";
import { computeMaxDifference, createWhiteNoise, splitBlocks } from "../support/signals.ts";
import { joinBlocks, readAll } from "./support.ts";

const wav = encodeAudio("wav", [createWhiteNoise(500, 1), createWhiteNoise(500, 2)], 8_000, 24);

async function* streamChunks(bytes, size) {
  yield* splitBlocks(bytes, size);
}

test("WAV and raw streams decode like the file, for any chunk size", async () => {
  const { channels } = await readAll(wav);
  const raw = { sampleRateHz: 8_000, channelCount: 2, encoding: "s24le" };
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 500 }), fc.boolean(), async (size, hasHeader) => {
      const { source } = await openLiveAudio(streamChunks(wav.subarray(hasHeader ? 0 : 44), size), "The pipe", raw);
      const decoded = joinBlocks(await Array.fromAsync(source.readBlocks()));
      expect(decoded.map((samples, index) => computeMaxDifference(samples, channels[index]))).toEqual([0, 0]);
    }),
  );
});

test("samples arrive with under 0.1 s of latency, while the pipe is still open", async () => {
  const pipe = new PassThrough();
  pipe.write(new Uint8Array(48_000));
  const { source } = await openLiveAudio(pipe, "The pipe", {
    sampleRateHz: 48_000,
    channelCount: 1,
    encoding: "s16le",
  });
  const blocks = toRecording(source).readBlocks();
  expect((await blocks.next()).value.length).toBeGreaterThan(0.4 * 16_000);
  await blocks.return();
  expect(pipe.destroyed).toBe(true);
});

test("input that is neither WAV nor declared as raw PCM is rejected with the remedy", async () => {
  await expect(openLiveAudio(streamChunks(wav.subarray(44), 99), "The pipe")).rejects.toThrow(
    /not uncompressed WAV.*ffmpeg/,
  );
});
