/** Recordings whose content shows its own time, and the containers and faults that tests put them in. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { encodeAudio } from "../../src/audio/encode.ts";
import { createSuiteDirectory } from "../support/product.ts";
import { createWhiteNoise } from "../support/signals.ts";
import { createTone, runFfmpeg } from "./support.ts";

export const SECONDS = 6;
/** The time at which a loud tone starts. Before it there is quiet noise. */
export const ONSET_SECONDS = 5;
export const VIDEO = "-f lavfi -i color=s=16x16:r=5:d=10";

export const directory = createSuiteDirectory();

export function writeFixture(name, ...parts) {
  writeFileSync(join(directory, name), Buffer.concat(parts.map((part) => Buffer.from(part))));
  return join(directory, name);
}

const samples = createWhiteNoise(SECONDS * 16_000, 1, 0.02);
samples.set(createTone(500, 16_000, SECONDS - ONSET_SECONDS), ONSET_SECONDS * 16_000);
export const MARKED = writeFixture("marked.wav", encodeAudio("wav", [samples], 16_000));

const cache = new Map();

/** Returns the bytes that ffmpeg writes to `name`. In `flags`, `IN` is the marked recording, which is the default input. */
export function encodeMedia(name, flags = "") {
  return cache.getOrInsertComputed(name + flags, () => {
    const words = (flags.includes("-i ") ? flags : `-i IN ${flags}`).trim().split(/\s+/);
    runFfmpeg(...words.map((word) => (word === "IN" ? MARKED : word)), join(directory, name));
    return readFileSync(join(directory, name));
  });
}

/** Flags that delay the audio after 2 s by `seconds`. */
export const createGapFlags = (seconds) => `-af asetpts=PTS+gte(T\\,2)*${seconds}/TB`;

/** Flags for two tracks, of which the second starts 1 s into the marked recording. */
export const TWO_TRACKS = "-i IN -ss 1 -i IN -map 0 -map 1";

/** Returns a copy of `bytes` in which the fractions `[from, to)` are `value`, or random if that is undefined. */
export function overwriteRange(bytes, from, to, value?) {
  const [start, end] = [from, to].map((fraction) => Math.round(fraction * bytes.length));
  const copy = Buffer.from(bytes).fill(value ?? 0, start, end);
  if (value === undefined) copy.set(new Uint8Array(createWhiteNoise(end - start, 3, 0.5).map((x) => 1e5 * x)), start);
  return copy;
}

/** Returns each time at which the first channel becomes loud for at least 0.5 s. */
export function findOnsets({ channels: [channel], format: { sampleRateHz } }) {
  const onsets = [];
  let [start, last] = [0, Number.NEGATIVE_INFINITY];
  for (const [index, value] of channel.entries()) {
    if (Math.abs(value) < 0.15) continue;
    const seconds = index / sampleRateHz;
    if (seconds - last > 0.02) start = seconds;
    if (seconds - start > 0.5 && onsets.at(-1) !== start) onsets.push(start);
    last = seconds;
  }
  return onsets;
}

export function expectTimes(actual, expected, toleranceSeconds) {
  expect(actual).toHaveLength(expected.length);
  for (const [index, seconds] of expected.entries()) {
    expect(Math.abs(actual[index] - seconds), `${actual[index]} s instead of ${seconds} s`).toBeLessThanOrEqual(
      toleranceSeconds,
    );
  }
}

export const getDamageTimes = ({ damaged }) =>
  damaged.flatMap(({ startSeconds, endSeconds }) => [startSeconds, endSeconds]);
