import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { readCorpus } from "../../src/node/experiment/corpus.ts";
import { createTestDirectory, RATE_HZ } from "../support/product.ts";

const UTTERANCES = ["SA1", "SA2", "SI1", "SI2", "SI3", "SX1", "SX2", "SX3", "SX4", "SX5"];
const PAPER_SPEAKERS =
  "MEGJ0 MRKM0 MWCH0 MGSH0 MJPG0 MREW1 MFER0 MWSH0 MDHL0 MMCC0 FSAG0 FMPG0 FSDC0 FSMS1 FDTD0 FBJL0 FCDR1 FDMY0 FLMK0 FBMH0".split(
    " ",
  );
const NOISES = ["noises/babble.wav", "noises/white.wav", "noises/white.mat"];

/** An utterance's length is its 1-based index among TIMIT's ten; any other file is a 25 s ramp. */
async function decode(path) {
  const ordinal = UTTERANCES.indexOf(basename(path).split(".")[0].toUpperCase()) + 1;
  return {
    samples: Float32Array.from({ length: ordinal || 25 * RATE_HZ }, (_, index) => index + 1),
    bandwidthHz: 8000,
  };
}

function read(paths, minSources = 1) {
  const directory = createTestDirectory(Object.fromEntries(paths.map((path) => [path, ""])));
  return readCorpus({ speakers: join(directory, "speakers"), noises: join(directory, "noises") }, minSources, decode);
}

const createTimitPaths = (directories, endings) =>
  directories.flatMap((directory) =>
    UTTERANCES.flatMap((name) => endings.map((ending) => `speakers/${directory}/${name}${ending}`)),
  );
const getLengths = (clips) => clips.map(({ samples }) => samples.length);

test("a TIMIT tree yields the paper's speakers, and NOISEX files their first 20 s as test audio", async () => {
  const directories = [...PAPER_SPEAKERS.map((name) => `TIMIT/TRAIN/DR5/${name}`), "TIMIT/TEST/DR1/FAKS0"];
  const { speakers, noises } = await read([...createTimitPaths(directories, [".WAV", ".WAV.wav", ".PHN"]), ...NOISES]);
  expect(speakers.map(({ name }) => name.toUpperCase())).toEqual(PAPER_SPEAKERS.toSorted());
  expect([speakers[0].sex, speakers[19].sex]).toEqual(["female", "male"]);
  expect(getLengths(speakers[0].clips)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(speakers[0].utterances.map(({ test, update }) => [test.length, update.samples.length])).toEqual([
    [9, 10],
    [10, 9],
  ]);
  expect(noises.map(({ name }) => name)).toEqual(["babble", "white"]);
  expect([noises[0].test.at(-1), ...getLengths(noises[0].clips)]).toEqual([20 * RATE_HZ, 5 * RATE_HZ]);
});

test("a subset of TIMIT yields the speakers that it contains", async () => {
  const { speakers } = await read([...createTimitPaths(["dr1-fvmh0", "dr2-marc0"], [".wav"]), ...NOISES]);
  expect(speakers.map(({ name }) => name)).toEqual(["fvmh0", "marc0"]);
});

test("a single test utterance is updated from a held-out recording, and a long one is split", async () => {
  const mary = ["Enroll/sa1.wav", "Enroll/sa2.wav", "test/si1.flac"].map((path) => `speakers/mary/${path}`);
  const { speakers } = await read([...mary, "speakers/frank/enrol.wav", "speakers/frank/test.wav", ...NOISES]);
  expect(speakers.map(({ sex }) => sex)).toEqual([undefined, undefined]);
  expect(speakers[0].utterances.map(({ test }) => test.length / RATE_HZ)).toEqual([6.25, 6.25, 6.25, 6.25]);
  expect([getLengths(speakers[1].clips), speakers[1].utterances[0].update.samples.length]).toEqual([[1], 2]);
});

test("a corpus that is insufficient for scenes is rejected with the cause", async () => {
  const ada = ["speakers/ada/enrol.wav", "speakers/ada/test.wav"];
  await expect(read([...ada, ...NOISES], 3)).rejects.toThrow(/number of speakers in .* is 1; it must be at least 3/);
  await expect(read([...ada, "noises/white.mat"])).rejects.toThrow(/convert .mat files/);
  await expect(read([...ada, "speakers/ben/enrol.wav", ...NOISES])).rejects.toThrow(/"ben" has .* 0 to test/);
  await expect(read([...ada, "noises/hum/enrol.wav", "noises/hum/test/sa1.wav"])).rejects.toThrow(
    /a scene requires 11 s/,
  );
});
