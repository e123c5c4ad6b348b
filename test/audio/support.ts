import { execFileSync } from "node:child_process";
import { openAudio } from "../../src/audio/open.ts";
import { concatenate } from "../../src/compute/concatenate.ts";
import { openNodeAudio } from "../../src/node/audio.ts";

export function runFfmpeg(...flags) {
  return execFileSync("ffmpeg", ["-v", "error", "-y", ...flags], { maxBuffer: 1 << 28 });
}

export function createTone(frequencyHz, sampleRateHz, seconds, level = 0.5) {
  return Float32Array.from(
    { length: Math.round(seconds * sampleRateHz) },
    (_, index) => level * Math.sin((2 * Math.PI * frequencyHz * index) / sampleRateHz),
  );
}

export function joinBlocks(blocks) {
  return blocks[0].map((_, channel) => concatenate(blocks.map((block) => block[channel])));
}

/** Reads all of `input`, and returns the source's fields with its `channels`. */
export async function readAll(input, track?) {
  await using source = await (typeof input === "string"
    ? openNodeAudio(input, input, track)
    : openAudio(input, undefined, track));
  const channels = joinBlocks(await Array.fromAsync(source.readBlocks()));
  return { ...source, channels };
}

/** The energy ratio of `reference` to its difference from `estimate`, in dB, excluding `margin` samples at each end. */
export function computeSignalToErrorDb(reference, estimate, margin = 0) {
  let [signal, error] = [0, 0];
  for (let index = margin; index < reference.length - margin; index++) {
    signal += reference[index] ** 2;
    error += (reference[index] - estimate[index]) ** 2;
  }
  return 10 * Math.log10(signal / error);
}
