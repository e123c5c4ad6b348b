import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { readNpz, writeNpz } from "../../src/library/npz.ts";
import { createAnalyzer, type Embedding, embedAudio, findInFiles, linkFiles } from "../../src/node/index.ts";
import { parseCsv } from "../../src/report/csv.ts";
import {
  createSuiteDirectory,
  createTestDirectory,
  DEMO,
  listFiles,
  RATE_HZ,
  readAudioSamples,
  readFiles,
  runCli,
  toWav,
} from "../support/product.ts";

const STORE = "out/voxscene-embeddings.npz";
const TURN_SECONDS = 6;
const suiteDirectory = createSuiteDirectory();
const analyzer = await createAnalyzer();
let firstRun: { status: number };
let query: Embedding;

/** Each of `speakers` talks once, from `startSeconds` of their enrolment audio. */
async function mixRecording(speakers, noiseName, startSeconds) {
  const readSpeech = (name) =>
    readAudioSamples(join(DEMO, `speakers/${name}/${name}.flac`), startSeconds, startSeconds + TURN_SECONDS);
  const pause = new Float32Array(1.5 * RATE_HZ);
  const speech = concatenate([pause, ...(await Promise.all(speakers.map(readSpeech))).flatMap((it) => [it, pause])]);
  const noise = await readAudioSamples(join(DEMO, `noises/${noiseName}/${noiseName}.flac`));
  return toWav(
    speech.map((sample, index) => 0.8 * sample + 0.1 * noise[(index + startSeconds * RATE_HZ) % noise.length]),
  );
}

beforeAll(async () => {
  const files = {
    "calls/1.wav": await mixRecording(["ada", "ben"], "street", 0),
    "calls/2.wav": await mixRecording(["ada"], "rain", 6),
    "calls/index.wav": await mixRecording(["ben"], "street", 12),
    "ada.wav": await mixRecording(["ada"], "workshop", 12),
    "silence.wav": toWav(new Float32Array(2 * RATE_HZ)),
  };
  mkdirSync(join(suiteDirectory, "calls"));
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(suiteDirectory, name), bytes);
  firstRun = await runCli(suiteDirectory, "link calls --out out");
  await runCli(suiteDirectory, "enroll speaker ada ada.wav --library library.npz");
  query = (await embedAudio(analyzer, join(suiteDirectory, "ada.wav"))).embedding;
}, 600_000);

/** A copy of the linked directory. `run` counts the analyses that a call of the API starts. */
function copyArchive() {
  const directory = createTestDirectory();
  cpSync(suiteDirectory, directory, { recursive: true });
  const getPath = (name) => join(directory, name);
  async function runAction(action, options = {}) {
    using analyze = vi.spyOn(analyzer, "analyze");
    const warnings = [];
    const allOptions = { out: getPath("out"), onWarning: (message) => warnings.push(message), ...options };
    return { ...(await action([getPath("calls")], allOptions)), warnings, analysisCount: analyze.mock.calls.length };
  }
  return {
    directory,
    getPath,
    find: (options) => runAction((paths, allOptions) => findInFiles(analyzer, paths, query, allOptions), options),
    link: (options) => runAction((paths, allOptions) => linkFiles(analyzer, paths, allOptions), options),
  };
}

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const parseLines = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const listGroups = (groups) =>
  groups.map(({ label, appearances }) => [label, ...appearances.map((it) => `${it.result} ${it.label}`)]);
const EXPECTED_SPEAKERS = [
  ["speaker-1", "1.json voice-1", "2.json voice-1"],
  ["speaker-2", "1.json voice-2", "index.wav.json voice-1"],
];

describe("compare", () => {
  test("scores each file in order, and says why one has no score", async () => {
    const run = await runCli(
      suiteDirectory,
      "compare ada.wav calls/2.wav calls/index.wav silence.wav missing.wav --json",
    );
    const [same, other, ...unscored] = parseLines(run);
    expect([same.log10LikelihoodRatio > 1, other.log10LikelihoodRatio < 0, run.status]).toEqual([true, true, 2]);
    expect(unscored).toMatchObject([
      { file: "silence.wav", log10LikelihoodRatio: null, reason: expect.stringContaining("has 0.0 s of speech") },
      { file: "missing.wav", log10LikelihoodRatio: null, code: "FILE_NOT_FOUND" },
    ]);
  });

  test.each(["--range 8-", "--label voice-2", "--kind noise"])("%s chooses what is compared", async (flags) => {
    const { stdout } = await runCli(suiteDirectory, `compare calls/1.wav calls/2.wav calls/index.wav ${flags}`);
    expect(stdout).toMatch(/2\.wav .*(support for a different|inconclusive).*\n.*index\.wav .*support for the same/);
  });
});

test.each([
  ["compare silence.wav ada.wav", "silence.wav has 0.0 s of speech"],
  ["compare ada.wav ada.wav --label voice-7", "Use one of: voice-1."],
  ["find calls --out new --speaker silence.wav", "silence.wav has 0.0 s of speech"],
  ["find calls --out new", "Add --speaker, --noise or --name"],
  ["find calls --out new --name ada", "Add --library"],
  ["find calls --out new --name eve --library library.npz", 'No source named "eve"'],
])("%s fails before it writes anything", async (line, message) => {
  expect(await runCli(suiteDirectory, line)).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
  expect(existsSync(join(suiteDirectory, "new"))).toBe(false);
});

test.each(["--speaker ada.wav", "--name ada --library library.npz"])("find %s ranks every voice", async (flags) => {
  const run = await runCli(suiteDirectory, `find calls --out out --json ${flags}`);
  const matches = parseLines(run);
  expect(run.stderr).toContain("3 files: 0 analysed, 3 already done");
  expect(matches.map(({ log10LikelihoodRatio }) => log10LikelihoodRatio > 0)).toEqual([true, true, false, false]);
  const best = matches.slice(0, 2).map(({ file, label }) => `${file} ${label}`);
  expect(best.sort()).toEqual(["calls/1.wav voice-1", "calls/2.wav voice-1"]);
  const turns = readJson(join(suiteDirectory, "out", matches[0].result)).turns.filter(
    ({ label }) => label === "voice-1",
  );
  expect(turns).toMatchObject(matches[0].ranges);
});

test("link groups voices and places, leads to each report, and keeps embeddings private", () => {
  const getPath = (name) => join(suiteDirectory, name);
  const { speakers, noises } = readJson(getPath("out/links.json"));
  expect(firstRun.status).toBe(0);
  expect(listGroups(speakers)).toEqual(EXPECTED_SPEAKERS);
  expect(listGroups(noises)).toEqual([["noise-1", "1.json place-1", "index.wav.json place-1"]]);
  expect(parseCsv(readFileSync(getPath("out/links.csv"), "utf8"))).toHaveLength(7);
  const reports = new Set(readFileSync(getPath("out/index.html"), "utf8").match(/(?<=href="\.\/)[^"]+/g));
  expect([...reports].filter((name) => existsSync(getPath(`out/${name}`)))).toEqual([
    "1.html",
    "2.html",
    "index.wav.html",
  ]);
  expect(statSync(getPath(STORE)).mode & 0o777).toBe(0o600);
  const { [STORE.slice(4)]: _, ...publicFiles } = readFiles(getPath("out"));
  expect(Object.values(publicFiles).filter((text) => /embedding|"values"/.test(text))).toEqual([]);
});

describe("the store of embeddings", () => {
  test("survives a move of the directory, and forgets a deleted result", async () => {
    const { getPath, find } = copyArchive();
    expect(await find()).toMatchObject({ analysisCount: 0, skippedCount: 3, warnings: [], matches: { length: 4 } });
    const { mtimeMs } = statSync(getPath(STORE));
    await find();
    expect(statSync(getPath(STORE)).mtimeMs).toBe(mtimeMs);
    for (const name of ["calls/2.wav", "out/2.json"]) rmSync(getPath(name));
    expect((await find()).matches).toHaveLength(3);
    expect(readFileSync(getPath(STORE), "latin1")).not.toContain("2.json");
  });

  test("gives the matches of the analysis that it stores, and with top the best of them", async () => {
    const { getPath, find } = copyArchive();
    rmSync(getPath("out"), { recursive: true });
    const { matches } = await find();
    expect((await find()).matches).toEqual(matches);
    expect(await find({ top: 2 })).toMatchObject({ matches: matches.slice(0, 2), candidateCount: matches.length });
    await expect(find({ top: 0 })).rejects.toMatchObject({ code: "INVALID_OPTION" });
  });

  const editManifest = (fields) => (bytes) => {
    const arrays = readNpz(bytes);
    const values = Buffer.from(JSON.stringify({ ...JSON.parse(Buffer.from(arrays.manifest.values)), ...fields }));
    return writeNpz({ ...arrays, manifest: { shape: [values.length], values } });
  };
  test.each([
    ["truncated", (bytes) => bytes.subarray(0, 500), "is damaged"],
    ["corrupt", (bytes) => bytes.with(1000, bytes[1000] ^ 1), "values.npy fails its checksum"],
    ["of another model", editManifest({ modelId: "other" }), "is from another model or version"],
    ["of an earlier format", editManifest({ formatVersion: 1 }), "is from another model or version"],
  ])("is rebuilt if %s, and no other file changes", async (_, edit, message) => {
    const { getPath, link } = copyArchive();
    await link();
    const readOutputs = () => ({ ...readFiles(getPath("out")), [STORE.slice(4)]: "" });
    const before = readOutputs();
    writeFileSync(getPath(STORE), edit(readFileSync(getPath(STORE))));
    expect(await link()).toMatchObject({ analysisCount: 3, warnings: [expect.stringContaining(message)] });
    expect(readOutputs()).toEqual(before);
    expect(await link()).toMatchObject({ analysisCount: 0, warnings: [] });
  });

  test("of a newer format is left as it is", async () => {
    const { getPath, find } = copyArchive();
    const bytes = editManifest({ formatVersion: 3 })(readFileSync(getPath(STORE)));
    writeFileSync(getPath(STORE), bytes);
    await expect(find()).rejects.toThrow("has the newer format 3");
    expect(readFileSync(getPath(STORE)).equals(bytes)).toBe(true);
  });

  test("keeps what an aborted run computed, and the next run completes the summary", async () => {
    const { getPath, find } = copyArchive();
    rmSync(getPath("out"), { recursive: true });
    const controller = new AbortController();
    await expect(find({ signal: controller.signal, onFile: () => controller.abort() })).rejects.toThrow("aborted");
    expect((await find()).analysisCount).toBeLessThan(3);
    expect(new Set(parseCsv(readFileSync(getPath("out/summary.csv"), "utf8")).map(([file]) => file)).size).toBe(4);
  });

  test("has a file for each shard, which one link joins", async () => {
    const { getPath, link } = copyArchive();
    rmSync(getPath("out"), { recursive: true });
    for (const shard of ["1/2", "2/2"]) expect((await link({ shard })).links).toBeNull();
    const { links, analysisCount } = await link();
    expect([listGroups(links.speakers), analysisCount]).toEqual([EXPECTED_SPEAKERS, 0]);
    expect(listFiles(getPath("out")).filter((name) => /npz$|^summary.csv/.test(name))).toEqual([
      "summary.csv",
      STORE.slice(4),
    ]);
  });
});

test("a recording that changed is analysed again, and its old voices are not reported", async () => {
  const { getPath, link } = copyArchive();
  await link();
  cpSync(getPath("calls/index.wav"), getPath("calls/2.wav"));
  writeFileSync(getPath("calls/broken.wav"), "RIFF");
  const { links, analyzedCount, failedCount } = await link();
  expect([analyzedCount, failedCount, existsSync(getPath("out/2.json"))]).toEqual([1, 1, true]);
  expect(listGroups(links.speakers)).toEqual([
    ["speaker-1", "1.json voice-1"],
    ["speaker-2", "1.json voice-2", "2.wav.json voice-1", "index.wav.json voice-1"],
  ]);
});

test("a corrected result stays as it is, and its name reaches the links", async () => {
  const { getPath, link } = copyArchive();
  const result = readJson(getPath("out/2.json"));
  const text = JSON.stringify({
    ...result,
    turns: result.turns.map((turn) => ({ ...turn, name: "Ada", label: "Ada" })),
  });
  writeFileSync(getPath("out/2.json"), text);
  const { links, analysisCount } = await link();
  expect([analysisCount, readFileSync(getPath("out/2.json"), "utf8")]).toEqual([1, text]);
  expect(links.speakers[0]).toMatchObject({ label: "speaker-1", name: "Ada", appearances: { length: 2 } });
});

test("link applies a library to every result, and a later run without one keeps the names", async () => {
  const { directory, getPath, link } = copyArchive();
  await runCli(directory, "link calls --out out --library library.npz --confidence 1 --summary-candidates");
  const [header, ...rows] = parseCsv(readFileSync(getPath("out/summary.csv"), "utf8"));
  const [name, score] = rows[0].slice(header.indexOf("likeliest name"));
  expect([rows[0][header.indexOf("name")], name, score > 0.5]).toEqual([null, "ada", true]);
  await runCli(directory, "link calls --out out --library library.npz --confidence 0.7");
  rmSync(getPath(STORE));
  const { links, analyzedCount } = await link();
  expect([analyzedCount, links.speakers.filter(({ name }) => name === "ada").length]).toEqual([0, 1]);
});

test.each(["links.json", "links.csv", "index.html"])("an edited %s is not replaced", async (name) => {
  const { getPath, link } = copyArchive();
  writeFileSync(getPath(`out/${name}`), "notes");
  await expect(link()).rejects.toMatchObject({ code: "CANNOT_WRITE", message: expect.stringContaining(name) });
  renameSync(getPath(`out/${name}`), getPath("notes"));
  expect(listGroups((await link()).links.speakers)).toEqual(EXPECTED_SPEAKERS);
});
