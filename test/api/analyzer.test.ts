import { createHash } from "node:crypto";
import { createReadStream, openAsBlob, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { createAnalyzer, enroll, enrolmentsInFolder, Library, solveAsna } from "../../src/node/index.ts";
import {
  createTestDirectory,
  DEMO,
  RATE_HZ,
  readAudioSamples,
  SCENE,
  TRUTH,
  toPcm,
  toWav,
} from "../support/product.ts";
import { createWhiteNoise, splitBlocks } from "../support/signals.ts";

const library = await enroll(Library.empty(), await enrolmentsInFolder(DEMO));
const analyzer = await createAnalyzer({ library, threads: 2 });
afterAll(() => analyzer.dispose());

const opening = await readAudioSamples(SCENE, 0, 6);
const file = toWav(opening);
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const getSpans = ({ turns, backgrounds }) => ({ turns, backgrounds });

function createSink() {
  const chunks = [];
  const state = { ends: [], bytes: () => Buffer.concat(chunks) };
  state.stream = new WritableStream({
    write: (chunk) => void chunks.push(chunk),
    close: () => void state.ends.push("closed"),
    abort: () => void state.ends.push("aborted"),
  });
  return state;
}

test("a result identifies the speaker and the noise class, and records its provenance", async () => {
  const progressValues = [];
  const result = await analyzer.analyze(file, { onProgress: (progress) => progressValues.push(progress) });
  expect(result).toMatchObject({
    formatVersion: 1,
    engine: "default",
    input: { name: null, sha256: sha256(file), durationSeconds: 6, sampleRateHz: RATE_HZ, truncated: false },
    library: { sha256: sha256(library.toBytes()), speakerCount: 3, noiseCount: 3 },
    turns: [{ name: "ada" }],
    backgrounds: [{ startSeconds: 0, endSeconds: 6, name: "street" }],
  });
  expect(result.options).toEqual({ closedSet: false, confidence: 0.7, placeConfidence: 0.5, strength: 1 });
  expect(progressValues.at(-1)).toBe(1);
});

test("speakers and noise classes have separate thresholds, also in live analysis", async () => {
  const strictSpeakerResult = await analyzer.analyze(file, { confidence: 1 });
  expect(strictSpeakerResult).toMatchObject({ turns: [{ name: null }], backgrounds: [{ name: "street" }] });
  const strictNoiseResult = await analyzer.analyze(file, { placeConfidence: 1 });
  expect(strictNoiseResult).toMatchObject({ turns: [{ name: "ada" }], backgrounds: [{ name: null }] });
  const names = {};
  for await (const { type, name } of analyzer.listen(new Blob([file]).stream(), { placeConfidence: 1 }))
    names[type] = name;
  expect(names).toEqual({ turn: "ada", background: null });
});

test("every input type gives the same result, also with concurrent calls", async () => {
  const path = join(createTestDirectory({ "Zoë (1).wav": file }), "Zoë (1).wav");
  const forms = [path, file, file.buffer, await openAsBlob(path), createReadStream(path), new Blob([file]).stream()];
  const results = await Promise.all([...forms, new File([file], "named.wav")].map((audio) => analyzer.analyze(audio)));
  expect(results.map(({ input }) => input.name)).toEqual(["Zoë (1).wav", null, null, null, null, null, "named.wav"]);
  for (const result of results)
    expect(result).toEqual({ ...results[0], input: { ...results[0].input, name: result.input.name } });
});

test("the separated files sum to the input", async () => {
  const [speech, noise] = [createSink(), createSink()];
  await analyzer.analyze(file, { separate: { speech: speech.stream, noise: noise.stream } });
  const samples = (bytes) => new Int16Array(Uint8Array.from(bytes.subarray(44)).buffer);
  const noiseSamples = samples(noise.bytes());
  expect(samples(speech.bytes()).map((sample, index) => sample + noiseSamples[index])).toEqual(samples(file));
  expect([...speech.ends, ...noise.ends]).toEqual(["closed", "closed"]);
});

test("a selected channel gives the same spans as its mono recording", async () => {
  const call = toPcm(createWhiteNoise(opening.length), opening);
  expect(getSpans(await analyzer.analyze(call, { channel: 2 }))).toEqual(
    getSpans(await analyzer.analyze(toPcm(opening))),
  );
});

test.each([
  ["one sample", Float32Array.of(0.5)],
  ["less than a frame", opening.slice(2 * RATE_HZ, 2 * RATE_HZ + 100)],
  ["less than a second", opening.slice(2 * RATE_HZ, 2.6 * RATE_HZ)],
  ["all zeros", new Float32Array(2 * RATE_HZ)],
  ["a truncated word", opening.slice(0, 2.5 * RATE_HZ + 1)],
  ["NaN", opening.slice(0, 3 * RATE_HZ).fill(Number.NaN, RATE_HZ, RATE_HZ + 9)],
])("%s: backgrounds cover the recording, and no span exceeds its end", async (_, samples) => {
  const result = await analyzer.analyze(toPcm(samples), { separate: { speech: createSink().stream } });
  const { backgrounds, turns } = result;
  expect([0, ...backgrounds.map(({ endSeconds }) => endSeconds)]).toEqual([
    ...backgrounds.map(({ startSeconds }) => startSeconds),
    samples.length / RATE_HZ,
  ]);
  for (const turn of turns) expect(turn.endSeconds).toBeLessThanOrEqual(samples.length / RATE_HZ);
  expect(JSON.parse(JSON.stringify(result))).toEqual(result);
});

test.each([
  ["missing.wav", {}, "FILE_NOT_FOUND", "missing.wav does not exist"],
  [DEMO, {}, "CANNOT_READ", "is a directory"],
  [new File([], "empty.wav"), {}, "NO_AUDIO", "empty.wav is empty"],
  [{ channels: [[1]], sampleRateHz: RATE_HZ }, {}, "INVALID_INPUT", "Float32Array"],
  [null, {}, "INVALID_INPUT", "unsupported type"],
  [file, { confidence: 3 }, "INVALID_OPTION", "confidence is 3; it must be a number from 0.5 to 1"],
  [file, { strenght: 1 }, "INVALID_OPTION", "strenght is not a valid option"],
  [file, { adapt: true }, "INVALID_OPTION", "adapt is an option of the paper engine"],
  [file, { channel: 2 }, "INVALID_OPTION", "channel is 2"],
  [file, { separate: true }, "INVALID_OPTION", "WritableStream"],
])("invalid input %# is rejected with a code and a specific message", async (audio, options, code, expectedText) => {
  await expect(analyzer.analyze(audio, options)).rejects.toMatchObject({
    code,
    message: expect.stringContaining(expectedText),
  });
});

test("an abort rejects, aborts the streams, and leaves the analyzer usable", async () => {
  const controller = new AbortController();
  const speech = createSink();
  const options = {
    signal: controller.signal,
    onProgress: () => controller.abort(),
    separate: { speech: speech.stream },
  };
  await expect(analyzer.analyze(SCENE, options)).rejects.toMatchObject({ code: "ABORTED" });
  const silent = analyzer.analyze(new ReadableStream(), { signal: AbortSignal.timeout(10) });
  await expect(silent).rejects.toMatchObject({ code: "ABORTED" });
  expect(speech.ends).toEqual(["aborted"]);
  expect((await analyzer.analyze(file)).turns).toHaveLength(1);
});

test("without a library every span is unknown, and a disposed analyzer rejects calls", async () => {
  const blind = await createAnalyzer();
  expect(await blind.analyze(file)).toMatchObject({ library: null, turns: [{ name: null, label: "voice-1" }] });
  blind.dispose();
  await expect(blind.analyze(file)).rejects.toMatchObject({ code: "DISPOSED" });
  await expect(createAnalyzer({ engine: "paper" })).rejects.toMatchObject({ code: "LIBRARY_NEEDED" });
});

test("the paper engine relearns from the library's audio, and defaults to its stored options", async () => {
  const options = { engine: "paper", learner: "random", atoms: 20 };
  const relearnt = await createAnalyzer({ library, ...options });
  const trained = await createAnalyzer({ library: await enroll(library, [], options), engine: "paper" });
  onTestFinished(() => relearnt.dispose() ?? trained.dispose());
  const [first, second] = await Promise.all([relearnt, trained].map((one) => one.analyze(file, { backgrounds: 1 })));
  expect(second.options).toMatchObject({ learner: "random", atoms: 20 });
  expect(getSpans(second)).toEqual(getSpans(first));
});

test("live events have at most 3 s of latency, and are equal for float and WAV input", async () => {
  const samples = await readAudioSamples(SCENE, 0, 15);
  let fedSeconds = 0;
  async function* streamMicrophone() {
    for (const block of splitBlocks(samples, RATE_HZ / 10)) {
      fedSeconds += 0.1;
      yield block.slice();
    }
  }
  const turns = [];
  for await (const event of analyzer.listen(streamMicrophone(), { rate: RATE_HZ })) {
    if (event.type !== "turn") continue;
    expect(fedSeconds - event.endSeconds).toBeLessThanOrEqual(3);
    turns.push(event.name);
  }
  expect(turns.slice(0, 2)).toEqual(TRUTH.turns.slice(0, 2).map(({ name }) => name));
  const fromWav = [];
  for await (const event of analyzer.listen(new Blob([toWav(samples)]).stream()))
    if (event.type === "turn") fromWav.push(event.name);
  expect(fromWav).toEqual(turns);
});

test("listen rejects on an abort during a pending read, and on an unsupported format", async () => {
  const silent = analyzer.listen(new ReadableStream(), { signal: AbortSignal.timeout(200) });
  await expect(silent.next()).rejects.toMatchObject({ code: "ABORTED" });
  const unknown = analyzer.listen(new Blob([readFileSync(SCENE)]).stream());
  await expect(unknown.next()).rejects.toMatchObject({ code: "UNDECODABLE_AUDIO" });
});

test("solveAsna recovers the weights of a mixture", async () => {
  const [solution] = await solveAsna({
    atoms: [
      [1, 0, 1],
      [0, 1, 1],
    ],
    observations: [[2, 3, 5]],
  });
  const weights = [0, 1].map((atom) => solution.weights[solution.atoms.indexOf(atom)]);
  expect(weights).toEqual([expect.closeTo(2, 2), expect.closeTo(3, 2)]);
});
