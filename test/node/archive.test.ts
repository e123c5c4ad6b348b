import { readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTestDirectory, listFiles, readAudioSamples, readFiles, SCENE, toWav } from "../support/product.ts";
import { createArchiveRunner, getCounts, readResult } from "./support.ts";

const runArchive = await createArchiveRunner();
const speech = await readAudioSamples(SCENE, 0, 2.5);
const [one, other] = [toWav(speech), toWav(speech.slice(0, 4000))];

test("directories keep their structure, a failed file does not stop the run, and the summary lists all files", async () => {
  const directory = createTestDirectory({
    "in/a.wav": one,
    "in/=b/c.wav": other,
    "in/bad.wav": "",
    "in/notes.txt": "",
    "in/.x.wav": "",
  });
  symlinkSync("..", join(directory, "in/=b/loop"));
  const summary = await runArchive(directory, ["in"], { export: ["rttm"] });
  expect(getCounts(summary)).toEqual([2, 0, 1]);
  expect(summary.ignoredPaths).toEqual([join(directory, "in/notes.txt")]);
  expect(listFiles(join(directory, "out"))).toEqual([
    ".summary.csv.sha256",
    "=b/c.json",
    "=b/c.rttm",
    "a.json",
    "a.rttm",
    "summary.csv",
  ]);
  const csv = readFileSync(summary.summaryPath, "utf8");
  expect(csv).toMatch(/a\.wav",,"analysed","voice","voice-1"/);
  expect(csv).toMatch(/"note","music seconds",.*\r\n(.*\r\n)*.*"voice-1",,[\d.]+,,,0,"a.json"/);
  expect(csv).toMatch(/bad\.wav",,"failed",.*is empty/);
});

test("inputs with equal stems get distinct outputs, within and across runs", async () => {
  const directory = createTestDirectory({
    "in/a.wav": one,
    "in/A.flac": other,
    "in/summary.wav": other,
    "x/b.wav": one,
    "y/b.wav": other,
  });
  await runArchive(directory, ["in", "x/b.wav", "y/b.wav"]);
  expect(listFiles(join(directory, "out"))).toEqual([
    ".summary.csv.sha256",
    "A.flac.json",
    "a.wav.json",
    "summary.csv",
    "summary.wav.json",
    "x/b.json",
    "y/b.json",
  ]);
  for (const path of ["x/b.wav", "y/b.wav", "x/b.wav"]) await runArchive(directory, [path], { out: "apart" });
  expect(
    listFiles(join(directory, "apart")).map((name) => readResult(directory, "apart", name).input.durationSeconds),
  ).toEqual([2.5, 0.25]);
});

test("in the input directory, no user file is overwritten, and no output is treated as an input", async () => {
  const userFiles = {
    "a.wav": other,
    "a.speech.wav": other,
    "b.wav": other,
    "b.json": "{}",
    "c.wav": other,
    "c.rttm": "mine",
  };
  const directory = createTestDirectory(userFiles);
  const before = readFiles(directory);
  const options = { out: ".", separate: true, export: ["rttm"] };
  expect(getCounts(await runArchive(directory, ["."], options))).toEqual([4, 0, 0]);
  expect(readFiles(directory)).toMatchObject(before);
  expect(getCounts(await runArchive(directory, ["."], options))).toEqual([0, 4, 0]);
  const everyWav = listFiles(directory).filter((name) => name.endsWith(".wav"));
  expect(getCounts(await runArchive(directory, everyWav, options))).toEqual([0, 4, 0]);
});

test("a second run skips only complete outputs for the same input and options", async () => {
  const directory = createTestDirectory({ "in/a.wav": other });
  const isRedone = async (options, path = "in") => (await runArchive(directory, [path], options)).analyzedCount === 1;
  expect([await isRedone(), await isRedone(), await isRedone({ force: true })]).toEqual([true, false, true]);
  const separate = { separate: true };
  expect([await isRedone(separate), await isRedone(separate), await isRedone()]).toEqual([true, false, false]);
  rmSync(join(directory, "out/a.noise.wav"));
  expect(await isRedone(separate)).toBe(true);
  renameSync(join(directory, "in"), join(directory, "moved"));
  expect([await isRedone(separate, "moved"), await isRedone({ ...separate, strength: 0.5 }, "moved")]).toEqual([
    false,
    true,
  ]);
  expect(listFiles(join(directory, "out"))).toEqual([
    ".summary.csv.sha256",
    "a.json",
    "a.noise.wav",
    "a.speech.wav",
    "summary.csv",
  ]);
});

test("each channel gets a result, with FLAC output if requested", async () => {
  const directory = createTestDirectory({ "call.wav": toWav(new Float32Array(speech.length), speech) });
  await runArchive(directory, ["call.wav"], { channel: "each", separate: true, format: "flac" });
  const turnCounts = [1, 2].map((channel) => readResult(directory, `out/call.channel-${channel}.json`).turns.length);
  expect(turnCounts).toEqual([0, 1]);
  expect(await readAudioSamples(join(directory, "out/call.channel-2.speech.flac"))).toHaveLength(speech.length);
});

test("an abort leaves no file", async () => {
  const directory = createTestDirectory({ "a.flac": readFileSync(SCENE) });
  const controller = new AbortController();
  const onProgress = () => listFiles(directory).length > 1 && controller.abort();
  await expect(
    runArchive(directory, ["a.flac"], { separate: true, signal: controller.signal, onProgress }),
  ).rejects.toMatchObject({ code: "ABORTED" });
  expect(listFiles(directory)).toEqual(["a.flac"]);
});
