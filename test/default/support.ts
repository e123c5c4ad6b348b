import { readFileSync } from "node:fs";
import { openAudio, openPcm } from "../../src/audio/open.ts";
import { readSamples, toRecording } from "../../src/audio/recording.ts";
import { separate } from "../../src/audio/separate.ts";
import { concatenate } from "../../src/compute/concatenate.ts";
import { computeFft, computeInverseFft } from "../../src/dsp/fft.ts";
import { ENGINES } from "../../src/engines/index.ts";
import { analysisOptions } from "../../src/engines/options.ts";
import { toClips } from "../../src/library/clips.ts";
import { cloningContext } from "../support/context.ts";
import { splitBlocks } from "../support/signals.ts";

export const RATE_HZ = 16_000;

async function readDemoAudio(path) {
  return readSamples(toRecording(await openAudio(readFileSync(`demo/${path}.flac`))));
}

async function readDemoSources(directory, names) {
  return Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await readDemoAudio(`${directory}/${name}/${name}`)])),
  );
}

export const scene = await readDemoAudio("scene");
export const truth = JSON.parse(readFileSync("demo/truth.json", "utf8"));
export const speakers = await readDemoSources("speakers", ["ada", "ben", "callum"]);
export const noises = await readDemoSources("noises", ["rain", "street", "workshop"]);

export async function learnSource(kind, name, samples, bandwidthHz = 8000) {
  return {
    kind,
    name,
    arrays: await ENGINES.default.learn({ kind, name, clips: toClips([samples], bandwidthHz) }, {}, []),
  };
}

export const library = await Promise.all([
  ...Object.entries(speakers).map(([name, samples]) => learnSource("speaker", name, samples)),
  ...Object.entries(noises).map(([name, samples]) => learnSource("noise", name, samples)),
]);

export async function analyze(
  samples,
  { sources = library, blockSize = 16_000, bandwidthHz = 8000, jobs = cloningContext, ...options } = {},
) {
  const recording = {
    bandwidthHz,
    async *readBlocks() {
      yield* splitBlocks(samples, blockSize);
    },
  };
  const engine = await ENGINES.default.load(sources, {});
  return engine.analyze(recording, analysisOptions.parse(options), jobs);
}

export async function separateSpeech(samples, options) {
  const blocks = [];
  const source = await openPcm({ channels: [samples], sampleRateHz: RATE_HZ });
  for await (const { speech } of separate(source, await analyze(samples, options))) blocks.push(speech[0]);
  return concatenate(blocks);
}

export const sliceSeconds = (samples, startSeconds, endSeconds) =>
  samples.slice(startSeconds * RATE_HZ, endSeconds * RATE_HZ);
export const createSilence = (seconds) => new Float32Array(seconds * RATE_HZ);
export const scaleSamples = (samples, gain) => samples.map((value) => value * gain);
export const computePower = (samples) => samples.reduce((sum, value) => sum + value * value, 0) / samples.length;
export const getLabels = (spans) => spans.map(({ label }) => label);

/** Adds looped `noise` at `snrDb`, measured over all of `speech`. */
export function mixAtSnr(speech, noise, snrDb) {
  const gain = Math.sqrt(computePower(speech) / computePower(noise) / 10 ** (snrDb / 10));
  return speech.map((value, index) => value + gain * noise[index % noise.length]);
}

export function computeSdrDb(expected, actual) {
  return 10 * Math.log10(computePower(expected) / computePower(expected.map((value, index) => value - actual[index])));
}

/** An ideal band-pass filter from 300 to 3,400 Hz. */
export function applyTelephoneBand(samples) {
  const spectrum = new Float32Array(2 ** 20);
  spectrum.set(samples);
  computeFft(spectrum, spectrum);
  const hzToIndex = (hz) => 2 * Math.round((hz / RATE_HZ) * spectrum.length);
  computeInverseFft(spectrum.fill(0, 0, hzToIndex(300)).fill(0, hzToIndex(3400)), spectrum);
  return scaleSamples(spectrum.subarray(0, samples.length), 1 / spectrum.length);
}
