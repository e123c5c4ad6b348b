import { mkdirSync, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findInputs } from "../../src/node/archive/inputs.ts";
import { expandAudioPath } from "../../src/node/directories.ts";
import { enrolmentsInFolder } from "../../src/node/index.ts";
import { createTestDirectory, listFiles } from "../support/product.ts";
import { createArchiveRunner, createRecording, getCounts, readResult } from "./support.ts";

vi.mock("node:fs/promises", async (importOriginal) => {
  const original = await importOriginal();
  return { ...original, readdir: vi.fn(original.readdir) };
});

const runArchive = await createArchiveRunner();
const listResults = (directory) => listFiles(join(directory, "out")).filter((name) => name.endsWith(".json"));

test("each visible file of a directory is an input or is listed as ignored", async () => {
  const audioNames = ["a.mpga", "a.qta", "a.ts", "a.vob"];
  const files = Object.fromEntries(audioNames.map((name) => [name, Uint8Array.of(0x47, 0x40, 0, 0x10)]));
  const directory = createTestDirectory({ ...files, "code.ts": "export {};\n", "memo.xyz": "" });
  const { inputs, ignoredPaths } = await findInputs([directory]);
  expect(inputs.map(({ relativePath }) => relativePath)).toEqual(audioNames);
  expect(ignoredPaths.map((path) => relative(directory, path))).toEqual(["code.ts", "memo.xyz"]);
});

test("a user's recording is an input even if it is named like a separated file of a result", async () => {
  const directory = createTestDirectory({ "a.wav": createRecording(1) });
  await runArchive(directory, ["."], { out: "." });
  writeFileSync(join(directory, "a.noise.wav"), createRecording(2));
  expect(getCounts(await runArchive(directory, ["."], { out: "." }))).toEqual([1, 1, 0]);
});

test("an unreadable subdirectory is one failure, and stops nothing", async () => {
  const directory = createTestDirectory({ "in/locked/a.wav": "", "in/open/b.wav": createRecording(1) });
  const original = await vi.importActual("node:fs/promises");
  const error = Object.assign(new Error("permission denied"), { code: "EACCES" });
  readdir.mockImplementation((path, options) =>
    String(path).endsWith("locked") ? Promise.reject(error) : original.readdir(path, options),
  );
  onTestFinished(() => readdir.mockReset());
  const summary = await runArchive(directory, ["in"]);
  expect(getCounts(summary)).toEqual([1, 0, 1]);
  expect(summary.errors[0].message).toContain("locked cannot be read: permission denied");
});

test("Latin-1 names are analysed, from a directory and from a lossy argument", async () => {
  const directory = createTestDirectory();
  const toLatin1Path = (path) => Buffer.concat([Buffer.from(`${directory}/`), Buffer.from(path, "latin1")]);
  mkdirSync(toLatin1Path("in/été"), { recursive: true });
  writeFileSync(toLatin1Path("in/été/é.wav"), createRecording(1));
  writeFileSync(toLatin1Path("in/été/è.wav"), createRecording(2));
  expect(getCounts(await runArchive(directory, ["in"]))).toEqual([2, 0, 0]);
  expect(listResults(directory)).toEqual(["%E9t%E9/%E8.json", "%E9t%E9/%E9.json"]);
  expect(readResult(directory, "out/%E9t%E9/%E9.json").input.name).toBe("%E9.wav");
  expect(getCounts(await runArchive(directory, ["in"]))).toEqual([0, 2, 0]);
  expect(getCounts(await runArchive(directory, ["in/\uFFFDt\uFFFD/\uFFFD.wav"], { out: "apart" }))).toEqual([2, 0, 0]);
  await expect(expandAudioPath(join(directory, "in/\uFFFDt\uFFFD/\uFFFD.wav"))).rejects.toThrow("any of 2 paths");
});

test("names of up to 255 bytes get distinct outputs", async () => {
  const stems = ["a".repeat(231), `${"é".repeat(125)}1`, `${"é".repeat(125)}2`];
  const directory = createTestDirectory(
    Object.fromEntries(stems.map((stem) => [`in/${stem}.wav`, createRecording(1)])),
  );
  const options = { separate: true, format: "flac" };
  expect(getCounts(await runArchive(directory, ["in"], options))).toEqual([3, 0, 0]);
  expect(getCounts(await runArchive(directory, ["in"], options))).toEqual([0, 3, 0]);
  expect(listResults(directory)[0]).toBe(`${stems[0]}.json`);
});

test("a file added between the starts of two shards leaves no other file unanalysed", async () => {
  const names = [..."bcdef"];
  const directory = createTestDirectory(
    Object.fromEntries(names.map((name) => [`in/${name}.wav`, createRecording(1)])),
  );
  await runArchive(directory, ["in"], { shard: "1/2" });
  writeFileSync(join(directory, "in/a.wav"), createRecording(1));
  expect((await runArchive(directory, ["in"], { shard: "2/2" })).skippedCount).toBe(0);
  expect(listResults(directory)).toEqual(expect.arrayContaining(names.map((name) => `${name}.json`)));
});

test("a training directory may say places, and its other entries are reported", async () => {
  const paths = ["speakers/ada/a.wav", "speakers/ada/b.xyz", "places/cafe/a.wav", "people/bo/a.wav", "stray.wav"];
  const directory = createTestDirectory(Object.fromEntries(paths.map((path) => [path, ""])));
  const ignoredPaths = [];
  const onIgnored = (path) => ignoredPaths.push(relative(directory, path));
  expect(await enrolmentsInFolder(directory, { onIgnored })).toMatchObject([
    { kind: "noise", name: "cafe" },
    { kind: "speaker", name: "ada" },
  ]);
  expect(ignoredPaths).toEqual(["people", "speakers/ada/b.xyz", "stray.wav"]);
});
