import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { readLibrary } from "../../src/node/index.ts";
import { createResult } from "../report/results.ts";
import {
  CLI,
  createTestDirectory,
  DEMO,
  listFiles,
  readAudioSamples,
  readFiles,
  runCli,
  SCENE,
  startNode,
  TRUTH,
  toWav,
} from "../support/product.ts";

const QUICK = "--engine paper --learner random --atoms 5 --as-is";
const speechWav = toWav(await readAudioSamples(join(DEMO, "speakers/ada/ada.flac"), 0, 3));
const scene = await readAudioSamples(SCENE);
const opening = toWav(scene.slice(0, 96_000));
const readSourceNames = async (directory) =>
  (await readLibrary(join(directory, "l.npz"))).sources.map(({ name }) => name);
const waitUntil = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 5 });
const isWriting = (directory) => listFiles(directory).some((name) => name.endsWith(".partial"));

test("the demo prints its result and the ground truth, and writes the report", async () => {
  const directory = createTestDirectory();
  const { status, stdout } = await runCli(directory, "demo --out here");
  expect(status).toBe(0);
  expect(stdout).toMatch(/voice +ada +>?\d+% +SNR[\s\S]*The truth:[\s\S]*stranger +not enrolled/);
  expect(listFiles(join(directory, "here"))).toEqual([
    "scene.html",
    "scene.json",
    "scene.noise.wav",
    "scene.speech.wav",
  ]);
});

test("train writes an owner-only library that can be listed and edited, and does not overwrite other sources", async () => {
  const directory = createTestDirectory({ "in/speakers/ada/a.wav": speechWav, "in/noises/hum/a.wav": opening });
  expect((await runCli(directory, `train in --out l.npz ${QUICK}`)).stdout).toBe(
    "l.npz contains 1 speaker and 1 noise.\n",
  );
  expect(statSync(join(directory, "l.npz")).mode & 0o777).toBe(0o600);
  await runCli(directory, "library rename speaker ada Zoë --library l.npz");
  await runCli(directory, "library remove noise hum --library l.npz");
  expect((await runCli(directory, `train in --out l.npz ${QUICK}`)).stderr).toContain('"Zoë", which would be lost');
  expect((await runCli(directory, "library list --library l.npz")).stdout).toBe("speaker  Zoë  3.0 s\n");
});

test("--range and --labels select their time ranges, and concurrent enrolments are all saved", async () => {
  const directory = createTestDirectory({ "a.wav": speechWav, "a.txt": "\uFEFF0,5\t2,0\tbea\r\n\r\n2\t3\tcy\r\n" });
  const lines = [
    "ann a.wav --range 0:01-2 --range 2,5-",
    "bea a.wav --labels a.txt",
    "cyd a.wav --labels a.txt --label cy",
  ];
  await Promise.all(lines.map((line) => runCli(directory, `enroll speaker ${line} --library l.npz ${QUICK}`)));
  const { sources } = await readLibrary(join(directory, "l.npz"));
  expect(sources.map(({ name, seconds }) => `${name} ${seconds}`)).toEqual(["ann 1.5", "bea 1.5", "cyd 1"]);
  expect(listFiles(directory)).toEqual(["a.txt", "a.wav", "l.npz"]);
});

test("enrolment from a result excludes overlapped speech", async () => {
  const result = createResult(
    [
      [0, 3, "voice-1"],
      [1, 2, "voice-2"],
    ],
    [],
    3,
  );
  result.input.sha256 = hash("sha256", speechWav);
  const directory = createTestDirectory({ "a.wav": speechWav, "a.json": JSON.stringify(result) });
  await runCli(directory, `enroll speaker Ada a.wav --labels a.json --label voice-1 --library l.npz ${QUICK}`);
  expect((await readLibrary(join(directory, "l.npz"))).sources).toMatchObject([{ name: "Ada", seconds: 2 }]);
});

test("a speaker from an earlier result can be enrolled, only from the same recording", async () => {
  const directory = createTestDirectory({ "a.wav": opening, "b.wav": speechWav });
  await runCli(directory, "analyze a.wav --out out");
  const labelFlags = "--labels out/a.json --label voice-1 --library l.npz";
  expect((await runCli(directory, `enroll speaker Ada b.wav ${labelFlags}`)).stderr).toContain("is not the recording");
  await runCli(directory, `enroll speaker Ada ${labelFlags}`);
  expect(JSON.parse((await runCli(directory, "analyze a.wav --library l.npz --json")).stdout).turns).toMatchObject([
    { name: "Ada" },
  ]);
});

test("a killed enrolment leaves the library intact, and its lock expires", async () => {
  const directory = createTestDirectory({ "a.wav": speechWav });
  const formatCommand = (name) => `enroll speaker ${name} a.wav --library l.npz ${QUICK}`;
  await runCli(directory, formatCommand("first"));
  const { child, ended } = startNode([CLI, ...formatCommand("killed").split(" ")], directory);
  await waitUntil(() => statSync(join(directory, "l.npz.lock"), { throwIfNoEntry: false }));
  child.kill("SIGKILL");
  await ended;
  expect(await readSourceNames(directory)).toEqual(["first"]);
  utimesSync(join(directory, "l.npz.lock"), 0, 0);
  await runCli(directory, formatCommand("next"));
  expect(await readSourceNames(directory)).toEqual(["first", "next"]);
});

test("Ctrl-C leaves no partial file, and after SIGKILL the next run gives the same outputs", async () => {
  const directory = createTestDirectory({ "in/a.wav": opening, "in/b.wav": toWav(concatenate([scene, scene])) });
  const formatCommand = (out) => `analyze in --separate --threads 1 --out ${out}`;
  for (const signal of ["SIGINT", "SIGKILL"]) {
    const { child, ended } = startNode([CLI, ...formatCommand("out").split(" ")], directory);
    await waitUntil(() => listFiles(directory).some((name) => name.startsWith("out/.b.")));
    child.kill(signal);
    expect((await ended).status).toBe(signal === "SIGINT" ? 130 : null);
    expect(isWriting(directory)).toBe(signal === "SIGKILL");
  }
  await Promise.all([runCli(directory, formatCommand("out")), runCli(directory, formatCommand("ref"))]);
  expect(readFiles(join(directory, "out"))).toEqual(readFiles(join(directory, "ref")));
});

test("GNU parallel runs the shards of an archive, and the exit status reports a failed file", async () => {
  const directory = createTestDirectory({
    "in/a.wav": speechWav,
    "in/b.wav": speechWav,
    "in/c/d.wav": speechWav,
    "in/z.wav": "",
  });
  const command = [process.execPath, CLI, ..."analyze in --out out --threads 1 --shard {}/2".split(" ")];
  const runParallel = () =>
    execFileSync("parallel", ["--joblog", "log", ...command, ":::", "1", "2"], { cwd: directory, stdio: "pipe" });
  expect(runParallel).toThrow("z.wav is empty");
  expect(listFiles(join(directory, "out")).filter((name) => !name.endsWith(".sha256"))).toEqual([
    "a.json",
    "b.json",
    "c/d.json",
    "summary-1-of-2.csv",
    "summary-2-of-2.csv",
  ]);
  const statuses = readFileSync(join(directory, "log"), "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((row) => row.split("\t")[6]);
  expect(statuses.sort()).toEqual(["0", "2"]);
});

test("listen prints a turn while its input is still open", async () => {
  const { child, output, ended } = startNode([CLI, "listen", "--rate", "16000"]);
  child.stdin.write(toWav(scene.slice(0, 8 * 16_000)).subarray(44));
  await waitUntil(() => output.stdout.includes('"turn"'));
  child.stdin.end();
  const { status, stdout } = await ended;
  expect(status).toBe(0);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toContainEqual(expect.objectContaining({ type: "turn", label: "voice-1" }));
});

test.each(["SIGINT", "SIGTERM"])("%s on listen prints the turn in progress", async (signal) => {
  const { child, output, ended } = startNode([CLI, "listen", "--rate", "16000"]);
  const [, turn] = TRUTH.turns;
  child.stdin.write(toWav(scene.slice(0, Math.round((turn.endSeconds - 0.5) * 16_000))).subarray(44));
  await waitUntil(() => output.stdout.includes('"turn"') && child.stdin.writableLength === 0);
  child.kill(signal);
  const { status, stdout } = await ended;
  const turns = stdout.split("\n").filter((line) => line.includes('"turn"'));
  expect(status).toBe(130);
  expect(JSON.parse(turns.at(-1)).endSeconds).toBeGreaterThan(turn.startSeconds);
});

test("Ctrl-C in enroll deletes the temporary copy of a piped recording, and the lock", async () => {
  const directory = createTestDirectory();
  vi.stubEnv("TMPDIR", directory);
  onTestFinished(vi.unstubAllEnvs);
  execFileSync("mkfifo", ["pipe"], { cwd: directory });
  const { child, ended } = startNode([CLI, ..."enroll speaker ada pipe --library l.npz".split(" ")], directory);
  const pipe = await open(join(directory, "pipe"), "w");
  await pipe.write(speechWav);
  await waitUntil(() => listFiles(directory).length > 0);
  child.kill("SIGINT");
  await pipe.close();
  expect((await ended).status).toBe(130);
  expect(readdirSync(directory)).toEqual(["pipe"]);
});

test.each([
  ["analyze missing.wav", "missing.wav does not exist"],
  ["analyze \u001b[2J.wav", "\ufffd[2J.wav does not exist"],
  ["analyze a.wav --library a.wav", "a.wav is corrupt or is not a voxscene library"],
  ["analyze a.wav --strength 9", "--strength is 9; it must be a number from 0 to 2"],
  ["analyze a.wav --out o --export rttm,pdf", '--export is "rttm,pdf"; it must be a list, each html, csv'],
  ["analyze a.wav --shard 3/2", 'shard is "3/2"'],
  ["analyze a.wav --separate", "Add --out"],
  ["analyze a.wav --out a.wav", "a.wav cannot be written"],
  ["analyse a.wav", "Did you mean analyze?"],
  ["train . --out l.npz", "contains no source"],
  ["enroll speaker x a.wav --library a.wav", "a.wav is corrupt"],
  ["enroll speaker x a.wav --library l.npz --range 5-2", '--range is "5-2"'],
  ["library remove speaker x --library l.npz", "l.npz does not exist"],
])("%j fails with a one-line error, and writes nothing", async (line, expectedText) => {
  const directory = createTestDirectory({ "a.wav": speechWav });
  const before = readFiles(directory);
  const { status, stdout, stderr } = await runCli(directory, line);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^voxscene: [^\n]+\n$/);
  expect(stderr).toContain(expectedText);
  expect(readFiles(directory)).toEqual(before);
});
