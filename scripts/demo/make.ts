/**
 * Synthesises `demo/`: enrolment audio, a scene with one unknown speaker and one unknown noise, and its ground truth.
 */
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { encodeAudio } from "../../src/audio/encode.ts";
import { concatenate } from "../../src/compute/concatenate.ts";
import { loadKernels } from "../../src/compute/kernels.ts";
import { Random } from "../../src/compute/random.ts";
import { ANALYSIS_RATE_HZ } from "../../src/dsp/framing.ts";
import { type NoiseName, synthesizeNoise } from "./noises.ts";
import { type FliteVoice, synthesizeSpeech } from "./speech.ts";

const OUTPUT_DIRECTORY = "demo";
const FLITE_VOICES = { ada: "slt", ben: "rms", callum: "awb", stranger: "kal16" } satisfies Record<string, FliteVoice>;
const ENROLLED_SPEAKERS = ["ada", "ben", "callum"] as const;
const ENROLLED_NOISES: NoiseName[] = ["rain", "street", "workshop"];
const ENROLMENT_TEXT = [
  "The ferry leaves at half past six, whatever the weather may be.",
  "She measured the blue cloth twice and folded it into a wooden box.",
  "Our youngest neighbour grows huge orange pumpkins behind the church.",
  "Would you join us for a short walk through the valley on Thursday?",
  "Five noisy geese chased a puzzled visitor across the yard.",
];
const ENROLMENT_NOISE_SECONDS = 10;
/** Each background's noise class, with its speakers and their text. */
const SCENE: [NoiseName, [keyof typeof FLITE_VOICES, string][]][] = [
  [
    "street",
    [
      ["ada", "I am outside the station now, and the others should be here soon."],
      ["ben", "We left the van by the old bridge because the road was closed."],
    ],
  ],
  [
    "rain",
    [
      ["callum", "It has started to pour, so bring the boxes in before they get wet."],
      ["stranger", "Excuse me, could any of you tell me the way to the harbour?"],
    ],
  ],
  ["workshop", [["ada", "Put them down beside the machine and we will count them later."]]],
  ["cabin", [["ben", "We are on board at last, and should arrive early in the morning."]]],
];
const PAUSE_SECONDS = 0.9;
const SPEECH_LEVEL = 0.03;
const SNR_DB = 10;

const random = new Random(1);
const secondsToSamples = (seconds: number) => Math.round(seconds * ANALYSIS_RATE_HZ);
const samplesToSeconds = (count: number) => Math.round((1000 * count) / ANALYSIS_RATE_HZ) / 1000;
const createSilence = (seconds: number) => new Float32Array(secondsToSamples(seconds));

function scaleToRms(samples: Float32Array, level: number): Float32Array {
  const gain = level / Math.sqrt(samples.reduce((sum, value) => sum + value ** 2, 0) / samples.length);
  return samples.map((value) => gain * value);
}

function createNoise(noiseName: NoiseName, sampleCount: number): Float32Array {
  return scaleToRms(synthesizeNoise(noiseName, sampleCount, random), SPEECH_LEVEL / 10 ** (SNR_DB / 20));
}

function writeFlac(path: string, samples: Float32Array): void {
  mkdirSync(dirname(join(OUTPUT_DIRECTORY, path)), { recursive: true });
  writeFileSync(join(OUTPUT_DIRECTORY, path), encodeAudio("flac", [samples], ANALYSIS_RATE_HZ));
}

async function saveEnrolment(): Promise<void> {
  for (const name of ENROLLED_SPEAKERS) {
    const parts = [];
    for (const text of ENROLMENT_TEXT)
      parts.push(scaleToRms(await synthesizeSpeech(FLITE_VOICES[name], text), SPEECH_LEVEL), createSilence(0.3));
    writeFlac(`speakers/${name}/${name}.flac`, concatenate(parts));
  }
  for (const noiseName of ENROLLED_NOISES) {
    writeFlac(
      `noises/${noiseName}/${noiseName}.flac`,
      createNoise(noiseName, secondsToSamples(ENROLMENT_NOISE_SECONDS)),
    );
  }
}

async function saveScene(): Promise<void> {
  const [speech, noise]: [Float32Array[], Float32Array[]] = [[], []];
  const [backgrounds, turns] = [[] as object[], [] as object[]];
  let position = 0;
  const createSpan = (start: number, label: string, enrolled: readonly string[]) => ({
    startSeconds: samplesToSeconds(start),
    endSeconds: samplesToSeconds(position),
    name: enrolled.includes(label) ? label : null,
    label,
  });
  const append = (samples: Float32Array) => {
    speech.push(samples);
    position += samples.length;
  };
  for (const [noiseName, lines] of SCENE) {
    const backgroundStart = position;
    for (const [voice, text] of lines) {
      append(createSilence(PAUSE_SECONDS));
      const turnStart = position;
      append(scaleToRms(await synthesizeSpeech(FLITE_VOICES[voice], text), SPEECH_LEVEL));
      turns.push({ ...createSpan(turnStart, voice, ENROLLED_SPEAKERS), snrDb: SNR_DB });
      append(createSilence(PAUSE_SECONDS));
    }
    noise.push(createNoise(noiseName, position - backgroundStart));
    backgrounds.push(createSpan(backgroundStart, noiseName, ENROLLED_NOISES));
  }
  const background = concatenate(noise);
  writeFlac(
    "scene.flac",
    concatenate(speech).map((value, index) => 3 * (value + background[index]!)),
  );
  writeFileSync(join(OUTPUT_DIRECTORY, "truth.json"), `${JSON.stringify({ backgrounds, turns }, null, 2)}\n`);
}

await loadKernels();
rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
await saveEnrolment();
await saveScene();
