/** Installation of a catalog of generated models, from a mock hub and from a directory. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import "../../src/node/index.ts";
import { removeModels } from "../../src/node/models/cache.ts";
import { installModels } from "../../src/node/models/install.ts";
import { computeHash, createSpeakerModel } from "../support/onnx-models.ts";
import { createTestDirectory, listFiles } from "../support/product.ts";
import { serveBytes, startMockHub } from "./mock-hub.ts";

const MODELS = { segmentation: createSpeakerModel({ seed: 1 }), speaker: createSpeakerModel({ seed: 2 }) };
const CATALOG = Object.entries(MODELS).map(([stage, bytes]) => ({
  stage,
  title: `the test's ${stage} model`,
  license: "MIT",
  hubPath: `repository/hub-${stage}.onnx`,
  byteCount: bytes.length,
  sha256: computeHash(bytes),
}));
const ALL_FILES = ["segmentation.onnx", "speaker.json", "speaker.onnx"];
const FIRST_HALF = MODELS.segmentation.subarray(0, MODELS.segmentation.length >> 1);
const CORRUPT_MODEL = MODELS.segmentation.with(100, MODELS.segmentation[100] ^ 1);

/** Points the environment at a temporary cache, and at a hub that serves the speaker model correctly. */
async function setUp(segmentationHandler = serveBytes(MODELS.segmentation), cacheFiles = {}) {
  const cache = createTestDirectory(cacheFiles);
  const hub = await startMockHub({
    [CATALOG[0].hubPath]: (request, response) => segmentationHandler(request, response),
    [CATALOG[1].hubPath]: (_, response) => response.writeHead(302, { Location: "/cdn/speaker" }).end(),
    "cdn/speaker": serveBytes(MODELS.speaker),
  });
  vi.stubEnv("VOXSCENE_CACHE", cache);
  vi.stubEnv("HF_ENDPOINT", `${hub.endpoint}/`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { ...hub, directory: join(cache, "models") };
}

function expectAllInstalled(directory) {
  expect(listFiles(directory)).toEqual(ALL_FILES);
  for (const { stage, sha256 } of CATALOG) {
    expect(computeHash(readFileSync(join(directory, `${stage}.onnx`)))).toBe(sha256);
  }
}

test("both models are installed with progress, and a second install requests nothing and keeps speaker.json", async () => {
  const { directory, requestedPaths } = await setUp();
  const progressValues = [];
  expect(await installModels({ onProgress: (progress) => progressValues.push(progress) }, CATALOG)).toEqual([]);
  expectAllInstalled(directory);
  expect(JSON.parse(readFileSync(join(directory, "speaker.json"), "utf8"))).toEqual({ preset: "campplus" });
  expect(progressValues).toContain(0.5);
  expect(progressValues.at(-1)).toBe(1);

  requestedPaths.length = 0;
  writeFileSync(join(directory, "speaker.json"), '{"calibration":1}');
  expect(await installModels({}, CATALOG)).toEqual([]);
  expect(requestedPaths).toEqual([]);
  expect(readFileSync(join(directory, "speaker.json"), "utf8")).toBe('{"calibration":1}');

  expect(await removeModels()).toHaveLength(ALL_FILES.length);
  expect(listFiles(directory)).toEqual([]);
});

test.each([
  ["a truncated file", serveBytes(FIRST_HALF), `it has ${FIRST_HALF.length} bytes`],
  ["an empty response", serveBytes(""), "it has 0 bytes"],
  ["a corrupt file", serveBytes(CORRUPT_MODEL), `is corrupt: its SHA-256 is ${computeHash(CORRUPT_MODEL)}`],
  ["a different model", serveBytes(createSpeakerModel({ dimension: 64 })), "it has more than"],
  ["an HTML page with status 200", serveBytes("\n<!DOCTYPE html><title>Sign in</title>"), "is an HTML page"],
  ["a refusal", (_, response) => response.writeHead(403).end("<html>"), "returned HTTP 403 Forbidden"],
  [
    "a connection that closes early",
    (_, response) => response.write(FIRST_HALF, () => response.destroy()),
    "cannot be downloaded: other side closed",
  ],
])("%s is reported and leaves no file, and the other model is installed", async (_, handler, expectedText) => {
  const { directory } = await setUp(handler);
  expect(await installModels({}, CATALOG)).toMatchObject([
    { code: "DOWNLOAD_FAILED", message: expect.stringContaining(expectedText) },
  ]);
  expect(listFiles(directory)).toEqual(["speaker.json", "speaker.onnx"]);
});

test("a corrupt installed model is replaced, and the partial file of a killed install is deleted", async () => {
  const { directory } = await setUp(undefined, {
    "models/segmentation.onnx": CORRUPT_MODEL,
    "models/.speaker.onnx.0123abcd.partial": FIRST_HALF,
  });
  expect(await installModels({}, CATALOG)).toEqual([]);
  expectAllInstalled(directory);
});

test("a corrupt installed model is deleted even if its download fails", async () => {
  const { directory } = await setUp(serveBytes(""), { "models/segmentation.onnx": CORRUPT_MODEL });
  expect(await installModels({}, CATALOG)).toHaveLength(1);
  expect(listFiles(directory)).not.toContain("segmentation.onnx");
});

test("during an install, a second install and a removal are rejected, and the first completes", async () => {
  const { promise: pendingResponse, resolve } = Promise.withResolvers();
  const { directory } = await setUp((_, response) => resolve(response));
  const firstInstall = installModels({}, CATALOG);
  const response = await pendingResponse;
  await expect(installModels({}, CATALOG)).rejects.toMatchObject({ code: "MODELS_BUSY" });
  await expect(removeModels()).rejects.toMatchObject({ code: "MODELS_BUSY" });
  response.end(MODELS.segmentation);
  expect(await firstInstall).toEqual([]);
  expectAllInstalled(directory);
});

test("an aborted download leaves no file and no lock", async () => {
  const { directory } = await setUp((_, response) => response.write(FIRST_HALF));
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await expect(installModels(options, CATALOG)).rejects.toMatchObject({ code: "ABORTED" });
  expect(listFiles(directory)).toEqual([]);
  expect(await removeModels()).toEqual([]);
});

test("an HF_ENDPOINT that is not a URL is rejected", async () => {
  await setUp();
  vi.stubEnv("HF_ENDPOINT", "not a URL");
  await expect(installModels({}, CATALOG)).rejects.toMatchObject({
    code: "INVALID_OPTION",
    message: expect.stringContaining('HF_ENDPOINT is "not a URL"'),
  });
});

test("from copies files under either name, without a request", async () => {
  const { directory, requestedPaths } = await setUp();
  const from = createTestDirectory({ "segmentation.onnx": MODELS.segmentation, "hub-speaker.onnx": MODELS.speaker });
  expect(await installModels({ from }, CATALOG)).toEqual([]);
  expectAllInstalled(directory);
  expect(requestedPaths).toEqual([]);
});

test("from reports a wrong file and a missing one", async () => {
  const { directory } = await setUp();
  const from = createTestDirectory({ "segmentation.onnx": MODELS.speaker });
  expect(await installModels({ from }, CATALOG)).toMatchObject([
    { code: "INVALID_MODEL", message: expect.stringContaining(join(from, "segmentation.onnx")) },
    { code: "MODEL_NOT_FOUND", message: expect.stringContaining("neither speaker.onnx nor hub-speaker.onnx") },
  ]);
  expect(listFiles(directory)).toEqual([]);
});
