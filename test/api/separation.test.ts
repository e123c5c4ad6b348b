import { afterAll, expect, test } from "vitest";
import { openAudio } from "../../src/audio/open.ts";
import { concatenate } from "../../src/compute/concatenate.ts";
import { createAnalyzer } from "../../src/node/index.ts";
import { computeSignalToErrorDb, joinBlocks } from "../audio/support.ts";
import { DEMO, RATE_HZ, readAudioSamples, SCENE, toPcm, toWav } from "../support/product.ts";
import { computeMaxDifference } from "../support/signals.ts";

const analyzer = await createAnalyzer({ threads: 1 });
afterAll(() => analyzer.dispose());

const SECONDS = 10;
const scene = await readAudioSamples(SCENE, 0, SECONDS);
const street = await readAudioSamples(`${DEMO}/noises/street/street.flac`, 0, SECONDS);

/** Returns a speaker's clean speech from `startSeconds` to `endSeconds`, and silence elsewhere. */
async function createTurn(name, startSeconds, endSeconds) {
  const samples = new Float32Array(SECONDS * RATE_HZ);
  const speech = await readAudioSamples(`${DEMO}/speakers/${name}/${name}.flac`, 0, endSeconds - startSeconds);
  samples.set(speech, startSeconds * RATE_HZ);
  return samples;
}

const [ada, ben] = [await createTurn("ada", 1, 4), await createTurn("ben", 6, 9)];
const mixSignals = (first, second, gain = 1) => first.map((value, index) => value + gain * second[index]);
const slice = (samples, startSeconds, endSeconds) => samples.subarray(startSeconds * RATE_HZ, endSeconds * RATE_HZ);
const computeLevelDb = (samples) => 10 * Math.log10(samples.reduce((sum, value) => sum + value * value, 1e-20));
const delaySignal = (samples, seconds) => samples.map((_, index) => samples[index - seconds * RATE_HZ] ?? 0);
const streetGain = 10 ** ((computeLevelDb(ada) - computeLevelDb(slice(street, 0, 3)) - 10) / 20);
const call = [mixSignals(ada, street, streetGain), mixSignals(ben, street.toReversed(), streetGain)];

/** Calls `action` with destinations for all outputs, and returns its result and their decoded channels. */
async function collectOutputs(action) {
  const chunksByName = new Map();
  function createStream(name) {
    chunksByName.set(name, []);
    return new WritableStream({ write: (chunk) => void chunksByName.get(name).push(chunk) });
  }
  const [speech, noise, samples] = ["speech", "noise", "samples"].map(createStream);
  const outputs = { result: await action({ speech, noise, samples, stems: createStream }) };
  for (const [name, chunks] of chunksByName) {
    if (name === "samples") outputs.samples = concatenate(chunks);
    else outputs[name] = joinBlocks(await Array.fromAsync((await openAudio(new Blob(chunks))).readBlocks()));
  }
  return outputs;
}

function analyzeWithOutputs(audio, options, format) {
  return collectOutputs((outputs) => analyzer.analyze(audio, { ...options, separate: { ...outputs, ...format } }));
}

test("each party's noise is removed while the other speaks, and a clean channel stays clean beside noisy ones", async () => {
  const { speech } = await analyzeWithOutputs(toPcm(...call));
  expect(computeLevelDb(slice(speech[1], 1, 4))).toBeLessThan(computeLevelDb(slice(call[1], 1, 4)) - 20);
  const noise = street.map((value) => value * streetGain);
  const multichannel = await analyzeWithOutputs(toPcm(noise, noise, ada, new Float32Array(ada.length)));
  expect(computeSignalToErrorDb(ada, multichannel.speech[2], 0)).toBeGreaterThan(25);
});

test("the channels of ordinary stereo share the mask of their downmix", async () => {
  const [left, right] = [mixSignals(ada, street, streetGain), mixSignals(ada, street.toReversed(), streetGain)];
  const stereo = await analyzeWithOutputs(toPcm(left, right));
  const mono = await analyzeWithOutputs(toPcm(mixSignals(left, right)));
  expect(computeSignalToErrorDb(mono.speech[0], mixSignals(...stereo.speech), 0)).toBeGreaterThan(40);
});

test("channelNames labels each channel's turns, and its stems are the channels of one speech file", async () => {
  const wav = toWav(...call);
  const { result, speech, noise, Agent, customer } = await analyzeWithOutputs(wav, {
    channelNames: ["Agent", "customer"],
  });
  expect(result.speakers.map(({ label }) => label)).toEqual(["Agent", "customer"]);
  for (const { label, startSeconds } of result.turns) expect(label).toBe(startSeconds < 5 ? "Agent" : "customer");
  const input = joinBlocks(await Array.fromAsync((await openAudio(wav)).readBlocks()));
  for (const [index, samples] of input.entries())
    expect(computeMaxDifference(mixSignals(speech[index], noise[index]), samples)).toBe(0);
  expect([computeMaxDifference(Agent[0], speech[0]), computeMaxDifference(customer[1], speech[1])]).toEqual([0, 0]);
  expect(Agent[1].some(Boolean) || customer[0].some(Boolean)).toBe(false);
});

test.each([0, 0.04, 0.25])(
  "bleed that is %d s late makes no turn and no speech, unless it is kept",
  async (seconds) => {
    const audio = toPcm(mixSignals(ada, delaySignal(ben, seconds), 0.1), ben);
    const { result, speech } = await analyzeWithOutputs(audio, { channel: 1 });
    expect(result.turns.at(-1).endSeconds).toBeLessThan(5);
    expect(computeLevelDb(slice(speech[0], 6, 9))).toBeLessThan(computeLevelDb(ben) - 50);
    const { turns } = await analyzer.analyze(audio, { channel: 1, keepBleed: true });
    expect(turns.at(-1).endSeconds).toBeGreaterThan(8);
  },
);

test("a quiet party who speaks at the same time as a loud one is not bleed", async () => {
  const quiet = delaySignal(ada, 5).map((value) => value * 0.05);
  const [detected, expected] = await Array.fromAsync([false, true], (keepBleed) =>
    analyzer.analyze(toPcm(quiet, ben), { channel: 1, keepBleed }),
  );
  expect(detected.turns).not.toEqual([]);
  expect(detected.turns).toEqual(expected.turns);
});

test("a range gives the spans and the audio of that excerpt, with the recording's times", async () => {
  const range = { startSeconds: 5, endSeconds: 9 };
  const { result, speech } = await analyzeWithOutputs(toPcm(scene), { range });
  const excerpt = await analyzeWithOutputs(toPcm(slice(scene, 5, 9)));
  expect(result.input).toMatchObject({ range, durationSeconds: SECONDS });
  expect([result.backgrounds[0].startSeconds, result.backgrounds.at(-1).endSeconds]).toEqual([5, 9]);
  expect(result.turns[0].startSeconds).toBeCloseTo(excerpt.result.turns[0].startSeconds + 5, 3);
  expect(computeMaxDifference(speech[0], excerpt.speech[0])).toBe(0);
});

test("separate gives the audio of an analysis with those options, and its stems follow a corrected result", async () => {
  const [audio, range, gains] = [toPcm(scene), { startSeconds: 0.5 }, { strength: 1.5, maxAttenuation: 30 }];
  const expected = await analyzeWithOutputs(audio, { range, ...gains });
  const result = await analyzer.analyze(audio, { range });
  const actual = await collectOutputs((outputs) => analyzer.separate(audio, result, { ...outputs, ...gains }));
  expect(actual.result).toEqual(expected.result);
  expect(computeSignalToErrorDb(expected.speech[0], actual.speech[0], 0)).toBeGreaterThan(40);
  const corrected = { ...result, turns: result.turns.map((turn) => ({ ...turn, label: "Ada" })) };
  const { speech, Ada } = await collectOutputs((outputs) => analyzer.separate(audio, corrected, outputs));
  expect(computeMaxDifference(Ada[0], speech[0])).toBe(0);
  const otherRecording = collectOutputs((outputs) => analyzer.separate(toPcm(slice(ada, 0, 2)), result, outputs));
  await expect(otherRecording).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test.each([
  [{ preset: "asr" }, 6],
  [{ preset: "asr", maxAttenuation: 20 }, 20],
])("%j lowers a pause by %d dB", async (options, expectedDb) => {
  const { speech } = await analyzeWithOutputs(toPcm(slice(call[0], 0, 6)), options);
  expect(computeLevelDb(slice(call[0], 4.5, 6)) - computeLevelDb(slice(speech[0], 4.5, 6))).toBeCloseTo(expectedDb, 0);
});

test("keepMusic leaves the result's music ranges in the speech, and no other noise", async () => {
  const [samples, music] = [slice(call[0], 4, 8), [{ startSeconds: 0, endSeconds: 2 }]];
  const result = { ...(await analyzer.analyze(toPcm(samples))), music };
  const { speech } = await collectOutputs((outputs) =>
    analyzer.separate(toPcm(samples), result, { ...outputs, keepMusic: true }),
  );
  expect(computeMaxDifference(slice(speech[0], 0.25, 1.75), slice(samples, 0.25, 1.75))).toBeLessThan(1e-6);
  expect(computeLevelDb(slice(speech[0], 2.5, 4))).toBeLessThan(computeLevelDb(slice(samples, 2.5, 4)) - 15);
});

test("samples equal the speech file at 16 kHz in mono, and inverted channels do not cancel", async () => {
  const left = slice(scene, 0, 4.001);
  const audio = { channels: [left, left.map((value) => -value)], sampleRateHz: 22_050 };
  const { speech, samples } = await analyzeWithOutputs(audio, { strength: 0 }, { outputRate: 16_000, mono: true });
  expect(speech.map(({ length }) => length)).toEqual([Math.ceil((left.length * 16_000) / 22_050)]);
  expect(computeMaxDifference(samples, speech[0])).toBe(0);
  expect(computeLevelDb(samples)).toBeGreaterThan(computeLevelDb(left) - 3);
});

test.each([
  [{ range: { startSeconds: 11 } }, /range starts at 11 s, and The audio ends at 10.000 s/],
  [{ range: { startSeconds: 2, endSeconds: 1 } }, /a start and a later end/],
  [{ channelNames: ["a", "b"] }, /2 names, and the channel count of The audio is 1/],
  [{ channelNames: ["a", "A"] }, /distinct names/],
  [{ channelNames: ["a"], channel: 1 }, /excludes channel/],
  [{ separate: { stems: "directory" } }, /stems takes a function/],
])("%j is rejected", async (options, message) => {
  await expect(analyzer.analyze(toPcm(scene), options)).rejects.toMatchObject({
    code: "INVALID_OPTION",
    message: expect.stringMatching(message),
  });
});
