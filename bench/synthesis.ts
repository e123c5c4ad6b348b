/** The benchmark's default inputs: the demo's three speakers, resampled to other speeds, in synthetic noise. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { NOISE_NAMES, synthesizeNoise } from "../scripts/demo/noises.ts";
import { encodeAudio } from "../src/audio/encode.ts";
import { openAudio, openPcm } from "../src/audio/open.ts";
import { readSamples, toRecording } from "../src/audio/recording.ts";
import { concatenate } from "../src/compute/concatenate.ts";
import { Random } from "../src/compute/random.ts";
import { ANALYSIS_RATE_HZ } from "../src/dsp/framing.ts";

const BASE_SPEAKERS = ["ada", "ben", "callum"];
const SOURCE_SAMPLES = 30 * ANALYSIS_RATE_HZ;
const SPEAKER_COUNT = 20;
const NOISE_COUNT = 12;
const SCENE_COUNT = 24;
const BACKGROUNDS_PER_SCENE = 3;
const BACKGROUNDS_PER_HOUR = 120;
const CORPUS_SOURCE_COUNT = 5;

/** Source `index` of `count` is one of `bases`, at 0.8 to 1.25 times its speed. */
async function createVariant(bases: Float32Array[], index: number, count: number): Promise<Float32Array> {
  const base = bases[index % bases.length]!;
  const sampleRateHz = 20 * Math.round((ANALYSIS_RATE_HZ * (0.8 + (0.45 * index) / count)) / 20);
  const source = await openPcm({ channels: [concatenate([base, base, base])], sampleRateHz });
  return (await readSamples(toRecording(source))).subarray(0, SOURCE_SAMPLES);
}

async function createSpeakers(count: number): Promise<Float32Array[]> {
  const read = async (name: string) =>
    readSamples(toRecording(await openAudio(readFileSync(`demo/speakers/${name}/${name}.flac`))));
  const bases = await Promise.all(BASE_SPEAKERS.map(read));
  return Promise.all(Array.from({ length: count }, (_, index) => createVariant(bases, index, count)));
}

function createNoises(random: Random): Promise<Float32Array[]> {
  const bases = NOISE_NAMES.map((noise) => synthesizeNoise(noise, SOURCE_SAMPLES, random).map((value) => value / 100));
  return Promise.all(Array.from({ length: NOISE_COUNT }, (_, index) => createVariant(bases, index, NOISE_COUNT)));
}

function writeWav(path: string, samples: Float32Array): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, encodeAudio("wav", [samples], ANALYSIS_RATE_HZ));
}

/** Writes a directory for `train`, with 30 s of each speaker and of twelve noise classes. */
export async function writeEnrolment(directory: string): Promise<void> {
  const sources = { speakers: await createSpeakers(SPEAKER_COUNT), noises: await createNoises(new Random(1)) };
  for (const [kind, signals] of Object.entries(sources)) {
    for (const [index, samples] of signals.entries())
      writeWav(join(directory, kind, `${kind}-${index}`, "audio.wav"), samples);
  }
}

/** Mixes closely spaced turns of 2 to 6 s into `noise`. */
function mixBackground(noise: Float32Array, speakerSamples: Float32Array[], random: Random): Float32Array {
  const mixture = noise.slice();
  for (let start = 0; start < mixture.length;) {
    const count = Math.round(random.uniform(2, 6) * ANALYSIS_RATE_HZ);
    const speech = random.choice(speakerSamples).subarray(random.index(SOURCE_SAMPLES - count));
    for (let index = start; index < Math.min(start + count, mixture.length); index++)
      mixture[index]! += speech[index - start]!;
    start += count + Math.round(random.uniform(0.2, 1.5) * ANALYSIS_RATE_HZ);
  }
  return mixture;
}

/** A conversation among four of `speakerSamples`, with a change of background every 30 s. */
function mixConversation(
  speakerSamples: Float32Array[],
  noises: Float32Array[],
  backgroundCount: number,
  random: Random,
): Float32Array {
  const speakers = random
    .permutation(speakerSamples.length)
    .slice(0, 4)
    .map((index) => speakerSamples[index]!);
  return concatenate(
    Array.from({ length: backgroundCount }, () => mixBackground(random.choice(noises), speakers, random)),
  );
}

/** Writes conversations of 90 s among enrolled speakers. */
export async function writeScenes(directory: string): Promise<void> {
  const random = new Random(2);
  const [speakerSamples, noises] = [await createSpeakers(SPEAKER_COUNT), await createNoises(random)];
  for (let scene = 0; scene < SCENE_COUNT; scene++)
    writeWav(
      join(directory, `scene-${scene}.wav`),
      mixConversation(speakerSamples, noises, BACKGROUNDS_PER_SCENE, random),
    );
}

/** Writes one conversation of an hour. */
export async function writeMeeting(path: string): Promise<void> {
  const random = new Random(3);
  const [speakerSamples, noises] = [await createSpeakers(SPEAKER_COUNT), await createNoises(random)];
  writeWav(path, mixConversation(speakerSamples, noises, BACKGROUNDS_PER_HOUR, random));
}

/** Writes a small corpus for `evaluate` and `models calibrate`: each source has two halves, `enrol` and `test`. */
export async function writeCorpus(directory: string): Promise<void> {
  const sources = { speakers: await createSpeakers(CORPUS_SOURCE_COUNT), noises: await createNoises(new Random(1)) };
  for (const [kind, signals] of Object.entries(sources)) {
    for (const [index, samples] of signals.slice(0, CORPUS_SOURCE_COUNT).entries()) {
      writeWav(join(directory, kind, `${kind}-${index}`, "enrol.wav"), samples.subarray(0, SOURCE_SAMPLES / 2));
      writeWav(join(directory, kind, `${kind}-${index}`, "test.wav"), samples.subarray(SOURCE_SAMPLES / 2));
    }
  }
}
