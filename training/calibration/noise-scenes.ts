/** Simulates libraries of noise classes, and scenes with speech over those classes and over unknown ones. */
import type { Random } from "../../src/compute/random.ts";
import { ANALYSIS_RATE_HZ } from "../../src/dsp/framing.ts";
import {
  applyCodec,
  applyEffects,
  CODEC_NAMES,
  computeRms,
  convolve,
  listTracks,
  readTrack,
  scaleToRms,
  type Track,
} from "./noise-audio.ts";

const CLASS_COUNT = 12;
/** The classes after these are not enrolled. */
const ENROLLED_COUNT = 10;
const SCENES_PER_LIBRARY = 10;
const REFERENCES_PER_LIBRARY = 2;
const BACKGROUNDS_PER_SCENE = 4;

export interface Corpus {
  ambiences: Track[];
  effects: Track[];
  speech: Track[];
  rooms: Track[];
}

export interface TrueBackground {
  startSeconds: number;
  endSeconds: number;
  /** An index past the enrollments is an unknown class. */
  classIndex: number;
}

export interface Scene {
  samples: Float32Array;
  bandwidthHz: number;
  backgrounds: TrueBackground[];
}

/** Disjoint parts of one recording. */
interface NoiseClass {
  enrollment: Float32Array;
  test: Float32Array;
}

const toSamples = (seconds: number) => Math.round(seconds * ANALYSIS_RATE_HZ);
const toGain = (gainDb: number) => Math.exp((gainDb * Math.LN10) / 20);

export function listCorpus(directory: string): Corpus {
  const noises = listTracks(directory, "noise");
  const longNoises = noises.filter(({ length }) => length >= toSamples(30));
  return {
    ambiences: longNoises.filter(({ corpus }) => corpus === "ambience"),
    effects: longNoises.filter(({ corpus }) => corpus === "effects"),
    speech: listTracks(directory, "speech").filter((track) => track.snr_db >= 35 && track.length >= toSamples(4)),
    rooms: listTracks(directory, "room"),
  };
}

function createEqualizer(random: Random): string {
  const peaks = Array.from({ length: 4 }, () => {
    const centerHz = 80 * 80 ** random.uniform();
    return `equalizer ${centerHz} ${random.uniform(0.4, 2.5)}o ${random.uniform(-9, 9)}`;
  });
  return `${peaks.join(" ")} treble ${random.uniform(-8, 12)} 2000`;
}

/** The ambience as it is, at another speed and equalization, or replaced by stationary noise; some gain sound effects. */
function createNoiseClass(random: Random, ambience: Track, corpus: Corpus): NoiseClass {
  let samples = readTrack(ambience);
  const variant = random.uniform();
  if (variant < 0.15) {
    const lowpass = `lowpass -1 ${50 * 100 ** random.uniform()}`;
    const whiteNoise = samples.map(() => random.uniform(-1, 1));
    samples = applyEffects(whiteNoise, `${lowpass} ${createEqualizer(random)}`);
  } else if (variant < 0.65) {
    samples = applyEffects(samples, `speed ${random.uniform(1, 1.25)} ${createEqualizer(random)}`);
  }
  samples = scaleToRms(samples, 0.05);
  if (random.uniform() < 0.2) {
    const effects = scaleToRms(readTrack(random.choice(corpus.effects)), 0.05 * toGain(random.uniform(-15, 0)));
    samples = samples.map((value, index) => value + effects[index % effects.length]!);
  }
  const enrollmentSamples = Math.min(toSamples(random.uniform(15, 35)), Math.floor(0.45 * samples.length));
  return {
    enrollment: samples.slice(0, enrollmentSamples),
    test: samples.subarray(enrollmentSamples, enrollmentSamples + toSamples(40)),
  };
}

/** Turns of RMS near 1, with short pauses or long ones. */
function createSpeech(random: Random, sampleCount: number, corpus: Corpus): Float32Array {
  const speech = new Float32Array(sampleCount);
  const maxPauseSeconds = random.choice([1.5, 1.5, 10]);
  for (let start = toSamples(random.uniform()); start < sampleCount;) {
    const track = random.choice(corpus.speech);
    const turn = readTrack({ ...track, length: Math.min(track.length, toSamples(random.uniform(2, 5))) });
    speech.set(scaleToRms(turn, toGain(random.uniform(-3, 3))).subarray(0, sampleCount - start), start);
    start += turn.length + toSamples(random.uniform(0.2, maxPauseSeconds));
  }
  if (random.uniform() < 0.6) return speech;
  return scaleToRms(convolve(speech, readTrack(random.choice(corpus.rooms))), computeRms(speech));
}

/** A third of the scenes have crossfades and level drift, and a third pass through a codec. */
function createScene(random: Random, noises: readonly Float32Array[], classIndices: number[], corpus: Corpus): Scene {
  const isSmooth = random.uniform() < 1 / 3;
  const fadeSamples = isSmooth ? toSamples(random.uniform(0.3, 1.5)) : 1;
  const [meanSnrDb, snrSpreadDb] = [random.uniform(-5, 18), random.choice([2, 10])];
  const noise = new Float32Array(toSamples(25 * BACKGROUNDS_PER_SCENE));
  const backgrounds: TrueBackground[] = [];
  let start = 0;
  for (const classIndex of classIndices) {
    const source = noises[classIndex]!;
    const length = Math.min(source.length, toSamples(random.uniform(6, 24)));
    const offset = random.index(source.length - length + 1);
    const snrDb = meanSnrDb + random.uniform(-snrSpreadDb, snrSpreadDb);
    const excerpt = scaleToRms(source.subarray(offset, offset + length), toGain(-snrDb));
    for (let index = 0; index < length; index++) {
      const fade = Math.min(index + 1, length - index) / fadeSamples;
      noise[start + index]! += excerpt[index]! * (fade < 1 ? Math.sin((fade * Math.PI) / 2) : 1);
    }
    const startSeconds = backgrounds.at(-1)?.endSeconds ?? 0;
    start += length - fadeSamples;
    backgrounds.push({ startSeconds, endSeconds: (start + fadeSamples / 2) / ANALYSIS_RATE_HZ, classIndex });
  }
  const knotSamples = toSamples(5);
  const driftDb = Array.from({ length: start / knotSamples + 2 }, () => (isSmooth ? random.uniform(-6, 6) : 0));
  const mixture = createSpeech(random, start, corpus);
  for (let index = 0; index < mixture.length; index++) {
    const knot = Math.floor(index / knotSamples);
    const gainDb = driftDb[knot]! + (index / knotSamples - knot) * (driftDb[knot + 1]! - driftDb[knot]!);
    mixture[index] = 0.02 * (mixture[index]! + noise[index]! * toGain(gainDb));
  }
  if (random.uniform() < 2 / 3) return { samples: mixture, bandwidthHz: 8000, backgrounds };
  const codec = random.choice(CODEC_NAMES);
  return { samples: applyCodec(mixture, codec), bandwidthHz: codec === "mp3" ? 8000 : 4000, backgrounds };
}

/** `references` are scenes of the enrollment audio, so they share classes with `scenes`, but no samples. */
export function simulateLibrary(random: Random, corpus: Corpus) {
  const classes = random
    .permutation(corpus.ambiences.length)
    .slice(0, CLASS_COUNT)
    .map((index) => createNoiseClass(random, corpus.ambiences[index]!, corpus));
  const enrollments = classes.map(({ enrollment }) => enrollment);
  const tests = classes.map(({ test }) => test);
  const createScenes = (noises: Float32Array[], length: number) =>
    Array.from({ length }, () =>
      createScene(random, noises, random.permutation(CLASS_COUNT).slice(0, BACKGROUNDS_PER_SCENE), corpus),
    );
  return {
    enrollments: enrollments.slice(0, ENROLLED_COUNT),
    scenes: createScenes(tests, SCENES_PER_LIBRARY),
    references: createScenes(enrollments, REFERENCES_PER_LIBRARY),
  };
}
