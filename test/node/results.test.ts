import { chmodSync, cpSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportFiles } from "../../src/node/results/export-files.ts";
import { extractFiles } from "../../src/node/results/extract-files.ts";
import {
  createSuiteDirectory,
  createTestDirectory,
  listFiles,
  RATE_HZ,
  readAudioSamples,
  readFiles,
  runCli,
  SCENE,
  toWav,
} from "../support/product.ts";
import { createArchiveRunner, getCounts, readResult } from "./support.ts";

const runArchive = await createArchiveRunner();
const template = createSuiteDirectory();
const toSrt = (text, times = "00:00:00,000 --> 00:00:06,000") => `1\n${times}\n${text}\n`;
const OTHER_TRANSCRIPT = toSrt("Much later", "00:10:00,000 --> 00:10:02,000");

mkdirSync(join(template, "in/sub"), { recursive: true });
writeFileSync(join(template, "in/a.wav"), toWav(await readAudioSamples(SCENE, 0, 6)));
writeFileSync(join(template, "in/sub/b.wav"), toWav(await readAudioSamples(SCENE, 0, 5)));
await runArchive(template, ["in"], { export: ["csv"] });

/** Copies the analysed archive, adds `files`, and returns functions that take paths relative to it. */
function createArchive(files = {}) {
  const directory = createTestDirectory(files);
  cpSync(template, directory, { recursive: true });
  const resolvePath = (path) => join(directory, path);
  const resolveOptions = (options) =>
    Object.fromEntries(
      Object.entries(options).map(([name, value]) => [
        name,
        /^(out|transcript|recordings)$/.test(name) ? resolvePath(value) : value,
      ]),
    );
  return {
    directory,
    resolvePath,
    readText: (path) => readFileSync(resolvePath(path), "utf8"),
    editResult: (path, edit) => writeFileSync(resolvePath(path), JSON.stringify(edit(readResult(directory, path)))),
    analyze: ({ out, ...options }) =>
      runArchive(directory, ["in"], { export: ["csv"], ...resolveOptions(options), out }),
    export: (path, options) => exportFiles([resolvePath(path)], resolveOptions(options)),
    extract: (path, options) =>
      extractFiles([resolvePath(path)], resolveOptions({ out: "clips", label: "voice-1", ...options })),
  };
}

const withTurns =
  (...rows) =>
  (result) => ({
    ...result,
    turns: rows.map(([startSeconds, endSeconds, label]) => ({
      startSeconds,
      endSeconds,
      label,
      name: label,
      candidates: [],
    })),
  });

test("export writes what analyze would have, and analyze then has nothing to do", async () => {
  const archive = createArchive({ "out/other.json": "{}" });
  const formats = ["html", "csv", "srt", "txt"];
  expect(await archive.export("out", { export: formats })).toMatchObject([{ warnings: [] }, { warnings: [] }]);
  expect(getCounts(await archive.analyze({ export: formats }))).toEqual([0, 2, 0]);
  const exported = readFiles(archive.resolvePath("out/sub"));
  expect(await archive.analyze({ export: formats, force: true })).toMatchObject({ warnings: [] });
  for (const name of ["b.html", "b.csv", "b.srt", "b.txt"])
    expect(readFiles(archive.resolvePath("out/sub"))[name]).toBe(exported[name]);
});

test("export of a corrected result replaces its old exports, and leaves the result as it is", async () => {
  const archive = createArchive({ "a.srt": toSrt("Hello") });
  for (const name of ["Anna", "Source A"]) {
    archive.editResult("out/a.json", withTurns([1, 5, name]));
    const json = archive.readText("out/a.json");
    await archive.export("out/a.json", { export: ["csv"], transcript: "a.srt" });
    expect(archive.readText("out/a.csv")).toMatch(new RegExp(`"${name}".*"Hello"`));
    expect(archive.readText("out/a.json")).toBe(json);
  }
});

test("export replaces no user's file, edited export or export of another recording", async () => {
  const archive = createArchive({ "out/a.txt": "my notes" });
  writeFileSync(archive.resolvePath("out/sub/b.csv"), "edited");
  await archive.export("out/a.json", { export: ["csv"], out: "copies" });
  cpSync(archive.resolvePath("out/sub/b.json"), archive.resolvePath("other/a.json"));
  const before = readFiles(archive.directory);
  const outcomes = [
    ...(await archive.export("out", { export: ["csv", "txt"] })),
    ...(await archive.export("other", { export: ["csv"], out: "copies" })),
  ];
  expect(outcomes.map(({ error }) => error.code)).toEqual(Array(3).fill("CANNOT_WRITE"));
  expect(readFiles(archive.directory)).toEqual(before);
});

test("a damaged result is reported, and the others are exported", async () => {
  const archive = createArchive();
  writeFileSync(archive.resolvePath("out/a.json"), archive.readText("out/a.json").slice(0, 200));
  expect(await runCli(archive.directory, "export out --export rttm --out copies")).toMatchObject({
    status: 2,
    stdout: "copies/sub/b.rttm\n",
    stderr: expect.stringContaining("out/a.json is not valid JSON"),
  });
});

test("a moved recording is found by its hash, and a changed one is rejected", async () => {
  const archive = createArchive();
  renameSync(archive.resolvePath("in/a.wav"), archive.resolvePath("in/sub/renamed.wav"));
  writeFileSync(archive.resolvePath("in/sub/b.wav"), toWav(await readAudioSamples(SCENE, 1, 6)));
  const before = readFiles(archive.directory);
  for (const path of ["out/a.json", "out/sub/b.json"]) {
    await expect(archive.extract(path)).rejects.toThrow("has moved or changed since it was analysed");
    expect((await archive.export(path, { export: ["html", "txt"] }))[0].error.message).toContain("--recordings");
  }
  expect(readFiles(archive.directory)).toEqual(before);
  const outcomes = await archive.export("out", { export: ["html"], recordings: "in" });
  expect(outcomes.map(({ error }) => error?.code)).toEqual([undefined, "FILE_NOT_FOUND"]);
  expect((await archive.extract("out/a.json", { recordings: "in" })).clips).not.toEqual([]);
  await archive.export("out/sub", { export: ["html"], omitWaveform: true });
  expect(archive.readText("out/sub/b.html")).toContain("Speaking time");
});

test("analyze adds a directory's transcripts to completed results, and updates their exports", async () => {
  const whisperJson = JSON.stringify({ segments: [{ start: 0, end: 6, text: "From JSON" }] });
  const archive = createArchive({
    "in/A.srt": toSrt("From SRT"),
    "in/a.json": whisperJson,
    "in/flat/b.wav.srt": toSrt("Bee"),
  });
  for (let run = 0; run < 2; run++) {
    expect(await archive.analyze({ transcript: ".", export: [] })).toMatchObject({ skippedCount: 2, warnings: [] });
    expect(readResult(archive.directory, "out/a.json").turns.map(({ text }) => text)).toContain("From JSON");
    expect(archive.readText("out/sub/b.csv")).toContain('"Bee"');
  }
  expect(await archive.analyze({ force: true })).toMatchObject({ analyzedCount: 2, warnings: [] });
});

test("the transcript of another recording is an error that keeps the analysis", async () => {
  const archive = createArchive({ "words/a.srt": OTHER_TRANSCRIPT });
  const { errors, warnings } = await archive.analyze({ transcript: "words", out: "new" });
  expect(errors.map(({ message }) => message)).toEqual([expect.stringContaining("a.srt does not match a.wav")]);
  expect(warnings).toEqual([expect.stringMatching(/b.wav has no text/)]);
  expect(readResult(archive.directory, "new/a.json").turns).toEqual(readResult(template, "out/a.json").turns);
  const options = { transcript: "words", out: "new", skipTranscriptCheck: true };
  expect(await archive.analyze(options)).toMatchObject({ skippedCount: 2, errors: [] });
  expect(archive.readText("new/a.csv")).toContain("Much later");
});

test("a transcript is not used for several recordings", async () => {
  const archive = createArchive({ "words/b.srt": toSrt("Whose?"), "none/c.srt": toSrt("Nobody's") });
  await expect(archive.export("out", { export: ["txt"], transcript: "words/b.srt" })).rejects.toThrow(
    "there are 2 recordings",
  );
  await expect(archive.export("out", { export: ["txt"], transcript: "none" })).rejects.toThrow(
    "contains no transcript",
  );
  cpSync(archive.resolvePath("out/sub/b.json"), archive.resolvePath("out/other/b.json"));
  await archive.export("out", { export: ["txt"], transcript: "words" });
  for (const path of ["out/sub/b.txt", "out/other/b.txt"]) expect(archive.readText(path)).not.toContain("Whose?");
});

test.skipIf(process.platform === "win32")(
  "outputs are as private as their transcript and their recording",
  async () => {
    const archive = createArchive({ "a.srt": toSrt("Secret") });
    for (const path of ["a.srt", "in/sub/b.wav"]) chmodSync(archive.resolvePath(path), 0o600);
    await archive.export("out/a.json", { export: ["txt"], transcript: "a.srt" });
    await archive.extract("out/sub", { join: true });
    for (const path of ["out/a.txt", "out/a.json", "clips/voice-1.joined.wav"])
      expect(statSync(archive.resolvePath(path)).mode & 0o777).toBe(0o600);
  },
);

test("extract after a correction removes its obsolete clips, and never an edited one", async () => {
  const archive = createArchive({ "clips/ada.notes.txt": "mine" });
  archive.editResult("out/a.json", withTurns([1, 2, "ada"], [3, 4, "ada"]));
  archive.editResult("out/sub/b.json", withTurns([0, 3, "ada"]));
  const { stdout } = await runCli(archive.directory, "extract out --label ada --out clips");
  expect(stdout).toBe("ada: 3 clips from 2 recordings, 0:05.0 in all. The table is in clips/ada.csv.\n");
  archive.editResult("out/a.json", withTurns([1, 2, "bo"], [3, 4, "ada"]));
  await runCli(archive.directory, "extract out --label ada --out clips");
  const expectedNames = [".voxscene-outputs", "ada.001.a.wav", "ada.002.b.wav", "ada.csv", "ada.notes.txt"];
  expect(listFiles(archive.resolvePath("clips"))).toEqual(expectedNames);
  writeFileSync(archive.resolvePath("clips/ada.002.b.wav"), "edited");
  await expect(archive.extract("out", { label: "ada" })).rejects.toThrow("ada.002.b.wav was edited");
  expect(archive.readText("clips/ada.002.b.wav")).toBe("edited");
});

test("cleaned clips of a range are the separated speech, whether or not it was stored", async () => {
  const archive = createArchive();
  const options = { range: { startSeconds: 0.5, endSeconds: 5.5 }, strength: 1.5 };
  await runArchive(archive.directory, ["in/a.wav"], { ...options, out: "plain" });
  await runArchive(archive.directory, ["in/a.wav"], { ...options, separate: true, out: "separated" });
  const { clips } = await archive.extract("plain/a.json", { clean: true });
  renameSync(archive.resolvePath("in"), archive.resolvePath("moved"));
  await archive.extract("separated/a.json", { clean: true, out: "stored" });
  const [{ fileName, startSeconds, endSeconds }] = clips;
  const readWavData = (path) => readFileSync(archive.resolvePath(path)).subarray(44);
  const toByteOffset = (seconds) => 2 * Math.round((seconds - 0.5) * RATE_HZ);
  const expected = readWavData("separated/a.speech.wav").subarray(toByteOffset(startSeconds), toByteOffset(endSeconds));
  for (const name of ["clips", "stored"]) expect(readWavData(join(name, fileName)).equals(expected)).toBe(true);
});

test("speaker-N selects each result's linked voice, unless the links are missing or outdated", async () => {
  const archive = createArchive();
  await expect(archive.extract("out", { label: "speaker-1" })).rejects.toThrow("Run voxscene link first");
  archive.editResult("out/a.json", withTurns([1, 2, "x"], [3, 5, "y"]));
  archive.editResult("out/sub/b.json", withTurns([0, 3, "x"]));
  const appearances = [
    ["a.json", "y", 2],
    ["sub/b.json", "x", 3],
  ].map(([result, label, seconds]) => ({
    file: result,
    sha256: readResult(archive.directory, "out", result).input.sha256,
    result,
    label,
    name: null,
    seconds,
    log10LikelihoodRatio: 3,
  }));
  const links = {
    formatVersion: 1,
    speakers: [{ label: "speaker-1", name: null, appearances }],
    noises: [],
    labelCounts: { speaker: 1, noise: 0 },
  };
  writeFileSync(archive.resolvePath("out/links.json"), JSON.stringify(links));
  expect((await archive.extract("out", { label: "speaker-1" })).clips).toMatchObject([
    { fileName: "speaker-1.001.a.wav", startSeconds: 3 },
    { fileName: "speaker-1.002.b.wav", startSeconds: 0 },
  ]);
  expect((await archive.extract("out/sub/b.json", { label: "speaker-1", out: "one" })).clips).toHaveLength(1);
  await expect(archive.extract("out", { label: "speaker-2" })).rejects.toThrow("lists in none of these results");
  archive.editResult("out/a.json", withTurns([1, 2, "y"]));
  await expect(archive.extract("out", { label: "speaker-1" })).rejects.toThrow("Run voxscene link again");
  writeFileSync(archive.resolvePath("out/links.json"), "{");
  await expect(archive.extract("out", { label: "speaker-1" })).rejects.toThrow("links.json is damaged");
});
