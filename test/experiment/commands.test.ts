import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { CASES } from "../../src/experiment/trial.ts";
import { evaluate, simulate } from "../../src/node/index.ts";
import { createTestDirectory, listFiles, RATE_HZ, readAudioSamples, readFiles, runCli } from "../support/product.ts";
import { computeMaxDifference } from "../support/signals.ts";
import { createCorpusFiles, PITCHES_HZ } from "./support.ts";

const FILES = createCorpusFiles();

function createCorpusDirectories(files = FILES) {
  const directory = createTestDirectory(files);
  return { speakers: join(directory, "speakers"), noises: join(directory, "noises"), out: join(directory, "out") };
}

/** The 20 s at the end of a WAV file of floats. */
const readFloatSamples = (path) =>
  new Float32Array(Uint8Array.from(readFileSync(path).subarray(-20 * RATE_HZ * 4)).buffer);

const small = { scenes: 1, atoms: 12, learners: ["random"] };

test("simulate writes mixtures that sum their components, with ground truth, deterministically for a seed", async () => {
  const directory = createTestDirectory(FILES);
  const line = "simulate --speakers speakers --noises noises --scenes 1 --snr -5,10 --seed 3 --out";
  expect((await runCli(directory, `${line} out`)).stdout).toMatch(/contains 2 scenes/);
  expect(listFiles(join(directory, "out/audio"))).toEqual(["paper-001_-5dB.wav", "paper-001_10dB.wav"]);
  const paths = ["audio/paper-001_10dB", "truth/paper-001_10dB.speech", "truth/paper-001_10dB.noise"];
  const [mixture, speech, noise] = paths.map((path) => readFloatSamples(join(directory, "out", `${path}.wav`)));
  expect(
    computeMaxDifference(
      mixture,
      speech.map((sample, index) => sample + noise[index]),
    ),
  ).toBeLessThan(1e-7);
  const { turns } = JSON.parse(readFileSync(join(directory, "out/truth/paper-001_10dB.json"), "utf8"));
  expect(turns.map(({ name, snrDb }) => [name[0], snrDb])).toEqual([
    ["m", 10],
    ["f", 10],
  ]);
  expect(speech.findIndex((sample) => Math.abs(sample) > 0.01) / RATE_HZ).toBeCloseTo(turns[0].startSeconds, 2);
  await runCli(directory, `${line} again`);
  expect(readFiles(join(directory, "again"))).toEqual(readFiles(join(directory, "out")));
});

test("a poster scene is one utterance in one noise", async () => {
  const directories = createCorpusDirectories(createCorpusFiles({ ada: 200 }));
  const stems = await simulate({ ...directories, variant: "poster", scenes: 3, snr: [0] });
  expect(stems).toHaveLength(3);
  const { backgrounds, turns } = JSON.parse(readFileSync(join(directories.out, "truth", `${stems[0]}.json`), "utf8"));
  const endSeconds = (await readAudioSamples(join(directories.out, "audio", `${stems[0]}.wav`))).length / RATE_HZ;
  expect(backgrounds).toMatchObject([{ startSeconds: 0, endSeconds }]);
  expect(turns).toMatchObject([{ startSeconds: 0, endSeconds, name: "ada" }]);
});

test("evaluate measures every case, including a custom learner, and escapes names", async () => {
  const name = `f-<img src=x>&"`;
  const directories = createCorpusDirectories(createCorpusFiles({ ...PITCHES_HZ, [name]: 330 }));
  const learn = (frames, { atoms }) => frames.filter((_, index) => index % Math.ceil(frames.length / atoms) === 0);
  const { rows, csvPath, reportPath } = await evaluate({
    ...directories,
    ...small,
    ownLearners: [{ name: "=<b>mine", learn }],
  });
  for (const learner of ["random", "=<b>mine"]) {
    const getRows = (measure, snrDb) =>
      rows.filter(
        (row) => row.learner === learner && row.measure === measure && row.snrDb === snrDb && !row.sex && !row.noise,
      );
    expect(getRows("sdr", 0).map((row) => row.case)).toEqual([...CASES]);
    expect(getRows("sdr", 0)[0].value).toBeGreaterThan(4);
    expect(getRows("sdr", 0)[1].value).toBeGreaterThan(getRows("sdr", 0)[2].value);
    expect(getRows("sdr", 0)[4].value).toBeGreaterThan(getRows("sdr", 0)[2].value);
    expect(getRows("speaker-accuracy", 20)[0].value).toBe(100);
    expect(getRows("noise-accuracy", 0)[0].value).toBe(100);
    expect(getRows("change-error-mean-absolute", 0)[0].value).toBeLessThan(0.2);
  }
  expect(readFileSync(csvPath, "utf8").trim().split("\r\n")).toHaveLength(rows.length + 1);
  const page = readFileSync(reportPath, "utf8");
  expect(page).not.toMatch(/<img|<b>mine|NaN|undefined/);
  const headings = [...parseHTML(page).document.querySelectorAll("h2")].map((heading) => heading.textContent).join();
  for (const title of [
    "Table II:",
    "III:",
    "IV:",
    "V:",
    "VI:",
    "poster",
    "V-A",
    ...[1, 2, 3, 4, 5, 6, 7].map((index) => `Figure ${index}`),
  ]) {
    expect(headings).toContain(title);
  }
});

test("the default engine has a column with every case", async () => {
  const { rows } = await evaluate({ ...createCorpusDirectories(), scenes: 1, learners: ["default"] });
  const expected = rows.filter(({ snrDb, sex, noise }) => snrDb === 0 && !sex && !noise);
  expect(expected.filter(({ measure }) => measure === "sdr").map((row) => row.case)).toEqual([...CASES]);
  expect(expected.find(({ measure }) => measure === "noise-accuracy")).toMatchObject({
    learner: "default",
    value: 100,
  });
});

test("an interrupted run resumes with the missing trials, and writes the same files", async () => {
  const options = { ...createCorpusDirectories(), ...small, scenes: 2, noiseOnly: true, threads: 1 };
  await evaluate(options);
  const expected = readFiles(options.out);
  truncateSync(join(options.out, "trials.jsonl"), expected["trials.jsonl"].length - 10);
  const progressValues = [];
  await evaluate({ ...options, threads: 2, onProgress: (progress) => progressValues.push(progress) });
  expect(progressValues).toEqual([1]);
  expect({ ...readFiles(options.out), "trials.jsonl": "" }).toEqual({ ...expected, "trials.jsonl": "" });
  await evaluate({ ...options, atoms: 13, onProgress: (progress) => progressValues.push(progress) });
  expect(progressValues).toHaveLength(9);
});

test("a learner with invalid atoms or a duplicate name is rejected", async () => {
  const options = { ...createCorpusDirectories(), ...small, learners: [] };
  const evaluateWith = (name, learn) => evaluate({ ...options, ownLearners: [{ name, learn }] });
  await expect(evaluateWith("short", () => [[1, 2]])).rejects.toThrow(/has 2 values; it must have 481/);
  await expect(evaluateWith("random", (frames) => frames)).rejects.toThrow(/a unique name/);
});

test("the command reports a missing directory in one line", async () => {
  const { status, stderr } = await runCli(
    createTestDirectory(FILES),
    "evaluate --speakers speakers --noises nowhere --out out",
  );
  expect([status, stderr]).toEqual([1, "voxscene: nowhere does not exist. Check the path.\n"]);
});

test.each([
  ["simulate", "audio/paper-001_0dB.wav"],
  ["simulate", "truth/paper-001_0dB.json"],
  ["evaluate", "results.csv"],
  ["evaluate", "report.html"],
  ["evaluate", "trials.jsonl"],
])("%s writes nothing if a user's %s is in the way", async (command, name) => {
  const directories = createCorpusDirectories({ ...FILES, [`out/${name}`]: "mine\n" });
  const run =
    command === "simulate" ? simulate({ ...directories, scenes: 1, snr: [0] }) : evaluate({ ...directories, ...small });
  await expect(run).rejects.toMatchObject({ code: "CANNOT_WRITE" });
  expect(readFiles(directories.out)).toEqual({ [name]: "mine\n" });
});

test("simulate replaces its own files unless they were edited", async () => {
  const options = { ...createCorpusDirectories(), scenes: 1, snr: [0] };
  const path = join(options.out, "audio/paper-001_0dB.wav");
  await simulate({ ...options, seed: 1 });
  const firstBytes = readFileSync(path);
  await simulate({ ...options, seed: 2 });
  expect(readFileSync(path).equals(firstBytes)).toBe(false);
  truncateSync(path, 100);
  await expect(simulate(options)).rejects.toThrow("paper-001_0dB.wav was edited");
});
