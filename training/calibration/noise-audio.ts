/** Audio for the noise calibration: the corpus's tracks, filters and codecs. Mono, 16 kHz. Requires `sox`. */
import { execFileSync } from "node:child_process";
import { closeSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { computeFft, computeInverseFft } from "../../src/dsp/fft.ts";
import { ANALYSIS_RATE_HZ } from "../../src/dsp/framing.ts";

const WAV_HEADER_BYTES = 44;
const RAW_FORMAT = ["-t", "f32", "-r", String(ANALYSIS_RATE_HZ), "-c", "1", "-"];
const FFT_SIZE = 65_536;

/** `start` and `length` count samples of the 16-bit shard at `path`. */
export interface Track {
  path: string;
  corpus: string;
  start: number;
  length: number;
  snr_db: number;
}

export function listTracks(corpusDirectory: string, kind: "noise" | "speech" | "room"): Track[] {
  return readdirSync(corpusDirectory)
    .filter((file) => file.startsWith(`${kind}-`) && file.endsWith(".json"))
    .sort()
    .flatMap((file) => {
      const tracks: Track[] = JSON.parse(readFileSync(join(corpusDirectory, file), "utf8"));
      return tracks.map((track) => ({ ...track, path: join(corpusDirectory, file.replace(/json$/, "wav")) }));
    });
}

export function readTrack({ path, start, length }: Track): Float32Array {
  const integers = new Int16Array(length);
  const descriptor = openSync(path, "r");
  readSync(descriptor, integers, 0, integers.byteLength, WAV_HEADER_BYTES + 2 * start);
  closeSync(descriptor);
  return applyGain(new Float32Array(integers), 1 / 32_768);
}

function applyGain(samples: Float32Array, gain: number): Float32Array {
  const output = new Float32Array(samples.length);
  for (let index = 0; index < samples.length; index++) output[index] = gain * samples[index]!;
  return output;
}

export function computeRms(samples: Float32Array): number {
  let energy = 1e-12;
  for (let index = 0; index < samples.length; index++) energy += samples[index]! ** 2;
  return Math.sqrt(energy / samples.length);
}

export function scaleToRms(samples: Float32Array, rms: number): Float32Array {
  return applyGain(samples, rms / computeRms(samples));
}

function scaleToPeak(samples: Float32Array, peak: number): Float32Array {
  let max = 1e-12;
  for (let index = 0; index < samples.length; index++) max = Math.max(max, Math.abs(samples[index]!));
  return applyGain(samples, peak / max);
}

function runSox(input: Uint8Array, soxArguments: string[]): Uint8Array {
  return execFileSync("sox", ["-R", "-V1", ...soxArguments], { input, maxBuffer: 2 ** 28 });
}

function toFloats(bytes: Uint8Array): Float32Array {
  return new Float32Array(new Uint8Array(bytes).buffer);
}

/** Applies sox `effects`. The output's level is arbitrary. */
export function applyEffects(samples: Float32Array, effects: string): Float32Array {
  const input = new Uint8Array(scaleToPeak(samples, 0.02).buffer);
  return toFloats(runSox(input, [...RAW_FORMAT, ...RAW_FORMAT, ...effects.split(" ")]));
}

/** The sox output format and effects of each channel. */
const CODECS = {
  amr: "-t amr-nb -C 4 -r 8000 -",
  gsm: "-t gsm -r 8000 -",
  mp3: "-t mp3 -C 24 -",
  telephone: "-t ul -r 8000 - sinc 300-3400",
};
export type Codec = keyof typeof CODECS;
export const CODEC_NAMES = Object.keys(CODECS) as Codec[];
/** LAME's encoder and decoder delay. */
const MP3_DELAY_SAMPLES = 1105;

/** Encodes and decodes. The output is aligned with the input, at an arbitrary level. */
export function applyCodec(samples: Float32Array, codec: Codec): Float32Array {
  const format = CODECS[codec].split(" ");
  const encoded = runSox(new Uint8Array(scaleToPeak(samples, 0.5).buffer), [...RAW_FORMAT, ...format]);
  const rate = codec === "telephone" ? ["-r", "8000", "-c", "1"] : [];
  const decoded = toFloats(runSox(encoded, [...format.slice(0, 2), ...rate, "-", ...RAW_FORMAT]));
  return decoded.subarray(codec === "mp3" ? MP3_DELAY_SAMPLES : 0).subarray(0, samples.length);
}

/** Overlap-add convolution, truncated to the input's length. The output's level is arbitrary. */
export function convolve(samples: Float32Array, impulseResponse: Float32Array): Float32Array {
  const response = new Float32Array(FFT_SIZE);
  response.set(impulseResponse);
  computeFft(response, response);
  const output = new Float32Array(samples.length + FFT_SIZE);
  const blockSamples = FFT_SIZE - impulseResponse.length;
  const block = new Float32Array(FFT_SIZE);
  for (let start = 0; start < samples.length; start += blockSamples) {
    block.fill(0).set(samples.subarray(start, start + blockSamples));
    computeFft(block, block);
    block.fill(0, 0, 2);
    for (let index = 2; index < FFT_SIZE; index += 2) {
      const real = block[index]! * response[index]! - block[index + 1]! * response[index + 1]!;
      block[index + 1] = block[index]! * response[index + 1]! + block[index + 1]! * response[index]!;
      block[index] = real;
    }
    computeInverseFft(block, block);
    for (let index = 0; index < FFT_SIZE; index++) output[start + index]! += block[index]!;
  }
  return output.subarray(0, samples.length);
}
