/** Synthetic noises at the analysis rate, with arbitrary level. */
import type { Random } from "../../src/compute/random.ts";
import { ANALYSIS_RATE_HZ } from "../../src/dsp/framing.ts";

type Filter = (input: number) => number;
/** Returns the next sample on each call. */
type SampleGenerator = (seconds: number) => number;

function createLowPass(cutoffHz: number): Filter {
  const weight = 1 - Math.exp((-2 * Math.PI * cutoffHz) / ANALYSIS_RATE_HZ);
  let output = 0;
  return (input) => {
    output += weight * (input - output);
    return output;
  };
}

/** A band-pass filter that keeps the level of white noise. */
function createResonator(centreHz: number, widthHz: number): Filter {
  const radius = Math.exp((-Math.PI * widthHz) / ANALYSIS_RATE_HZ);
  const feedback = 2 * radius * Math.cos((2 * Math.PI * centreHz) / ANALYSIS_RATE_HZ);
  let [last, beforeLast] = [0, 0];
  return (input) => {
    const state = input + feedback * last - radius ** 2 * beforeLast;
    const output = (state - beforeLast) * Math.sqrt((1 - radius ** 2) / 2);
    [last, beforeLast] = [state, last];
    return output;
  };
}

/** A slowly varying gain around 1. */
function createGainModulator(random: Random, periodSeconds: number, depth: number): SampleGenerator {
  const [first, second] = [random.uniform(0, 7), random.uniform(0, 7)];
  return (seconds) => {
    const angle = (2 * Math.PI * seconds) / periodSeconds;
    return Math.exp((depth * (Math.sin(angle + first) + Math.sin(0.37 * angle + second))) / 2);
  };
}

function createStreetNoise(random: Random): SampleGenerator {
  const [rumble, duller, tyres] = [createLowPass(90), createLowPass(900), createResonator(900, 700)];
  const passing = createGainModulator(random, 4, 0.5);
  return (seconds) => 9 * duller(rumble(random.normal())) + 0.4 * passing(seconds) * tyres(random.normal());
}

function createRainNoise(random: Random): SampleGenerator {
  const [hiss, gutter] = [createResonator(4_200, 3_000), createResonator(1_700, 500)];
  const gusts = createGainModulator(random, 5, 0.15);
  return (seconds) => {
    const drop = random.bernoulli(60 / ANALYSIS_RATE_HZ) ? 7 * random.normal() : 0;
    return gusts(seconds) * (hiss(random.normal() + drop) + 0.3 * gutter(random.normal() + drop));
  };
}

function createWorkshopNoise(random: Random): SampleGenerator {
  const [belt, floor] = [createResonator(2_600, 350), createLowPass(1_200)];
  return (seconds) => {
    const hum = [100, 200, 300, 500, 1_150].reduce((sum, hz) => sum + Math.sin(2 * Math.PI * hz * seconds), 0);
    const turning = 1 + 0.4 * Math.sin(2 * Math.PI * 11 * seconds);
    return 0.35 * hum + 0.5 * turning * belt(random.normal()) + floor(random.normal());
  };
}

function createCabinNoise(random: Random): SampleGenerator {
  const [drone, air, whine] = [createResonator(420, 260), createLowPass(2_500), createResonator(6_300, 60)];
  return () => drone(random.normal()) + 0.5 * air(random.normal()) + 0.25 * whine(random.normal());
}

const GENERATORS = {
  street: createStreetNoise,
  rain: createRainNoise,
  workshop: createWorkshopNoise,
  cabin: createCabinNoise,
};
export type NoiseName = keyof typeof GENERATORS;
export const NOISE_NAMES = Object.keys(GENERATORS) as NoiseName[];

export function synthesizeNoise(name: NoiseName, sampleCount: number, random: Random): Float32Array {
  const generate = GENERATORS[name](random);
  return new Float32Array(sampleCount).map((_, index) => generate(index / ANALYSIS_RATE_HZ));
}
