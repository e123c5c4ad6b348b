/** `--runtime native`, with `onnxruntime-node` installed once into the temporary directory. Linux only. */
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, test, vi } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { createSpeakerModel, fetchSegmentationModel } from "../support/onnx-models.ts";
import { CLI, createTestDirectory, readAudioSamples, runCli, SCENE, toWav } from "../support/product.ts";

const PACKAGE = "onnxruntime-node@1.31.1";
const prefix = join(tmpdir(), `voxscene-test-${PACKAGE}`);
if (!existsSync(join(prefix, "package-lock.json")))
  execFileSync("npm", ["install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", PACKAGE]);
const { ORT_DISABLE_TELEMETRY: _, ...inheritedEnvironment } = process.env;
const env = { ...inheritedEnvironment, NODE_PATH: join(prefix, "node_modules") };

const opening = await readAudioSamples(SCENE, 0, 6);
const files = {
  "models/segmentation.onnx": await fetchSegmentationModel(),
  "models/speaker.onnx": createSpeakerModel({ dimension: 192 }),
  "models/speaker.json": '{ "preset": "campplus" }',
  "short.wav": toWav(opening),
  "long.wav": toWav(concatenate(Array(100).fill(opening))),
};
const FLAGS = ["--models", "models", "--runtime", "native"];

/** Resolves to the id of the first child of `pid`, once that has loaded the add-on. */
function waitForRuntime(pid) {
  const findRuntime = () => {
    const childId = Number.parseInt(execFileSync("pgrep", ["-P", pid], { encoding: "utf8" }), 10);
    expect(readFileSync(`/proc/${childId}/maps`, "utf8")).toContain("onnxruntime_binding");
    return childId;
  };
  return vi.waitFor(findRuntime, { timeout: 120_000, interval: 100 });
}

test("without the package, the error says how to install it", async () => {
  const { status, stderr } = await runCli(createTestDirectory(), "listen --runtime native");
  expect(stderr).toContain('Run "npm install --ignore-scripts onnxruntime-node"');
  expect(status).not.toBe(0);
});

test("it finds the turns that WebAssembly finds, with telemetry off and no network socket", async () => {
  const cwd = createTestDirectory(files);
  const tracing = "--follow-forks --seccomp-bpf --no-abbrev --trace=socket,connect,execve --output=trace".split(" ");
  const command = [process.execPath, CLI, "listen", ...FLAGS];
  const native = spawnSync("strace", [...tracing, ...command], {
    cwd,
    env,
    input: files["short.wav"],
    encoding: "utf8",
  });
  const wasm = await runCli(cwd, "listen --models models", files["short.wav"]);
  expect(wasm.stdout).toContain('"type":"turn"');
  expect(native).toMatchObject(wasm);
  const trace = readFileSync(join(cwd, "trace"), "utf8");
  expect(trace).toContain("ORT_DISABLE_TELEMETRY=1");
  expect(trace.match(/AF_INET|connect\(/g)).toBeNull();
});

test("Ctrl-C ends listen with its last turn, and leaves no process", async () => {
  const options = { cwd: createTestDirectory(files), env, detached: true };
  const child = spawn(process.execPath, [CLI, "listen", ...FLAGS], options);
  const output = Promise.all([child.stdout, child.stderr].map(async (stream) => (await stream.toArray()).join("")));
  child.stdin.write(files["long.wav"].subarray(0, 120_000));
  const runtimeId = await waitForRuntime(child.pid);
  // A terminal signals the whole process group.
  process.kill(-child.pid, "SIGINT");
  expect(await once(child, "exit")).toEqual([130, null]);
  expect(await output).toEqual([expect.stringContaining('"type":"turn"'), ""]);
  await vi.waitFor(() => expect(existsSync(`/proc/${runtimeId}/fd/0`)).toBe(false), 10_000);
});

test("an abort during inference stops the runtime, and the analyzer starts another", async () => {
  const script = `
    import { createAnalyzer } from ${JSON.stringify(resolve("dist/node.js"))};
    const analyzer = await createAnalyzer({ models: "models", runtime: "native", threads: 1 });
    const controller = new AbortController();
    const onProgress = (progress) => progress > 0.1 && process.stdout.write(" ");
    process.stdin.once("data", () => controller.abort()).unref();
    await analyzer.analyze("long.wav", { signal: controller.signal, onProgress }).catch(({ code }) => console.error(code));
    console.error((await analyzer.analyze("short.wav")).turns.length > 0);`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script], {
    cwd: createTestDirectory(files),
    env,
  });
  const [stderr, exit] = [child.stderr.toArray(), once(child, "exit")];
  await once(child.stdout, "data");
  const runtimeId = await waitForRuntime(child.pid);
  child.stdin.end("abort");
  await vi.waitFor(() => expect(existsSync(`/proc/${runtimeId}`)).toBe(false), 10_000);
  expect([await exit, (await stderr).join("")]).toEqual([[0, null], "ABORTED\ntrue\n"]);
});
