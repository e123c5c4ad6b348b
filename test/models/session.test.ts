/** ONNX sessions in real workers. */
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { WORKER_BUILD_OPTIONS } from "../../scripts/worker-build-options.ts";
import { loadModels } from "../../src/api/models.ts";
import { setFilePlatform } from "../../src/api/platform.ts";
import { nodeFilePlatform } from "../../src/node/file-platform.ts";
import { nodeWorkerPlatform } from "../../src/node/worker-platform.ts";
import { setWorkerPlatform } from "../../src/workers/platform.ts";
import { Pool } from "../../src/workers/pool.ts";
import {
  computeHash,
  createProjection,
  createSpeakerModel,
  fetchSegmentationModel,
  MEL_BINS,
} from "../support/onnx-models.ts";
import { createTestDirectory, RATE_HZ, readAudioSamples, SCENE, TRUTH } from "../support/product.ts";
import { computeMaxDifference, createWhiteNoise } from "../support/signals.ts";
import { launchChromium } from "../web/browser.ts";

const DIMENSION = 8;
const SPEAKER_MODEL = createSpeakerModel({ dimension: DIMENSION, inputName: "feats", outputName: "embs" });
const [{ text: workerCode }] = buildSync({
  ...WORKER_BUILD_OPTIONS,
  entryPoints: ["test/models/session-worker.ts"],
}).outputFiles;
setFilePlatform(nodeFilePlatform);
setWorkerPlatform({
  ...nodeWorkerPlatform,
  startWorker: (_, onCrash) => nodeWorkerPlatform.startWorker(workerCode, onCrash),
});

async function createPool(selection, threadCount = 1) {
  const pool = new Pool(threadCount, await loadModels(selection));
  onTestFinished(() => pool[Symbol.dispose]());
  return pool;
}

function createSpeakerInput(frameCount) {
  const values = createWhiteNoise(frameCount * MEL_BINS, frameCount);
  return { stage: "speaker", values, shape: [1, frameCount, MEL_BINS] };
}

/** The generated model's formula, computed without ONNX. */
function computeExpectedEmbedding({ values, shape: [, frameCount] }) {
  const computeMean = (numbers) => numbers.reduce((sum, value) => sum + value) / frameCount;
  const bins = Array.from({ length: MEL_BINS }, (_, bin) => values.filter((_, index) => index % MEL_BINS === bin));
  const means = bins.map(computeMean);
  const deviations = bins.map((bin, index) => Math.sqrt(computeMean(bin.map((value) => (value - means[index]) ** 2))));
  const projection = createProjection(DIMENSION, 1);
  return Array.from({ length: DIMENSION }, (_, column) =>
    [...means, ...deviations].reduce((sum, value, row) => sum + value * projection[row * DIMENSION + column], 0),
  );
}

function expectEmbedding(output, input) {
  expect(output.shape).toEqual([1, DIMENSION]);
  expect(computeMaxDifference(output.values, computeExpectedEmbedding(input))).toBeLessThan(1e-4);
}

test("concurrent calls each get their own output, whatever the model's tensor names", async () => {
  const pool = await createPool({ speaker: SPEAKER_MODEL, speakerConfig: { preset: "campplus" } });
  const inputs = [200, 3, 57, 120].map(createSpeakerInput);
  const outputs = await pool.run("inferConcurrently", inputs);
  for (const [index, input] of inputs.entries()) expectEmbedding(outputs[index], input);
  expect(await pool.run("describeSpeaker")).toEqual({
    sha256: computeHash(SPEAKER_MODEL),
    config: { preset: "campplus" },
    isCached: true,
  });
});

test("a worker that runs only dispatched tasks has the models too", async () => {
  const pool = await createPool({ speaker: new Blob([SPEAKER_MODEL]) }, 2);
  const input = createSpeakerInput(20);
  expectEmbedding(await pool.run("inferOnOtherWorker", input), input);
});

test("the hub's segmentation model finds the first turn of the demo", async () => {
  const [frameCount, classCount, hopSamples] = [589, 7, 270];
  const pool = await createPool({ segmentation: await fetchSegmentationModel(), speaker: createSpeakerModel() });
  const input = { stage: "segmentation", values: await readAudioSamples(SCENE, 0, 10), shape: [1, 1, 10 * RATE_HZ] };
  const [{ values, shape }] = await pool.run("inferConcurrently", [input]);
  expect(shape).toEqual([1, frameCount, classCount]);
  const firstSpeechFrame = values
    .filter((_, index) => index % classCount === 0)
    .findIndex((logSilence) => Math.exp(logSilence) < 0.5);
  expect(Math.abs((firstSpeechFrame * hopSamples) / RATE_HZ - TRUTH.turns[0].startSeconds)).toBeLessThan(0.3);
});

test.each([
  ["an empty file", ""],
  ["a truncated file", SPEAKER_MODEL.subarray(0, 1000)],
  ["an HTML page", "<!DOCTYPE html><title>Not found</title>"],
])("%s is rejected by path, in one line", async (_, contents) => {
  const directory = createTestDirectory({ "speaker.onnx": contents });
  const pool = await createPool(directory);
  const error = await pool.run("describeSpeaker").catch((error) => error);
  expect(error.code).toBe("INVALID_MODEL");
  expect(error.message).toContain(`${join(directory, "speaker.onnx")} cannot be loaded as an ONNX model`);
  expect(error.message).not.toContain("\n");
});

test("a model of the wrong kind is rejected by name, and the other session stays usable", async () => {
  const pool = await createPool({ segmentation: SPEAKER_MODEL, speaker: SPEAKER_MODEL });
  const waveform = { stage: "segmentation", values: new Float32Array(RATE_HZ), shape: [1, 1, RATE_HZ] };
  await expect(pool.run("inferConcurrently", [waveform])).rejects.toMatchObject({
    code: "INVALID_MODEL",
    message: expect.stringContaining("models.segmentation failed on an input of shape [1, 1, 16000]"),
  });
  const input = createSpeakerInput(10);
  expectEmbedding((await pool.run("inferConcurrently", [input]))[0], input);
});

test("a browser worker runs a model under a content security policy, without isolation or requests", async () => {
  const [{ text: pageCode }] = buildSync({
    ...WORKER_BUILD_OPTIONS,
    stdin: {
      resolveDir: "src",
      contents: `
        import { loadModels } from "./api/models.ts";
        import { setWorkerPlatform, workerPlatform as browserPlatform } from "./workers/platform.ts";
        import { Pool } from "./workers/pool.ts";
        const { startWorker } = browserPlatform;
        globalThis.infer = async ({ workerCode, model, input }) => {
          setWorkerPlatform({ ...browserPlatform, startWorker: (_, onCrash) => startWorker(workerCode, onCrash) });
          const pool = new Pool(1, await loadModels({ speaker: new Blob([model]) }));
          return (await pool.run("inferConcurrently", [input]))[0];
        };`,
    },
  }).outputFiles;
  const requestedPaths = [];
  const server = createServer((request, response) => {
    requestedPaths.push(request.url);
    const policy = "default-src 'none'; img-src data:; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:";
    const isScript = request.url === "/page.js";
    response.writeHead(200, {
      "Content-Security-Policy": policy,
      "Content-Type": isScript ? "text/javascript" : "text/html",
    });
    response.end(isScript ? pageCode : '<link rel="icon" href="data:,"><script src="page.js"></script>');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const browser = await launchChromium();
  onTestFinished(() => browser.close().then(() => void server.close()), 120_000);
  const page = await browser.newPage();
  const consoleLines = [];
  page.on("console", (line) => consoleLines.push(line.text()));
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const input = createSpeakerInput(50);
  expectEmbedding(
    await page.evaluate((request) => globalThis.infer(request), { workerCode, model: SPEAKER_MODEL, input }),
    input,
  );
  expect({ requestedPaths, consoleLines }).toEqual({ requestedPaths: ["/", "/page.js"], consoleLines: [] });
});
