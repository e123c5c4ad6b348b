/** One analyzer as a server uses it: scheduling, limits, libraries, raw input, outputs and shutdown. */
import { execFileSync } from "node:child_process";
import { createWriteStream, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { createAnalyzer, enroll, Library, probeAudio } from "../../src/node/index.ts";
import { createTestDirectory, DEMO, listFiles, RATE_HZ, readAudioSamples, SCENE, toWav } from "../support/product.ts";

const analyzer = await createAnalyzer({ threads: 1 });
afterAll(() => analyzer.dispose());

const opening = await readAudioSamples(SCENE, 0, 6);
const short = toWav(opening);
const long = toWav(concatenate(Array(7).fill(opening)));
const getSpans = ({ turns, backgrounds }) => ({ turns, backgrounds });

function transcode(bytes, ...outputArguments) {
  const args = ["-loglevel", "error", "-i", "pipe:0", ...outputArguments, "pipe:1"];
  return execFileSync("ffmpeg", args, { input: bytes, maxBuffer: 2 ** 26 });
}

/** Starts a long call that cannot complete until `release` is called. */
function startBlockedCall(signal) {
  const [firstWrite, release] = [Promise.withResolvers(), Promise.withResolvers()];
  function write() {
    firstWrite.resolve();
    return release.promise;
  }
  const result = analyzer.analyze(long, { signal, separate: { speech: new WritableStream({ write }) } });
  return { result, started: firstWrite.promise, release: release.resolve };
}

test("a short call overtakes a long one on one thread, and neither result changes", async () => {
  const [expectedShort, expectedLong] = [await analyzer.analyze(short), await analyzer.analyze(long)];
  const call = startBlockedCall();
  await call.started;
  expect(await analyzer.analyze(short)).toEqual(expectedShort);
  call.release();
  expect(await call.result).toEqual(expectedLong);
});

test("an abort of a preempted call spares the call that preempted it", async () => {
  const controller = new AbortController();
  const call = startBlockedCall(controller.signal);
  await call.started;
  const speech = new WritableStream({ write: () => controller.abort() });
  const [aborted, completed] = await Promise.allSettled([
    call.result,
    analyzer.analyze(short, { separate: { speech } }),
  ]);
  expect([aborted.reason?.code, completed.status]).toEqual(["ABORTED", "fulfilled"]);
});

test("concurrent calls with different libraries see only their own", async () => {
  const recordings = [join(DEMO, "speakers/ada/ada.flac")];
  const ada = await enroll(Library.empty(), [{ kind: "speaker", name: "ada", recordings }], { threads: 1 });
  const libraries = [..."abcde"].map((name) => ada.rename("speaker", "ada", name));
  const calls = [...libraries, undefined, libraries[0]].map((library) => analyzer.analyze(short, { library }));
  const results = await Promise.all(calls);
  const candidateNames = results.map(({ turns }) => turns[0].candidates.map(({ name }) => name).join());
  expect(candidateNames).toEqual([..."abcde", "", "a"]);
  expect(new Set(results.map(({ library }) => library?.sha256)).size).toBe(6);
  await expect(analyzer.analyze(short, { library: "library.npz" })).rejects.toThrow("library is not a Library");
});

test("maxDurationSeconds rejects before any analysis, also without a duration in the header", async () => {
  await using limited = await createAnalyzer({ threads: 1, maxDurationSeconds: 5.9 });
  const onProgress = () => expect.unreachable();
  for (const audio of [short, transcode(short, "-f", "webm")])
    await expect(limited.analyze(audio, { onProgress })).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  await expect(limited.overview(short)).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  expect(await limited.analyze(short, { maxDurationSeconds: 6 })).toEqual(await analyzer.analyze(short));
  await expect(limited.analyze(short, { maxDurationSeconds: 0 })).rejects.toMatchObject({ code: "INVALID_OPTION" });
});

test("probeAudio counts a short recording, and estimates a long one", async () => {
  const format = { sampleRateHz: RATE_HZ, channelCount: 1 };
  expect(await probeAudio(short)).toEqual({ ...format, durationSeconds: 6, isDurationEstimated: false });
  for (const container of ["wav", "flac", "mp3", "webm"]) {
    const probe = await probeAudio(transcode(long, "-compression_level", "0", "-f", container));
    expect(Math.abs(probe.durationSeconds / 42 - 1), container).toBeLessThan(probe.isDurationEstimated ? 0.1 : 0.001);
  }
  await expect(probeAudio(new Uint8Array(0))).rejects.toMatchObject({ code: "NO_AUDIO" });
});

test("16-bit and µ-law samples give the spans of the same samples in a WAV file", async () => {
  const left = new Int16Array(short.slice(44).buffer);
  const right = left.toReversed();
  const stereoFile = toWav(...[left, right].map((samples) => Float32Array.from(samples, (value) => value / 32_768)));
  const muLawFile = transcode(short, "-ar", "8000", "-c:a", "pcm_mulaw", "-f", "wav");
  const pairs = [
    [{ channels: [left, right], sampleRateHz: RATE_HZ }, stereoFile],
    [{ samples: new Int16Array(stereoFile.slice(44).buffer), channelCount: 2, sampleRateHz: RATE_HZ }, stereoFile],
    [{ samples: transcode(muLawFile, "-c", "copy", "-f", "mulaw"), encoding: "mulaw", sampleRateHz: 8_000 }, muLawFile],
  ];
  for (const [samples, file] of pairs)
    expect(getSpans(await analyzer.analyze(samples))).toEqual(getSpans(await analyzer.analyze(file)));
});

test.each([
  [{ samples: new Uint8Array(8) }, "encoding is missing"],
  [{ samples: new Uint8Array(7), encoding: "s16le" }, "must have a multiple of 2"],
  [{ samples: new Int16Array(8), encoding: "mulaw" }, 'implies "s16le"'],
  [{ samples: [1, 2], encoding: "mulaw" }, "samples has an unsupported type"],
  [{ samples: new Int16Array(8), channelCount: 0 }, "has 0 channels"],
  [{ samples: new Int16Array(0) }, "contains no samples"],
])("invalid raw audio %# is rejected with its cause", async (audio, expectedText) => {
  await expect(analyzer.analyze({ sampleRateHz: 8_000, ...audio })).rejects.toThrow(expectedText);
});

test("a path and a Writable receive the same file", async () => {
  const directory = createTestDirectory({ "path.wav": "old" });
  const getPath = (name) => join(directory, `${name}.wav`);
  await analyzer.analyze(short, { separate: { speech: getPath("path") } });
  await analyzer.analyze(short, { separate: { speech: createWriteStream(getPath("stream")), stems: getPath } });
  expect(listFiles(directory)).toEqual(["path.wav", "stream.wav", "voice-1.wav"]);
  expect(readFileSync(getPath("path"))).toHaveLength(short.length);
  expect(readFileSync(getPath("path")).equals(readFileSync(getPath("stream")))).toBe(true);
});

test("a failed call leaves no file and replaces none, and an output cannot be the input", async () => {
  const directory = createTestDirectory({ "input.wav": short, "old.wav": "old" });
  const [input, old, link, fresh] = ["input", "old", "link", "new"].map((name) => join(directory, `${name}.wav`));
  symlinkSync(input, link);
  for (const [audio, separate, code] of [
    [new Uint8Array(0), { speech: old, noise: fresh }, "NO_AUDIO"],
    [input, { speech: old, noise: link }, "INVALID_OPTION"],
    [input, { speech: fresh, noise: fresh }, "INVALID_OPTION"],
    [input, { speech: directory }, "CANNOT_WRITE"],
    [input, { speech: join(fresh, "speech.wav") }, "CANNOT_WRITE"],
  ])
    await expect(analyzer.analyze(audio, { separate })).rejects.toMatchObject({ code });
  expect(listFiles(directory)).toEqual(["input.wav", "link.wav", "old.wav"]);
  expect(readFileSync(old, "utf8")).toBe("old");
});

test("await using completes the pending calls, and rejects new ones", async () => {
  const draining = await createAnalyzer({ threads: 1 });
  const states = [];
  {
    await using scoped = draining;
    for (const audio of [short, new Blob([short]).stream()]) void scoped.analyze(audio).then(() => states.push("done"));
  }
  expect(states).toEqual(["done", "done"]);
  await expect(draining.analyze(short)).rejects.toMatchObject({ code: "DISPOSED" });
});
