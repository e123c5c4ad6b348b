import { Random } from "../../src/compute/random.ts";

export const RATE_HZ = 16_000;

/** A harmonic signal whose pitch varies around `pitchHz`, with syllable-rate amplitude modulation. */
export function synthesizeSpeech(pitchHz, seconds, seed = 1) {
  const offset = new Random(seed).uniform(0, 6);
  let phase = 0;
  return Float32Array.from({ length: seconds * RATE_HZ }, (_, index) => {
    const time = index / RATE_HZ;
    phase += (2 * Math.PI * pitchHz * (1 + 0.05 * Math.sin(5 * time + offset))) / RATE_HZ;
    let sum = 0;
    for (let harmonic = 1; harmonic <= 8; harmonic++) sum += Math.sin(harmonic * phase) / harmonic;
    return 0.1 * sum * (0.6 + 0.4 * Math.sin(20 * time + offset));
  });
}

/** AR(1) noise of fixed power: white at `tilt` 0, low-pass towards 1 and high-pass towards −1. */
export function synthesizeNoise(tilt, seconds, seed = 1) {
  const random = new Random(seed);
  let last = 0;
  return Float32Array.from({ length: seconds * RATE_HZ }, () => {
    last = tilt * last + Math.sqrt(1 - tilt ** 2) * random.normal();
    return 0.02 * last;
  });
}
