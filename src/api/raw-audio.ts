/** Integer and G.711 samples in memory, which workers read as a WAV file. */
import * as z from "zod";
import { checkLayout } from "../audio/format.ts";
import {
  createRawWavHeader,
  getArrayEncoding,
  RAW_ENCODING_NAMES,
  RAW_ENCODINGS,
  type RawEncoding,
} from "../audio/raw.ts";
import { VoxsceneError } from "../errors.ts";
import { parseOptions } from "../options.ts";

/** An array for each channel, all of one length, with full scale at 32,768. */
export interface Int16Pcm {
  channels: Int16Array[];
  sampleRateHz: number;
}

/** Interleaved samples without a header. */
export interface RawAudio {
  samples: Uint8Array | Int16Array | Float32Array;
  sampleRateHz: number;
  /** By default 1. */
  channelCount?: number | undefined;
  /** Required for a `Uint8Array`; the other arrays imply it. */
  encoding?: RawEncoding | undefined;
}

const rawFormat = z.strictObject({
  sampleRateHz: z.int(),
  channelCount: z.int().default(1),
  encoding: z.enum(RAW_ENCODING_NAMES),
});

export function interleave({ channels, sampleRateHz }: Int16Pcm): RawAudio {
  const channelCount = channels.length;
  if (channelCount === 1) return { samples: channels[0]!, sampleRateHz };
  const samples = new Int16Array(channels[0]!.length * channelCount);
  for (const [channel, values] of channels.entries())
    for (let index = 0; index < values.length; index++) samples[index * channelCount + channel] = values[index]!;
  return { samples, sampleRateHz, channelCount };
}

export function wrapInWav({ samples, ...options }: RawAudio): Blob {
  const arrayEncoding = getArrayEncoding(samples);
  if (!(arrayEncoding || samples instanceof Uint8Array)) {
    const message = "samples has an unsupported type. Pass a Uint8Array, an Int16Array or a Float32Array.";
    throw new VoxsceneError("INVALID_INPUT", message);
  }
  const format = parseOptions(rawFormat, { ...options, encoding: options.encoding ?? arrayEncoding });
  if (arrayEncoding && format.encoding !== arrayEncoding) {
    const message = `encoding is "${format.encoding}", but the type of samples implies "${arrayEncoding}". Omit it, or pass a Uint8Array.`;
    throw new VoxsceneError("INVALID_INPUT", message);
  }
  checkLayout("The audio", format.sampleRateHz, format.channelCount);
  const stride = format.channelCount * RAW_ENCODINGS[format.encoding].sampleBytes;
  if (samples.byteLength % stride !== 0) {
    const message = `samples has ${samples.byteLength} bytes; it must have a multiple of ${stride}. Check encoding and channelCount.`;
    throw new VoxsceneError("INVALID_INPUT", message);
  }
  return new Blob([createRawWavHeader(format, samples.byteLength), samples as BlobPart]);
}
