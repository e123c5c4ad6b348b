/** Edge-case recordings, through the public API and the default engine. */
import { afterAll, expect, test } from "vitest";
import { encodeAudio } from "../../src/audio/encode.ts";
import { concatenate } from "../../src/compute/concatenate.ts";
import { createAnalyzer, enroll, enrolmentsInFolder, Library } from "../../src/node/index.ts";
import { DEMO, RATE_HZ, readAudioSamples, SCENE, TRUTH, toWav } from "../support/product.ts";
import { computeMaxDifference, createWhiteNoise } from "../support/signals.ts";
import { readAll } from "./support.ts";

const library = await enroll(Library.empty(), await enrolmentsInFolder(DEMO));
const analyzer = await createAnalyzer({ library, threads: 1 });
afterAll(() => analyzer.dispose());

const scene = await readAudioSamples(SCENE);
const [ada, ben] = TRUTH.turns;
const sliceScene = (startSeconds, endSeconds) => scene.slice(startSeconds * RATE_HZ, endSeconds * RATE_HZ);
/** Ada, then Ben, in the street. */
const street = sliceScene(0, 11);
const toFloatWav = (...channels) => encodeAudio("wav", channels, RATE_HZ, 32);

/** Analyses and separates a file, and checks the invariants of every result. */
async function analyzeAndCheck(bytes) {
  const chunks = { speech: [], noise: [] };
  const createSink = (track) => new WritableStream({ write: (chunk) => void chunks[track].push(chunk) });
  const result = await analyzer.analyze(bytes, {
    separate: { speech: createSink("speech"), noise: createSink("noise") },
  });
  const [input, speech, noise] = await Promise.all(
    [bytes, new Blob(chunks.speech), new Blob(chunks.noise)].map((input) => readAll(input)),
  );
  const { turns, backgrounds } = result;
  const seconds = input.expectedSeconds;

  expect(backgrounds.map(({ startSeconds }) => startSeconds)).toEqual([
    0,
    ...backgrounds.slice(0, -1).map((span) => span.endSeconds),
  ]);
  expect(backgrounds.at(-1).endSeconds).toBeCloseTo(seconds, 2);
  for (const { startSeconds, endSeconds, snrDb } of turns) {
    expect(startSeconds >= 0 && startSeconds < endSeconds && endSeconds <= seconds && Number.isFinite(snrDb)).toBe(
      true,
    );
  }
  const scores = [...turns, ...backgrounds].flatMap(({ candidates }) => candidates.map(({ score }) => score));
  expect(scores.every((score) => score >= 0 && score <= 1)).toBe(true);
  for (const [channel, samples] of input.channels.entries()) {
    const sum = speech.channels[channel].map((value, index) => value + noise.channels[channel][index]);
    expect(computeMaxDifference(sum, samples)).toBeLessThan(1e-6 * input.fullScale);
  }
  return result;
}

function expectTurns(turns, expected, toleranceSeconds = 0.3) {
  expect(turns.map(({ name }) => name)).toEqual(expected.map(({ name }) => name));
  for (const [index, turn] of turns.entries()) {
    expect(Math.abs(turn.startSeconds - expected[index].startSeconds)).toBeLessThan(toleranceSeconds);
    expect(Math.abs(turn.endSeconds - expected[index].endSeconds)).toBeLessThan(toleranceSeconds);
  }
}

const getNames = (spans) => spans.map(({ name }) => name);
const clean = await analyzeAndCheck(toWav(street));

test("noise from the first sample is a background, not a turn", async () => {
  expectTurns(clean.turns, [ada, ben]);
  expect(getNames(clean.backgrounds)).toEqual(["street"]);
  expect((await analyzeAndCheck(toWav(await readAudioSamples(`${DEMO}/noises/rain/rain.flac`, 0, 4)))).turns).toEqual(
    [],
  );
});

test.each([1, 100, 959])("%i samples, less than a frame, have no turn", async (count) => {
  expect((await analyzeAndCheck(toWav(sliceScene(2, 3).subarray(0, count)))).turns).toEqual([]);
});

test("less than 1 s of speech is a turn, and is not misidentified", async () => {
  const { turns } = await analyzeAndCheck(toWav(sliceScene(1.5, 2.3)));
  expect(turns).toHaveLength(1);
  expect([null, "ada"]).toContain(turns[0].name);
});

test.each([
  ["all zeros", new Float32Array(3 * RATE_HZ)],
  ["a constant", new Float32Array(3 * RATE_HZ).fill(0.4)],
  ["dither alone", createWhiteNoise(3 * RATE_HZ, 1, 1 / 32_768)],
])("%s: no turn, and no identified noise class", async (_, samples) => {
  const { turns, backgrounds } = await analyzeAndCheck(toWav(samples));
  expect([turns, getNames(backgrounds)]).toEqual([[], [null]]);
});

test.each([
  ["zeros", 0],
  ["dither", 1 / 32_768],
])("%s between utterances: the expected turns, and no identified noise class", async (_, level) => {
  const gap = createWhiteNoise(2 * RATE_HZ, 1, level);
  const [first, second] = await Promise.all(
    ["ada", "ben"].map((name) => readAudioSamples(`${DEMO}/speakers/${name}/${name}.flac`, 0, 3)),
  );
  const { turns, backgrounds } = await analyzeAndCheck(toWav(concatenate([gap, first, gap, second, gap])));
  expectTurns(turns, [
    { name: "ada", startSeconds: 2, endSeconds: 5 },
    { name: "ben", startSeconds: 7, endSeconds: 10 },
  ]);
  expect(getNames(backgrounds)).toEqual([null]);
});

test("speech truncated mid-word at both ends has turns that extend to them", async () => {
  const { turns } = await analyzeAndCheck(toWav(sliceScene(1.5, 9)));
  expectTurns(turns, [
    { name: "ada", startSeconds: 0, endSeconds: ada.endSeconds - 1.5 },
    { name: "ben", startSeconds: ben.startSeconds - 1.5, endSeconds: 7.5 },
  ]);
});

test("a speaker change without a pause starts a new turn", async () => {
  const { turns } = await analyzeAndCheck(toWav(concatenate([sliceScene(1, 4.5), sliceScene(6.5, 10)])));
  const expected = [
    { name: "ada", startSeconds: 0, endSeconds: 3.5 },
    { name: "ben", startSeconds: 3.5, endSeconds: 7 },
  ];
  expectTurns(turns, expected, 0.3);
});

test.each([
  ["peaks at full scale", () => toWav(street.map((value) => 3 * value))],
  ["a level 80 dB lower", () => toFloatWav(street.map((value) => value / 10_000))],
  ["floats on an integer scale", () => toFloatWav(street.map((value) => Math.round(value * 32_768) / 1024))],
  ["a DC offset", () => toFloatWav(street.map((value) => value / 2 + 0.3))],
  ["NaN in a float file", () => toFloatWav(street.map((value, index) => (index % 20_000 === 7 ? Number.NaN : value)))],
  ["a silent channel", () => toWav(new Float32Array(street.length), street)],
  [
    "an inverted channel",
    () =>
      toWav(
        street,
        street.map((value) => -value),
      ),
  ],
])("%s: names and times match the clean file's", async (_, createFile) => {
  const { turns, backgrounds } = await analyzeAndCheck(createFile());
  expectTurns(turns, clean.turns, 0.15);
  expect(getNames(backgrounds)).toEqual(getNames(clean.backgrounds));
});

test("a truncated file is analysed to its end, and flagged as truncated", async () => {
  const { turns, input } = await analyzeAndCheck(toWav(scene).subarray(0, 44 + 2 * street.length));
  expectTurns(turns, clean.turns, 0.01);
  expect(input).toMatchObject({ durationSeconds: 11, truncated: true });
});
