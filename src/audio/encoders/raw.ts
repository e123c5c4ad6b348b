/** Headerless interleaved samples, in any raw encoding. */
import { unpackPcm } from "../decoders/pcm.ts";
import type { Block } from "../format.ts";
import { RAW_ENCODINGS, type RawPcm } from "../raw.ts";
import { createWavEncoder } from "./wav.ts";

/** Maps each 16-bit value, plus 32,768, to the G.711 code that decodes nearest to it. */
function createCodeTable(format: RawPcm): Uint8Array {
  const codes = Uint8Array.from({ length: 256 }, (_, code) => code);
  const layout = { ...format, ...RAW_ENCODINGS[format.encoding], channelCount: 1, bigEndian: false };
  const levels = unpackPcm(codes, layout, 0).channels[0]!;
  // µ-law has two codes for 0, of which 255 is the usual one.
  const sortedCodes = codes.toSorted((first, second) => levels[first]! - levels[second]! || first - second);
  let rank = 0;
  return Uint8Array.from({ length: 2 ** 16 }, (_, index) => {
    const getError = (candidateRank: number) => Math.abs(levels[sortedCodes[candidateRank]!]! - (index / 32_768 - 1));
    while (rank < 255 && getError(rank + 1) <= getError(rank)) rank++;
    return sortedCodes[rank]!;
  });
}

export function createRawEncoder(format: RawPcm): (block: Block) => Uint8Array<ArrayBuffer> {
  const { sampleBytes } = RAW_ENCODINGS[format.encoding];
  const bitDepth = sampleBytes === 4 ? 32 : sampleBytes === 3 ? 24 : 16;
  const { push } = createWavEncoder({ ...format, bitDepth }, 0, {});
  if (sampleBytes === 1) {
    const table = createCodeTable(format);
    return (block) => Uint8Array.from(new Int16Array(push(block).buffer), (value) => table[value + 32_768]!);
  }
  if (format.encoding !== "s32le") return push;
  const toInteger = (value: number) => Math.max(-(2 ** 31), Math.min(2 ** 31 - 1, Math.round(value * 2 ** 31)));
  return (block) => new Uint8Array(Int32Array.from(new Float32Array(push(block).buffer), toInteger).buffer);
}
