import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { CATALOG } from "../../src/node/models/catalog.ts";
import { createTestDirectory } from "../support/product.ts";
import { CLI, startServer } from "./browser.ts";

const server = await startServer();
afterAll(() => server.stop());

/** Sends `path` verbatim; `fetch` would normalise it. */
async function getStatus(path, method = "GET") {
  const [response] = await once(request(server.url, { path, method }).end(), "response");
  return response.resume().statusCode;
}

test("serve returns the page, on loopback", async () => {
  expect(new URL(server.url).hostname).toBe("127.0.0.1");
  expect(await (await fetch(server.url)).text()).toContain("<title>voxscene</title>");
  expect(await getStatus("/demo/scene.flac")).toBe(200);
});

test.each(["/../cli.js", "/%2e%2e/cli.js", "/..%2f..%2fpackage.json", "/..\\cli.js", "/demo/", "/%", "/constructor"])(
  "serve returns 404 for %s",
  async (path) => expect(await getStatus(path)).toBe(404),
);

test("without installed models, the manifest offers those of the hub", async () => {
  const { isInstalled, files } = await (await fetch(`${server.url}models.json`)).json();
  expect([isInstalled, files.map(({ sha256 }) => sha256)]).toEqual([false, CATALOG.map(({ sha256 }) => sha256)]);
});

test("models are served only under a loopback host name", async () => {
  const { url, stop } = await startServer("--models", createTestDirectory({ "speaker.onnx": "model" }));
  onTestFinished(() => void stop());
  const options = { path: "/models/speaker.onnx", headers: { host: "other.invalid" } };
  const [response] = await once(request(url, options).end(), "response");
  expect(response.resume().statusCode).toBe(404);
  expect(await (await fetch(`${url}models/speaker.onnx`)).text()).toBe("model");
});

test("serve rejects POST", async () => {
  expect(await getStatus("/", "POST")).toBe(405);
});

test("a port in use is reported, with the remedy", () => {
  const { port } = new URL(server.url);
  const run = spawnSync(process.execPath, [CLI, "serve", "--port", port, "--no-open"], { encoding: "utf8" });
  expect(run.status).not.toBe(0);
  expect(run.stderr).toMatch(new RegExp(`^[^\\n]*Port ${port} is in use.*--port.*\\n$`));
});
