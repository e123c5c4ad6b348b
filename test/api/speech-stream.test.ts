import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRawEncoder } from "../../src/audio/encoders/raw.ts";
import { openLiveAudio } from "../../src/audio/live.ts";
import { RAW_ENCODING_NAMES } from "../../src/audio/raw.ts";
import { concatenate } from "../../src/compute/concatenate.ts";
import { createAnalyzer, createSpeechStream, sdrDb } from "../../src/node/index.ts";
import { readAll } from "../audio/support.ts";
import { CLI, createTestDirectory, DEMO, RATE_HZ, readAudioSamples, runCli, toPcm, toWav } from "../support/product.ts";
import { computeMaxDifference, createWhiteNoise, splitBlocks } from "../support/signals.ts";

const speech = await readAudioSamples(join(DEMO, "speakers/ada/ada.flac"), 0, 10);
const noise = await readAudioSamples(join(DEMO, "noises/street/street.flac"), 0, 10);
const computeEnergy = (samples) => samples.reduce((sum, sample) => sum + sample ** 2, 0);
const noiseGain = Math.sqrt(computeEnergy(speech) / computeEnergy(noise) / 10 ** 0.5);
const mixture = speech.map((sample, index) => sample + noiseGain * noise[index]);
const opening = mixture.slice(0, 2 * RATE_HZ).map((sample) => sample / 2);

function enhance(chunks, options) {
  return Array.fromAsync(ReadableStream.from(chunks).pipeThrough(createSpeechStream(options)));
}

test("the live output has an SDR within 1 dB of the file's", async () => {
  await using analyzer = await createAnalyzer({ threads: 1 });
  const path = join(createTestDirectory(), "speech.wav");
  await analyzer.analyze(toPcm(mixture), { separate: { speech: path } });
  const [fileSpeech] = (await readAll(readFileSync(path))).channels;
  const liveSpeech = concatenate(await enhance(splitBlocks(mixture, 320), { rate: RATE_HZ }));
  expect(liveSpeech).toHaveLength(mixture.length);
  expect(sdrDb(speech, liveSpeech)).toBeGreaterThan(sdrDb(speech, mixture) + 3);
  expect(sdrDb(speech, liveSpeech)).toBeGreaterThan(sdrDb(speech, fileSpeech) - 1);
});

test.each([8_000, 16_000, 22_050, 44_100, 48_000])("the delay at %i Hz is at most 250 ms", async (rate) => {
  const { readable, writable } = createSpeechStream({ rate });
  const writer = writable.getWriter();
  let [inputCount, outputCount, maxDelaySamples] = [0, 0, 0];
  const reading = Array.fromAsync(readable, (chunk) => {
    outputCount += chunk.length;
  });
  for (const chunk of splitBlocks(createWhiteNoise(2 * rate), Math.round(rate / 500))) {
    inputCount += chunk.length;
    // An upper bound: the oldest pending sample leaves with this chunk at the earliest.
    maxDelaySamples = Math.max(maxDelaySamples, inputCount - outputCount);
    await writer.write(chunk);
  }
  await Promise.all([writer.close(), reading]);
  expect(outputCount).toBe(inputCount);
  expect(maxDelaySamples).toBeLessThanOrEqual(rate / 4);
});

test("the output is aligned, has the input's type, and is independent of the chunk size", async () => {
  const integers = Int16Array.from(opening, (sample) => 32_767 * sample);
  const [fromIntegers, fromBytes, fromWav, unchanged] = await Promise.all([
    enhance(splitBlocks(integers, 5_000), { rate: RATE_HZ }),
    enhance(splitBlocks(new Uint8Array(integers.buffer), 333), { rate: RATE_HZ }),
    enhance([toWav(Float32Array.from(integers, (value) => value / 32_768))]),
    enhance([integers], { rate: RATE_HZ, maxAttenuation: 0 }),
  ]);
  const toHex = (chunks) => Buffer.concat(chunks.map(({ buffer }) => new Uint8Array(buffer))).toHex();
  expect(fromIntegers[0]).toBeInstanceOf(Int16Array);
  expect(toHex(fromBytes)).toBe(toHex(fromIntegers));
  expect(toHex(fromWav.slice(1))).toBe(toHex(fromIntegers));
  expect(toHex(unchanged)).toBe(toHex([integers]));
});

test("each channel is cleaned as it would be alone", async () => {
  const other = createWhiteNoise(opening.length);
  const interleaved = new Float32Array(2 * opening.length).map((_, index) => [other, opening][index % 2][index >> 1]);
  const stereo = concatenate(await enhance([interleaved], { rate: RATE_HZ, channels: 2 }));
  const mono = concatenate(await enhance([opening], { rate: RATE_HZ }));
  expect(
    computeMaxDifference(
      stereo.filter((_, index) => index % 2),
      mono,
    ),
  ).toBe(0);
});

test.each([1, 100, 3_000])("%i samples, also silent ones, give as many finite samples", async (count) => {
  for (const samples of [new Float32Array(count), createWhiteNoise(count)])
    expect(concatenate(await enhance([samples], { rate: 8_000 })).filter(Number.isFinite)).toHaveLength(count);
});

test.each(RAW_ENCODING_NAMES)("encoding decoded %s samples restores them", async (encoding) => {
  const format = { sampleRateHz: 8_000, channelCount: 2, encoding };
  async function roundTrip(channels) {
    const { source } = await openLiveAudio(ReadableStream.from([createRawEncoder(format)(channels)]), "", format);
    return (await Array.fromAsync(source.readBlocks()))[0];
  }
  const ramp = Float32Array.from({ length: 2_001 }, (_, index) => index / 1_000 - 1);
  const decoded = await roundTrip([ramp, ramp.toReversed()]);
  expect(computeMaxDifference(decoded[0], ramp)).toBeLessThan(encoding.endsWith("law") ? 0.02 : 1e-4);
  expect(await roundTrip(decoded)).toEqual(decoded);
});

test("bad options, bad input and an abort reject with their codes", async () => {
  expect(() => createSpeechStream({ strenght: 1 })).toThrow("strenght is not a valid option");
  await expect(enhance([opening])).rejects.toMatchObject({ code: "UNDECODABLE_AUDIO" });
  await expect(enhance(["text"], { rate: RATE_HZ })).rejects.toMatchObject({ code: "INVALID_INPUT" });
  const stalled = enhance(new ReadableStream(), { rate: RATE_HZ, signal: AbortSignal.timeout(50) });
  await expect(stalled).rejects.toMatchObject({ code: "ABORTED" });
});

test("listen --speech-out writes a complete WAV file or standard output, and replaces nothing", async () => {
  const [directory, wav] = [createTestDirectory(), toWav(opening)];
  const run = await runCli(directory, "listen --speech-out clean.wav", wav);
  expect(run).toMatchObject({ status: 0, stdout: expect.stringContaining('"type":"turn"') });
  const file = readFileSync(join(directory, "clean.wav"));
  expect(file.subarray(0, 44)).toEqual(Buffer.from(wav.subarray(0, 44)));
  const args = [CLI, ..."listen --speech-out - --rate 16000".split(" ")];
  expect(
    execFileSync(process.execPath, args, { input: wav.subarray(44), stdio: "pipe" }).equals(file.subarray(44)),
  ).toBe(true);
  const repeated = await runCli(directory, "listen --speech-out clean.wav", "x");
  expect(repeated).toMatchObject({ status: 1, stderr: expect.stringContaining("add --force") });
  const undecodable = await runCli(directory, "listen --speech-out clean.wav --force", "x");
  expect(undecodable).toMatchObject({ status: 1, stderr: expect.stringContaining("is not uncompressed WAV") });
  expect(readFileSync(join(directory, "clean.wav")).equals(file)).toBe(true);
});
