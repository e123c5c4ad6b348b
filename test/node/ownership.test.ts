import { chmodSync, cpSync, readFileSync, renameSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findRecording } from "../../src/node/archive/recording-location.ts";
import { createTestDirectory, listFiles, readFiles, toWav } from "../support/product.ts";
import { createWhiteNoise } from "../support/signals.ts";
import { createArchiveRunner, createRecording, getCounts, readResult } from "./support.ts";

vi.mock("node:fs/promises", async (importOriginal) => {
  const original = await importOriginal();
  return { ...original, rename: vi.fn(original.rename) };
});

// Every separated file counts as too large for a report.
vi.mock("../../src/report/html/report.ts", async (importOriginal) => {
  const original = await importOriginal();
  const enlargeFile = (file) => ({ ...file, size: original.MAX_REPORT_AUDIO_BYTES });
  return {
    ...original,
    selectReportAudio: (file, others) => original.selectReportAudio(file, others.map(enlargeFile)),
  };
});

const runArchive = await createArchiveRunner();
const EVERY_OUTPUT = { separate: true, export: ["html", "csv", "rttm", "audacity", "textgrid", "vtt"] };

function editFile(path, edit) {
  writeFileSync(path, edit(readFileSync(path, "latin1")), "latin1");
}

test.each([
  ...["rttm", "csv", "vtt", "TextGrid", "html", "labels.txt", "noise.wav"].map((suffix) => [`a.${suffix}`, "mine"]),
  ["a.json", '\uFEFF{"mine": 1}'],
  ["a.json", '{"mine": 1}\n{"mine": 2}\n'],
])("a user's %s stays, and the run takes another name", async (name, text) => {
  const directory = createTestDirectory({ "a.wav": createRecording(1), [`out/${name}`]: text });
  const { warnings } = await runArchive(directory, ["a.wav"], { ...EVERY_OUTPUT, force: true });
  expect(readFileSync(join(directory, "out", name), "utf8")).toBe(text);
  expect(warnings).toEqual([expect.stringMatching(`${name} already exists, .*a.wav.json`)]);
  expect(getCounts(await runArchive(directory, ["a.wav"], EVERY_OUTPUT))).toEqual([0, 1, 0]);
});

test.each([
  ["a longer export", "a.vtt", (text) => `${text}\nNOTE mine\n`, {}],
  ["an export of the same size", "a.vtt", (text) => text.replace("place-1", "kitchen"), { force: true }],
  ["an export that is no longer requested", "a.vtt", (text) => `${text}\n`, { export: [], strength: 0.5 }],
  ["a corrected result", "a.json", (text) => text.replace("place-1", "kitchen"), { export: ["vtt", "csv"] }],
])("%s survives another run", async (_, name, edit, options) => {
  const directory = createTestDirectory({ "a.wav": createRecording(1) });
  await runArchive(directory, ["a.wav"], { export: ["vtt"] });
  editFile(join(directory, "out", name), edit);
  const before = readFiles(directory);
  const { warnings } = await runArchive(directory, ["a.wav"], { export: ["vtt"], ...options });
  expect(readFiles(directory)).toMatchObject(before);
  expect(warnings).toEqual([expect.stringContaining(`${name} was changed`)]);
});

test("a corrected result counts as complete", async () => {
  const directory = createTestDirectory({ "a.wav": createRecording(1) });
  await runArchive(directory, ["a.wav"]);
  editFile(join(directory, "out/a.json"), (text) => text.replace("place-1", "kitchen"));
  expect(getCounts(await runArchive(directory, ["a.wav"]))).toEqual([0, 1, 0]);
});

test("a file that appears during the analysis stays", async () => {
  const directory = createTestDirectory({ "a.wav": createRecording(1) });
  const onProgress = () =>
    listFiles(directory).includes("out/a.json") || writeFileSync(join(directory, "out/a.vtt"), "mine");
  const { errors } = await runArchive(directory, ["a.wav"], { export: ["vtt"], onProgress });
  expect(errors[0].message).toContain("a.vtt already exists");
  expect(readFiles(join(directory, "out"))).toEqual({ "a.vtt": "mine" });
});

test.each(["card1", "card2"])("another recording in %s keeps the outputs of one that is gone", async (card) => {
  const directory = createTestDirectory({
    "card1/REC001.wav": createRecording(1),
    "next/REC001.wav": createRecording(2),
  });
  await runArchive(directory, ["card1/REC001.wav"], { separate: true });
  const before = readFiles(join(directory, "out"));
  rmSync(join(directory, "card1"), { recursive: true });
  renameSync(join(directory, "next"), join(directory, card));
  await runArchive(directory, [`${card}/REC001.wav`]);
  expect(readFiles(join(directory, "out"))).toEqual({ ...before, "REC001.wav.json": expect.any(String) });
});

test("each --channel keeps its own result, which a later run finds", async () => {
  const directory = createTestDirectory({ "a.wav": toWav(createWhiteNoise(4000, 1), createWhiteNoise(4000, 2)) });
  for (const channel of [1, 2, undefined]) await runArchive(directory, ["a.wav"], { channel });
  const channels = listFiles(join(directory, "out")).map((name) => [
    name,
    readResult(directory, "out", name).input.channel,
  ]);
  expect(Object.fromEntries(channels)).toEqual({ "a.json": 1, "a.channel-2.json": 2, "a.wav.json": null });
  expect(getCounts(await runArchive(directory, ["a.wav"], { channel: 2 }))).toEqual([0, 1, 0]);
});

test("outputs that a run does not request stay while they are valid, and are removed when outdated", async () => {
  const directory = createTestDirectory({ "a.wav": createRecording(1) });
  await runArchive(directory, ["a.wav"], { separate: true });
  await runArchive(directory, ["a.wav"], { export: ["vtt"] });
  expect(getCounts(await runArchive(directory, ["a.wav"], { separate: true, export: ["vtt"] }))).toEqual([0, 1, 0]);
  await runArchive(directory, ["a.wav"], { strength: 0.5, export: ["vtt"] });
  expect(listFiles(join(directory, "out"))).toEqual(["a.json", "a.vtt"]);
});

test("if any one rename fails, the old outputs stay whole", async () => {
  const directory = createTestDirectory({ "a.wav": createRecording(1) });
  await runArchive(directory, ["a.wav"], { separate: true });
  const before = readFiles(directory);
  onTestFinished(() => rename.mockReset());
  for (let failingIndex = 0; failingIndex < 6; failingIndex++) {
    let callIndex = 0;
    rename.mockImplementation(async (from, to) => {
      if (callIndex++ === failingIndex) throw Object.assign(new Error("I/O error"), { code: "EIO" });
      renameSync(from, to);
    });
    const { errors } = await runArchive(directory, ["a.wav"], { separate: true, strength: 0.5 });
    expect(errors).toMatchObject([{ code: "CANNOT_WRITE" }]);
    expect(readFiles(directory)).toEqual(before);
  }
  rename.mockRejectedValueOnce(Object.assign(new Error("busy"), { code: "EBUSY" }));
  expect(getCounts(await runArchive(directory, ["a.wav"], { separate: true, strength: 0.5 }))).toEqual([1, 0, 0]);
});

test("a directory that version 0.1.0 wrote resumes, and none of its results is replaced", async () => {
  const directory = createTestDirectory({ "in/a.wav": createRecording(1), "in/b.wav": createRecording(2) });
  cpSync("test/fixtures/archive-1", join(directory, "out"), { recursive: true });
  editFile(join(directory, "out/summary.csv"), (text) => text.replaceAll('"in/', `"${directory}/in/`));
  const { "summary.csv": _, ...before } = readFiles(join(directory, "out"));
  const summary = await runArchive(directory, ["in"], { export: ["vtt"] });
  expect(getCounts(summary)).toEqual([1, 1, 0]);
  expect(readFileSync(summary.summaryPath, "utf8").match(/\w\.json|"result"/g)).toEqual([
    '"result"',
    "a.json",
    "b.json",
  ]);
  expect(summary.summaryPath).toBe(join(directory, "out/summary.csv"));
  const { warnings } = await runArchive(directory, ["in"], { force: true });
  expect(warnings).toEqual([expect.stringContaining("a.json is from an earlier version")]);
  expect(readFiles(join(directory, "out"))).toMatchObject(before);
  const resultPath = join(directory, "out/a.json");
  expect(await findRecording(resultPath, readResult(resultPath))).toBe(join(directory, "in/a.wav"));
});

test.each([
  [0o600, 0o600],
  [0o440, 0o660],
  [0o644, 0o666],
])("outputs are no more readable than a recording of mode %i", async (inputMode, expectedMode) => {
  const directory = createTestDirectory({ "in/a.wav": createRecording(1), "default-mode": "" });
  chmodSync(join(directory, "in/a.wav"), inputMode);
  await runArchive(directory, ["in"], EVERY_OUTPUT);
  const getMode = (path) => statSync(join(directory, path)).mode & 0o777;
  const modes = new Set(listFiles(join(directory, "out")).map((name) => getMode(`out/${name}`)));
  expect([...modes]).toEqual([expectedMode & getMode("default-mode")]);
});

test("a result names no directory, and still finds its recording", async () => {
  const path = "informant/safe-house/a.wav";
  const directory = createTestDirectory({ [path]: createRecording(1), "informant/other/a.wav": createRecording(2) });
  await runArchive(directory, [path], EVERY_OUTPUT);
  expect(Object.values(readFiles(join(directory, "out"))).join()).not.toMatch(/informant|safe-house/);
  const resultPath = join(directory, "out/a.json");
  expect(await findRecording(resultPath, readResult(resultPath))).toBe(join(directory, path));
  writeFileSync(join(directory, path), createRecording(3));
  expect(await findRecording(resultPath, readResult(resultPath))).toBeUndefined();
});

test("reportAudio rejects a large recording before analysing it", async () => {
  const directory = createTestDirectory({ "a.wav": "" });
  truncateSync(join(directory, "a.wav"), 101 * 2 ** 20);
  const { errors } = await runArchive(directory, ["a.wav"], { export: ["html"], reportAudio: true });
  expect(errors).toMatchObject([{ code: "LIMIT_EXCEEDED" }]);
});

test("an export is written again when candidates are requested, and when they no longer are", async () => {
  const directory = createTestDirectory({ "a.wav": createRecording(1) });
  const runExport = async (exportCandidates) =>
    (await runArchive(directory, ["a.wav"], { export: ["csv"], exportCandidates })).analyzedCount;
  expect(await Array.fromAsync([false, true, true, false], runExport)).toEqual([1, 1, 0, 1]);
});

test("separated files that do not fit in the report are omitted from it, and every output is written", async () => {
  const directory = createTestDirectory({ "a.wav": createRecording(1) });
  const { warnings } = await runArchive(directory, ["a.wav"], { separate: true, export: ["html"], reportAudio: true });
  expect(warnings).toEqual([
    expect.stringMatching(/omits .*a.speech.wav/),
    expect.stringMatching(/omits .*a.noise.wav/),
  ]);
  const files = readFiles(join(directory, "out"));
  expect([Object.keys(files).length, files["a.html"].match(/<audio/g).length]).toEqual([4, 1]);
});
