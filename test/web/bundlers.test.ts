/** Programs that depend on the packed library, and are bundled before they run. */
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { expect, onTestFinished, test } from "vitest";
import { computeHash, createSpeakerModel, fetchSegmentationModel } from "../support/onnx-models.ts";
import { createTestDirectory, RATE_HZ, readAudioSamples, SCENE, startNode, TRUTH, toWav } from "../support/product.ts";
import { launchChromium } from "./browser.ts";
import { openPage } from "./page-actions.ts";

const [{ startSeconds, endSeconds }] = TRUTH.turns;
const AUDIO = toWav(await readAudioSamples(SCENE, 0, 6));
const SEGMENTATION_MODEL = await fetchSegmentationModel();

/** Creates a project with the tarball unpacked, and symbolic links to only its declared dependencies. */
function createProject(files) {
  const directory = createTestDirectory(files);
  const installed = join(directory, "node_modules/voxscene");
  mkdirSync(installed, { recursive: true });
  const packing = ["pack", "--ignore-scripts", "--silent", "--pack-destination", directory];
  const tarball = execFileSync("npm", packing, { encoding: "utf8" }).trim().split("\n").at(-1);
  execFileSync("tar", ["-xzf", join(directory, tarball), "-C", installed, "--strip-components", "1"]);
  for (const name of Object.keys(JSON.parse(readFileSync(join(installed, "package.json"), "utf8")).dependencies)) {
    mkdirSync(dirname(join(directory, "node_modules", name)), { recursive: true });
    symlinkSync(resolve("node_modules", name), join(directory, "node_modules", name));
  }
  return directory;
}

function expectFirstTurn({ input, turns, models }, expectedSegmentation) {
  expect(models.segmentation).toBe(expectedSegmentation);
  expect(input).toMatchObject({ durationSeconds: 6, sampleRateHz: RATE_HZ });
  expect(Math.abs(turns[0].startSeconds - startSeconds)).toBeLessThan(0.5);
  expect(Math.abs(turns.at(-1).endSeconds - endSeconds)).toBeLessThan(0.5);
}

test("a Vite app analyses a file, with built-in and with pretrained models", async () => {
  const root = createProject({
    "index.html": '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
    "public/talk.wav": AUDIO,
    "public/segmentation.onnx": SEGMENTATION_MODEL,
    "public/speaker.onnx": createSpeakerModel(),
    "main.js": `
      import { createAnalyzer } from "voxscene";
      const fetchBlob = async (path) => (await fetch(path)).blob();
      const results = [];
      for (const models of [undefined, { segmentation: await fetchBlob("segmentation.onnx"), speaker: await fetchBlob("speaker.onnx"), speakerConfig: { preset: "campplus" } }]) {
        results.push(await (await createAnalyzer({ models })).analyze(await fetchBlob("talk.wav")));
      }
      document.body.innerHTML = "<output></output>";
      document.querySelector("output").value = JSON.stringify(results);`,
  });
  await vite.build({ root, logLevel: "error" });
  const [host, browser] = await Promise.all([
    vite.preview({ root, logLevel: "error", preview: { host: "127.0.0.1", port: 0 } }),
    launchChromium(),
  ]);
  onTestFinished(() => browser.close().then(() => host.close()), 120_000);
  const { page, errors } = await openPage(browser, host.resolvedUrls.local[0]);
  const [builtInResult, pretrainedResult] = JSON.parse(await page.locator("output").textContent());
  expectFirstTurn(builtInResult, "builtin");
  expectFirstTurn(pretrainedResult, computeHash(SEGMENTATION_MODEL));
  expect(errors).toEqual([]);
});

test("a Node.js server bundled by esbuild, as ESM or CommonJS, analyses an upload", async () => {
  const root = createProject({
    "models/segmentation.onnx": SEGMENTATION_MODEL,
    "models/speaker.onnx": createSpeakerModel(),
    "models/speaker.json": '{ "preset": "campplus" }',
    "server.js": `
      import { createServer } from "node:http";
      import { createAnalyzer } from "voxscene";
      const analyzers = { "/": createAnalyzer(), "/pretrained": createAnalyzer({ models: "models" }) };
      const server = createServer(async (request, response) => {
        response.end(JSON.stringify(await (await analyzers[request.url]).analyze(request)));
      });
      server.listen(0, "127.0.0.1", () => console.log(server.address().port));`,
  });
  const bundles = { "server.mjs": "esm", "server.cjs": "cjs" };
  for (const [name, format] of Object.entries(bundles)) {
    const paths = { entryPoints: [join(root, "server.js")], outfile: join(root, name) };
    const { warnings } = await esbuild.build({ ...paths, bundle: true, platform: "node", format });
    expect(warnings).toEqual([]);
  }
  rmSync(join(root, "node_modules"), { recursive: true });
  for (const name of Object.keys(bundles)) {
    const { child, output, ended } = startNode([name], root);
    onTestFinished(() => void child.kill());
    await Promise.race([once(child.stdout, "data"), ended]);
    expect(output.stderr).toBe("");
    const uploadFile = async (path) =>
      (await fetch(`http://127.0.0.1:${output.stdout.trim()}${path}`, { method: "POST", body: AUDIO })).json();
    expectFirstTurn(await uploadFile("/"), "builtin");
    expectFirstTurn(await uploadFile("/pretrained"), computeHash(SEGMENTATION_MODEL));
  }
});
