import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createBlobByteSource } from "../../src/audio/bytes.ts";
import { decodeFile } from "../../src/audio/decoders/detect.ts";
import { createUnsupportedFormatError } from "../../src/audio/decoders/errors.ts";
import { readSamples, toRecording } from "../../src/audio/recording.ts";
import { AudioSource } from "../../src/audio/source.ts";
import { VoxsceneError } from "../../src/errors.ts";
import { createSuiteDirectory } from "../support/product.ts";
import { runFfmpeg } from "./support.ts";

const directory = createSuiteDirectory();
const RUNS = Number(process.env.FUZZ_RUNS ?? 100);

/** Overwrites random bytes, mostly in the header, and optionally truncates. */
function createCorruptions(bytes) {
  const position = fc.oneof(fc.nat(120), fc.nat(bytes.length - 1));
  const edits = fc.array(fc.tuple(position, fc.oneof(fc.nat(255), fc.constantFrom(0, 0x7f, 0xff))), { maxLength: 12 });
  return fc.tuple(edits, fc.option(position, { freq: 2, nil: undefined })).map(([changes, length]) => {
    const copy = new Uint8Array(bytes);
    for (const [index, value] of changes) copy[index] = value;
    return copy.subarray(0, length);
  });
}

test.each([
  ["a.wav", "-c:a pcm_s24le"],
  ["b.wav", "-c:a pcm_f32le -rf64 always"],
  ["c.aiff", "-c:a pcm_f32be"],
  ["d.flac", "-frame_size 256 -metadata_header_padding 0"],
  ["e.mp3", "-id3v2_version 0"],
  ["f.opus", "-page_duration 100000"],
  ["g.ogg", "-page_duration 100000"],
])("corrupted %s gives finite samples or a VoxsceneError", async (name, flags) => {
  runFfmpeg("-i", "demo/scene.flac", "-t", "0.4", "-ac", "2", ...flags.split(" "), join(directory, name));
  await fc.assert(
    fc.asyncProperty(createCorruptions(readFileSync(join(directory, name))), async (bytes) => {
      const decode = () =>
        decodeFile(createBlobByteSource(new Blob([bytes]), name), () =>
          Promise.reject(createUnsupportedFormatError(name)),
        );
      try {
        const samples = await readSamples(toRecording(await AudioSource.open(name, decode)));
        expect(samples.every(Number.isFinite)).toBe(true);
      } catch (error) {
        if (!(error instanceof VoxsceneError && error.message.startsWith(name))) throw error;
      }
    }),
    { numRuns: RUNS },
  );
});
