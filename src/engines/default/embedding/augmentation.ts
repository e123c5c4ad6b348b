/** Synthetic rooms, noise and telephone lines, for enrolment and calibration. Samples are at the analysis rate. */
import type { Random } from "../../../compute/random.ts";
import { ANALYSIS_RATE_HZ } from "../../../dsp/framing.ts";
import { addScaled, computeDot } from "../vectors.ts";

export interface Channel {
  /** 0 for no room. */
  rt60Seconds: number;
  snrDb: number;
  isNarrowband: boolean;
}

const TELEPHONE_HIGHPASS_HZ = 250;
const COMB_COUNT = 8;

/** A one-pole low-pass filter. */
function applyLowpass(samples: Float32Array, cutoffHz: number): Float32Array {
  const gain = 1 - Math.exp((-2 * Math.PI * cutoffHz) / ANALYSIS_RATE_HZ);
  const filtered = new Float32Array(samples.length);
  for (let index = 0, state = 0; index < samples.length; index++)
    filtered[index] = state += gain * (samples[index]! - state);
  return filtered;
}

function applyTelephoneHighpass(samples: Float32Array): Float32Array {
  const filtered = samples.slice();
  for (let order = 0; order < 4; order++) addScaled(filtered, applyLowpass(filtered, TELEPHONE_HIGHPASS_HZ), -1);
  return filtered;
}

/** Adds the output of parallel feedback comb filters (Schroeder, 1962), at about twice the direct power. */
function addReverberation(samples: Float32Array, rt60Seconds: number, random: Random): Float32Array {
  const reverberant = samples.slice();
  for (let comb = 0; comb < COMB_COUNT; comb++) {
    const delay = Math.round(random.uniform(0.004, 0.045) * ANALYSIS_RATE_HZ);
    const feedback = (comb % 2 ? 1 : -1) * 1e-3 ** (delay / ANALYSIS_RATE_HZ / rt60Seconds);
    const echoes = new Float32Array(samples.length);
    for (let index = delay; index < samples.length; index++)
      echoes[index] = samples[index - delay]! + feedback * echoes[index - delay]!;
    addScaled(reverberant, echoes, Math.sqrt((2 * (1 - feedback ** 2)) / COMB_COUNT));
  }
  return reverberant;
}

/** Stationary noise with a random low-pass spectrum. */
export function synthesizeNoise(sampleCount: number, random: Random): Float32Array {
  const cutoffHz = 100 * 30 ** random.uniform(0, 1);
  const white = new Float32Array(sampleCount);
  for (let index = 0; index < sampleCount; index++) white[index] = random.uniform(-1, 1);
  return applyLowpass(white, cutoffHz);
}

/** `noise` has the length of `speech`. The embedder applies a telephone's upper edge; this applies the lower. */
export function applyChannel(
  speech: Float32Array,
  noise: Float32Array,
  channel: Channel,
  random: Random,
): Float32Array {
  const reverberant = channel.rt60Seconds > 0 ? addReverberation(speech, channel.rt60Seconds, random) : speech.slice();
  const mixture = channel.isNarrowband ? applyTelephoneHighpass(reverberant) : reverberant;
  const powerRatio = computeDot(mixture, mixture) / (computeDot(noise, noise) || 1);
  return addScaled(mixture, noise, Math.sqrt(powerRatio * 10 ** (-channel.snrDb / 10)));
}
