/** The built command line, with a temporary cache and a mock hub that serves the real segmentation model. */
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CATALOG } from "../../src/node/models/catalog.ts";
import { computeHash, createSpeakerModel, fetchSegmentationModel } from "../support/onnx-models.ts";
import { CLI, createTestDirectory, listFiles, readAudioSamples, SCENE, toWav } from "../support/product.ts";
import { serveBytes, startMockHub } from "./mock-hub.ts";

const [SEGMENTATION, SPEAKER] = CATALOG;
const SEGMENTATION_MODEL = await fetchSegmentationModel();
const AUDIO = toWav(await readAudioSamples(SCENE, 0, 6));

async function setUp(files = {}) {
  const directory = createTestDirectory({ "a.wav": AUDIO, ...files });
  const hub = await startMockHub({ [SEGMENTATION.hubPath]: serveBytes(SEGMENTATION_MODEL) });
  const env = { PATH: process.env.PATH, HF_ENDPOINT: hub.endpoint, VOXSCENE_CACHE: join(directory, "cache") };
  /** In `line`, `$VOXSCENE` is the command. */
  const runShell = (line) =>
    new Promise((resolve) => {
      const options = { cwd: directory, env: { ...env, VOXSCENE: `${process.execPath} ${CLI}` } };
      execFile("sh", ["-c", line], options, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  return { ...hub, directory, runShell, modelDirectory: join(directory, "cache/models") };
}

test("install keeps one model when the hub refuses the other, and auto uses it", async () => {
  const { runShell, modelDirectory, requestedPaths } = await setUp();
  const analyze = async (flags = "") => JSON.parse((await runShell(`$VOXSCENE analyze a.wav --json ${flags}`)).stdout);
  const installation = await runShell("$VOXSCENE models install");
  expect(installation.status).toBe(1);
  expect(installation.stderr).toContain(`${SPEAKER.hubPath} returned HTTP 403`);
  expect(installation.stdout).toMatch(
    /segmentation .* MIT .* installed\nspeaker .* Apache-2.0 .* built-in model is used\n/,
  );
  expect(installation.stdout).toContain(modelDirectory);
  expect(JSON.parse((await runShell("$VOXSCENE models list --json")).stdout)).toMatchObject([
    { status: "installed", path: join(modelDirectory, "segmentation.onnx") },
    { status: "not installed" },
  ]);

  expect((await analyze()).models).toEqual({ segmentation: SEGMENTATION.sha256, speaker: "builtin" });
  expect((await analyze("--models builtin")).models).toEqual({ segmentation: "builtin", speaker: "builtin" });
  expect(await runShell("$VOXSCENE analyze a.wav --models accurate")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/speaker model is not installed.*voxscene models install/),
  });

  expect((await runShell("$VOXSCENE models remove")).status).toBe(0);
  expect(listFiles(modelDirectory)).toEqual([]);
  expect(requestedPaths).toEqual([SEGMENTATION.hubPath, SPEAKER.hubPath]);
});

test("a model that is corrupted after installation is listed as such, and is not run", async () => {
  const { runShell } = await setUp({ "cache/models/segmentation.onnx": SEGMENTATION_MODEL.subarray(0, 1000) });
  expect((await runShell("$VOXSCENE models list")).stdout).toMatch(/segmentation .* corrupt/);
  expect(await runShell("$VOXSCENE analyze a.wav")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/segmentation.onnx is corrupt.*voxscene models install/),
  });
});

test("a write that fails partway, as on a full disk, is reported and leaves no file", async () => {
  // With the signal handled, a write beyond the file size limit returns an error.
  const { runShell, modelDirectory } = await setUp({ "handler.cjs": 'process.on("SIGXFSZ", () => {});' });
  const line = "ulimit -f 1000; NODE_OPTIONS=--require=./handler.cjs $VOXSCENE models install";
  expect(await runShell(line)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/segmentation.onnx cannot be written.*free space/),
  });
  expect(listFiles(modelDirectory)).toEqual([]);
});

test("install connects through HTTP_PROXY", async () => {
  const { runShell, server: hubServer, modelDirectory } = await setUp();
  let proxiedCount = 0;
  const proxy = createServer((request, response) => {
    proxiedCount++;
    hubServer.emit("request", request, response);
  }).on("connect", (_, socket) => {
    proxiedCount++;
    socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    hubServer.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  await runShell(`HTTP_PROXY=http://127.0.0.1:${proxy.address().port} $VOXSCENE models install`);
  expect(proxiedCount).toBeGreaterThan(0);
  expect(listFiles(modelDirectory)).toEqual(["segmentation.onnx"]);
});

test("only a terminal gets the hint, and only if the user selected no models", async () => {
  const { runShell } = await setUp();
  const runInTerminal = async (line) => (await runShell(`script -qec "${line}" /dev/null </dev/null`)).stdout;
  expect((await runInTerminal("$VOXSCENE analyze a.wav")).match(/models install/g)).toHaveLength(1);
  const explicitOutput = await runInTerminal("$VOXSCENE analyze a.wav --models builtin");
  expect(explicitOutput).toContain("voice-1");
  expect(explicitOutput).not.toContain("models install");
  expect(await runShell("$VOXSCENE analyze a.wav")).toMatchObject({ status: 0, stderr: "" });
});

test("a resumed run repeats a file when a model or speaker.json changes, and only then", async () => {
  const speakerModel = createSpeakerModel({ dimension: 192 });
  const { runShell, directory } = await setUp({
    "own/speaker.onnx": speakerModel,
    "own/speaker.json": '{"preset":"campplus"}',
  });
  const resultPath = join(directory, "out/a.json");
  async function isRepeated(line) {
    const { status, stderr } = await runShell(line);
    expect(status, stderr).toBe(0);
    return !stderr.includes("1 already done");
  }
  expect(await isRepeated("$VOXSCENE analyze a.wav --out out")).toBe(true);
  expect(await isRepeated("VOXSCENE_MODELS=own $VOXSCENE analyze a.wav --out out")).toBe(true);
  expect(await isRepeated("$VOXSCENE analyze a.wav --out out --models own")).toBe(false);

  const result = JSON.parse(readFileSync(resultPath, "utf8"));
  expect(result.models).toEqual({
    segmentation: "builtin",
    speaker: computeHash(speakerModel),
    speakerConfig: computeHash('{"preset":"campplus"}'),
  });
  writeFileSync(
    resultPath,
    JSON.stringify({ ...result, models: { ...result.models, speakerConfig: computeHash("{}") } }),
  );
  expect(await isRepeated("$VOXSCENE analyze a.wav --out out --models own")).toBe(true);
});

test.each(["demo", "train .", "enroll speaker ada a.wav --library new.npz", "analyze a.wav", "listen <a.wav"])(
  "%s rejects a model directory that does not exist",
  async (line) => {
    const { runShell } = await setUp({ "speakers/ada.wav": AUDIO });
    expect(await runShell(`$VOXSCENE ${line} --models absent`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('models is "absent", which does not exist'),
    });
  },
);
