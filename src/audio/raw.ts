/** Headerless interleaved samples. Encodings have ffmpeg's names. */
import { encodeInteger } from "./bytes.ts";
import { encodeChunk, encodeSampleLayout, encodeWavHeader } from "./riff.ts";

export const RAW_ENCODINGS = {
  s16le: { coding: "signed", sampleBytes: 2, wavCode: 1 },
  s24le: { coding: "signed", sampleBytes: 3, wavCode: 1 },
  s32le: { coding: "signed", sampleBytes: 4, wavCode: 1 },
  f32le: { coding: "float", sampleBytes: 4, wavCode: 3 },
  mulaw: { coding: "mu-law", sampleBytes: 1, wavCode: 7 },
  alaw: { coding: "a-law", sampleBytes: 1, wavCode: 6 },
} as const;

export type RawEncoding = keyof typeof RAW_ENCODINGS;
export const RAW_ENCODING_NAMES = Object.keys(RAW_ENCODINGS) as RawEncoding[];

export interface RawPcm {
  sampleRateHz: number;
  channelCount: number;
  encoding: RawEncoding;
}

/** The encoding that the type of `samples` implies; `undefined` for bytes. */
export function getArrayEncoding(samples: unknown): RawEncoding | undefined {
  if (samples instanceof Int16Array) return "s16le";
  return samples instanceof Float32Array ? "f32le" : undefined;
}

/** In a size field, it means "up to the end of the stream". */
const UNKNOWN_SIZE = 0xffffffff;

export const RAW_WAV_HEADER_BYTES = 44;

/** Writes the sizes for `dataBytes` of samples into a header from `createRawWavHeader`, and returns it. */
export function setWavSizes<Header extends Uint8Array>(header: Header, dataBytes: number): Header {
  const riffBytes = dataBytes + RAW_WAV_HEADER_BYTES - 8;
  const fits = riffBytes < UNKNOWN_SIZE;
  header.set(encodeInteger(fits ? riffBytes : UNKNOWN_SIZE, 4), 4);
  header.set(encodeInteger(fits ? dataBytes : UNKNOWN_SIZE, 4), RAW_WAV_HEADER_BYTES - 4);
  return header;
}

/** The bytes that make `dataBytes` of raw samples a WAV file. `dataBytes` is infinite for a stream. */
export function createRawWavHeader({ sampleRateHz, channelCount, encoding }: RawPcm, dataBytes: number) {
  const { wavCode, sampleBytes } = RAW_ENCODINGS[encoding];
  const format = encodeChunk(
    "fmt ",
    encodeInteger(wavCode, 2),
    encodeSampleLayout(sampleRateHz, channelCount, 8 * sampleBytes),
  );
  return setWavSizes(encodeWavHeader("RIFF", 0, [format], 0), dataBytes);
}
