/** End-to-end test helpers: temporary directories, excerpts of the demo audio, and the built CLI. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempDisposableSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { afterAll, onTestFinished } from "vitest";
import { encodeAudio } from "../../src/audio/encode.ts";
import { readSamples, toRecording } from "../../src/audio/recording.ts";
import { openNodeAudio } from "../../src/node/audio.ts";

export const RATE_HZ = 16_000;
export const DEMO = resolve("demo");
export const SCENE = join(DEMO, "scene.flac");
export const TRUTH = JSON.parse(readFileSync(join(DEMO, "truth.json"), "utf8"));
export const CLI = resolve("dist/cli.js");

/** Creates a temporary directory with `files`, which is removed when the test ends. */
export function createTestDirectory(files = {}) {
  const { path: directory, remove } = mkdtempDisposableSync(join(tmpdir(), "voxscene-test-"));
  onTestFinished(remove);
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), contents);
  }
  return directory;
}

/** Creates a temporary directory that is removed after the test file's last test. */
export function createSuiteDirectory() {
  const { path, remove } = mkdtempDisposableSync(join(tmpdir(), "voxscene-test-"));
  afterAll(() => remove());
  return path;
}

/** Recursively lists the files in `directory`, including hidden ones. */
export function listFiles(directory) {
  return readdirSync(directory, { recursive: true })
    .filter((name) => statSync(join(directory, name), { throwIfNoEntry: false })?.isFile())
    .sort();
}

export function readFiles(directory) {
  return Object.fromEntries(listFiles(directory).map((name) => [name, readFileSync(join(directory, name), "latin1")]));
}

export async function readAudioSamples(path, startSeconds = 0, endSeconds = Number.POSITIVE_INFINITY) {
  await using source = await openNodeAudio(path);
  const samples = await readSamples(toRecording(source));
  return samples.slice(startSeconds * RATE_HZ, endSeconds * RATE_HZ);
}

export const toPcm = (...channels) => ({ channels, sampleRateHz: RATE_HZ });
export const toWav = (...channels) => encodeAudio("wav", channels, RATE_HZ);

/** Starts a Node.js process. `ended` resolves to its exit status and output. */
export function startNode(args, cwd, input) {
  const child = spawn(process.execPath, args, { cwd });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  if (input) child.stdin.end(input);
  return { child, output, ended: once(child, "close").then(([status]) => ({ status, ...output })) };
}

export function runCli(cwd, line, input) {
  return startNode([CLI, ...(Array.isArray(line) ? line : line.split(" "))], cwd, input).ended;
}
