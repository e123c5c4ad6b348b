/** WAV, or RF64 (EBU Tech 3306) when the sizes do not fit 32 bits. */
import { getKernelBytes, kernels } from "../../compute/kernels.ts";
import { Arena } from "../../compute/matrix.ts";
import { encodeInteger, joinBytes } from "../bytes.ts";
import { EXTENSIBLE, TIME_REFERENCE_OFFSET } from "../decoders/wav-header.ts";
import { type AudioFormat, type AudioMetadata, type Block, getDefaultChannelMask } from "../format.ts";
import { encodeChunk, encodeSampleLayout, encodeWavHeader } from "../riff.ts";
import { encodeRiffTags } from "../tags/riff.ts";
import type { AudioEncoder } from "./encoder.ts";

const IN_DS64 = 0xffffffff;
/** The bytes of a subformat GUID that follow its 16-bit format code. */
const GUID_SUFFIX = Uint8Array.of(0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71);
const BEXT_BYTES = 602;

/** More than two channels require WAVE_FORMAT_EXTENSIBLE, which has a channel mask. */
function encodeFormatChunk({ sampleRateHz, channelCount, bitDepth }: AudioFormat, channelMask: number): Uint8Array {
  const isFloat = bitDepth === 32;
  const code = encodeInteger(isFloat ? 3 : 1, 2);
  const layout = encodeSampleLayout(sampleRateHz, channelCount, bitDepth);
  if (channelCount <= 2) return encodeChunk("fmt ", code, layout, encodeInteger(0, isFloat ? 2 : 0));
  const extension = joinBytes([encodeInteger(bitDepth, 2), encodeInteger(channelMask, 4), code, GUID_SUFFIX]);
  return encodeChunk("fmt ", encodeInteger(EXTENSIBLE, 2), layout, encodeInteger(extension.length, 2), extension);
}

/** A version 0 `bext` chunk (EBU Tech 3285), without a UMID, loudness values or a coding history. */
function encodeBroadcastChunk(timeReference: number, header: Uint8Array = new Uint8Array()): Uint8Array {
  const body = new Uint8Array(BEXT_BYTES);
  body.set(header);
  body.set(encodeInteger(timeReference, 8), TIME_REFERENCE_OFFSET);
  return encodeChunk("bext", body);
}

function createHeader(format: AudioFormat, sampleCount: number, metadata: AudioMetadata): Uint8Array<ArrayBuffer> {
  const { channelCount, bitDepth } = format;
  const { channelMask = getDefaultChannelMask(channelCount), timeReference } = metadata;
  const dataBytes = (sampleCount * channelCount * bitDepth) / 8;
  const chunks = joinBytes([
    encodeFormatChunk(format, channelMask),
    ...(bitDepth === 32 ? [encodeChunk("fact", encodeInteger(Math.min(sampleCount, IN_DS64), 4))] : []),
    ...(timeReference === undefined ? [] : [encodeBroadcastChunk(timeReference, metadata.broadcastHeader)]),
    ...encodeRiffTags(metadata, format.sampleRateHz),
  ]);
  const riffBytes = 4 + chunks.length + 8 + dataBytes + (dataBytes % 2);
  if (riffBytes < IN_DS64) return encodeWavHeader("RIFF", riffBytes, [chunks], dataBytes);
  const sizes = encodeChunk(
    "ds64",
    encodeInteger(riffBytes + 36, 8),
    encodeInteger(dataBytes, 8),
    encodeInteger(sampleCount, 8),
    encodeInteger(0, 4),
  );
  return encodeWavHeader("RF64", IN_DS64, [sizes, chunks], IN_DS64);
}

function pack(block: Block, bitDepth: number): Uint8Array<ArrayBuffer> {
  const count = block[0]!.length;
  const width = bitDepth / 8;
  const stride = block.length * width;
  using arena = new Arena();
  const packed = arena.reserveBytes(Math.ceil(count / 4) * 4 * stride);
  const wordsByArray = new Map<Float32Array, number>();
  const channelWords = block.map((samples) =>
    wordsByArray.getOrInsertComputed(samples, () => {
      const { pointer } = arena.rowFrom(samples);
      if (bitDepth < 32) kernels.quantizeSamples(pointer, count, bitDepth);
      return pointer;
    }),
  );
  if (block.length === 2 && width === 2) kernels.packStereoWords(channelWords[0]!, channelWords[1]!, count, packed);
  else
    for (const [channel, words] of channelWords.entries())
      kernels.packWords(words, count, width, stride, packed + channel * width);
  return getKernelBytes(packed, count * stride).slice();
}

export function createWavEncoder(format: AudioFormat, sampleCount: number, metadata: AudioMetadata): AudioEncoder {
  return {
    header: createHeader(format, sampleCount, metadata),
    push: (block) => pack(block, format.bitDepth),
    // Chunks are padded to an even size.
    end: () => new Uint8Array(((sampleCount * format.channelCount * format.bitDepth) / 8) % 2),
  };
}
