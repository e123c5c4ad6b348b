/** Unusual inputs and failures, through the public API. */
import { execFileSync, spawn } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { analyzeFiles, createAnalyzer, enroll, exportResult, Library } from "../../src/node/index.ts";
import { directory, encodeMedia, overwriteRange, TWO_TRACKS, writeFixture } from "../audio/media.ts";
import { readAll, runFfmpeg } from "../audio/support.ts";
import { CLI, createTestDirectory, listFiles, startNode, toWav } from "../support/product.ts";
import { createWhiteNoise, splitBlocks } from "../support/signals.ts";

const analyzer = await createAnalyzer({ threads: 1 });
afterAll(() => analyzer.dispose());

const stereo = toWav(createWhiteNoise(8000, 1, 0.1), createWhiteNoise(8000, 2, 0.1));

function createFifo(name) {
  const path = join(createTestDirectory(), name);
  execFileSync("mkfifo", [path]);
  return path;
}

/** Returns the paths of the separated speech and noise. */
async function separateFile(path, format) {
  const out = createTestDirectory();
  await analyzeFiles(analyzer, [path], { out, separate: true, format });
  return globSync(join(out, `*.${format}`));
}

test("damage is in the result and the report", async () => {
  const result = await analyzer.analyze(overwriteRange(encodeMedia("a.opus", "-t 3"), 0.5, 0.51, 0));
  expect(result.input.damaged).toEqual([{ startSeconds: 0.993, endSeconds: 1.994 }]);
  const report = exportResult(result, "html");
  expect(report).toContain("The file is damaged at 0:01.0 – 0:02.0");
  expect(report).toContain('title="Damage, 0:01.0 to 0:02.0"');
});

test("each track has its own result and summary rows, and a rerun finds the default's", async () => {
  const input = createTestDirectory({
    "two.mkv": encodeMedia("two.mkv", `${TWO_TRACKS} -t 1 -disposition:0 0 -disposition:1 default`),
  });
  const out = createTestDirectory();
  const outcomes = [];
  for (const track of [undefined, 1, undefined])
    await analyzeFiles(analyzer, [input], { out, track, onFile: (outcome) => outcomes.push(outcome) });
  expect(outcomes.map(({ results, skipped }) => [results[0].input.track, skipped])).toEqual([
    [2, false],
    [1, false],
    [2, true],
  ]);
  expect(readFileSync(join(out, "summary.csv"), "utf8")).toMatch(/"two.json",.*,2,,\r\n.*"two.mkv.json",.*,1,,\r\n/s);
});

test("enroll reads the requested track", async () => {
  const audio = encodeMedia("two.ogg", "-t 3 -i IN -t 2 -i IN -map 0 -map 1");
  const enrolments = [1, 2].map((track) => ({ kind: "noise", name: `room ${track}`, recordings: [{ audio, track }] }));
  const { sources } = await enroll(Library.empty(), enrolments, { asIs: true, threads: 1 });
  expect(sources.map(({ seconds }) => seconds)).toEqual([expect.closeTo(3, 1), expect.closeTo(2, 1)]);
});

test.each([
  ["quad.wav", "-af pan=quad(side)|FL=c0", 0x603],
  ["surround.m4a", "-af pan=5.1|FC=c0", 0x3f],
  ["surround.flac", "-af pan=5.1(side)|FC=c0", 0x60f],
])("the separated files of %s keep its channel mask, and flac accepts the WAV", async (name, flags, channelMask) => {
  encodeMedia(name, `-t 0.5 ${flags}`);
  const [wav] = await separateFile(join(directory, name), "wav");
  expect(readFileSync(wav).readUInt32LE(40)).toBe(channelMask);
  execFileSync("flac", ["--totally-silent", "--warnings-as-errors", wav]);
  const [flac] = await separateFile(join(directory, name), "flac");
  expect((await readAll(flac)).metadata.channelMask ?? 0x60f).toBe(channelMask);
});

test.each(["wav", "flac"])("separated %s keeps the time reference of Broadcast WAV", async (format) => {
  encodeMedia("broadcast.wav", "-t 0.5 -write_bext 1 -metadata time_reference=5000000000");
  const [path] = await separateFile(join(directory, "broadcast.wav"), format);
  expect(String(runFfmpeg("-i", path, "-f", "ffmetadata", "-"))).toMatch(/^time_reference=5000000000$/im);
});

test("undecodable input leaves the output streams writable", async () => {
  const chunks = [];
  const speech = new WritableStream({ write: (chunk) => void chunks.push(chunk) });
  const analysis = analyzer.analyze(Buffer.from("<html>404</html>"), { separate: { speech } });
  await expect(analysis).rejects.toMatchObject({ code: "UNDECODABLE_AUDIO" });
  await speech.getWriter().write("400");
  expect(chunks).toEqual(["400"]);
});

test.runIf(process.platform === "linux")("an abort leaves no ffmpeg process, not even a zombie", async () => {
  const listChildren = () =>
    globSync("/proc/[0-9]*/stat").filter((path) => {
      try {
        return new RegExp(`\\(ffmpeg\\) . ${process.pid} `).test(readFileSync(path, "utf8"));
      } catch {
        return false;
      }
    });
  encodeMedia("long.caf", "-stream_loop 50 -i IN");
  const controller = new AbortController();
  const analysis = analyzer.analyze(join(directory, "long.caf"), { signal: controller.signal });
  await vi.waitFor(() => expect(listChildren()).toHaveLength(1), 60_000);
  controller.abort();
  await expect(analysis).rejects.toMatchObject({ code: "ABORTED" });
  await vi.waitFor(() => expect(listChildren()).toEqual([]), 20_000);
});

test("listen posts only the viewed part of a large buffer", async () => {
  const postMessage = vi.spyOn(MessagePort.prototype, "postMessage");
  onTestFinished(() => postMessage.mockRestore());
  const chunks = splitBlocks(createWhiteNoise(16_000, 1, 0.1), 1600);
  await Array.fromAsync(analyzer.listen(ReadableStream.from(chunks), { rate: 16_000 }));
  const posted = postMessage.mock.calls
    .map(([message]) => message?.value)
    .filter((value) => value instanceof Float32Array);
  expect(posted).toEqual(chunks);
  expect(posted.map(({ buffer }) => buffer.byteLength)).toEqual(Array(10).fill(6400));
});

test("a FIFO is read once for every channel and report", async () => {
  const [path, out] = [createFifo("call.wav"), createTestDirectory()];
  const writer = spawn("cp", [writeFixture("stereo.wav", stereo), path]);
  onTestFinished(() => void writer.kill());
  const summary = await analyzeFiles(analyzer, [path], { out, channel: "each", export: ["html"], reportAudio: true });
  expect(summary).toMatchObject({ analyzedCount: 1, failedCount: 0 });
  expect(listFiles(out)).toEqual(
    [1, 2].flatMap((channel) => [`call.channel-${channel}.html`, `call.channel-${channel}.json`]),
  );
  expect(readFileSync(join(out, "call.channel-2.html"), "utf8")).toContain(stereo.toBase64());
});

test("an error in a FIFO's audio names the FIFO", async () => {
  const path = createFifo("page.wav");
  const writer = spawn("cp", [writeFixture("page", "<html>"), path]);
  onTestFinished(() => void writer.kill());
  const errors = [];
  await analyzeFiles(analyzer, [path], { onFile: ({ error }) => errors.push(error.message) });
  expect(errors).toEqual([expect.stringContaining(`${path} is an HTML`)]);
});

test.each(["/dev/stdin", "a FIFO without a writer"])("one signal ends a stalled read of %s", async (input) => {
  const temporaryDirectory = createTestDirectory();
  const path = input === "/dev/stdin" ? input : createFifo("stalled.wav");
  vi.stubEnv("TMPDIR", temporaryDirectory);
  const { child, ended } = startNode([CLI, "analyze", path]);
  vi.unstubAllEnvs();
  onTestFinished(() => void child.kill("SIGKILL"));
  await vi.waitFor(() => expect(listFiles(temporaryDirectory)).toHaveLength(1), 60_000);
  child.kill("SIGINT");
  expect((await ended).status).toBe(130);
  expect(listFiles(temporaryDirectory)).toEqual([]);
});
