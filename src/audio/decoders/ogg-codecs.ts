/** Packet decoders for Opus (RFC 7845) and Vorbis in Ogg. Their output has WAV's channel order. */
import { readTag, toDataView } from "../bytes.ts";
import type { CodecOutput } from "./codec.ts";

/** For each channel count, the index in Vorbis order of each channel in WAV order. */
const WAV_ORDERS: Record<number, number[]> = {
  3: [0, 2, 1],
  5: [0, 2, 1, 3, 4],
  6: [0, 2, 1, 5, 3, 4],
  7: [0, 2, 1, 6, 5, 3, 4],
  8: [0, 2, 1, 7, 5, 6, 3, 4],
};

export interface PacketDecoder {
  /** The number of samples at the start of the output that precede time 0. */
  preSkip: number;
  decode(packets: Uint8Array[]): CodecOutput | Promise<CodecOutput>;
  free(): void;
}

export interface OggCodec {
  /** Including the identification header. */
  headerCount: number;
  createDecoder(headers: Uint8Array[]): Promise<PacketDecoder>;
}

function toWavOrder<Item>(items: Item[]): Item[] {
  return WAV_ORDERS[items.length]?.map((index) => items[index]!) ?? items;
}

async function createOpusDecoder([header]: Uint8Array[]): Promise<PacketDecoder> {
  const fields = toDataView(header!);
  const [channels, mappingFamily] = [fields.getUint8(9), fields.getUint8(18)];
  const mapping = [...header!.subarray(21, 21 + channels)];
  const decoder = await (await import("@audio/decode-opus/core")).createOpusDecoder();
  decoder.configure({
    channels,
    outputGain: fields.getInt16(16, true),
    ...(mappingFamily > 0 && {
      streamCount: fields.getUint8(19),
      coupledStreamCount: fields.getUint8(20),
      channelMappingTable: mappingFamily === 1 ? toWavOrder(mapping) : mapping,
    }),
  });
  return {
    preSkip: fields.getUint16(10, true),
    // libopus would treat an empty packet as a loss of the maximum duration.
    decode: (packets) => decoder.decodeFrames(packets.filter(({ length }) => length > 0)),
    free: () => decoder.free(),
  };
}

/** The method of `@wasm-audio-decoders/ogg-vorbis` that `@audio/decode-vorbis` inherits, with the fields it reads. */
interface VorbisPageDecoder {
  decodeOggPages(
    pages: { data: Uint8Array; codecFrames: { data: Uint8Array; header: object }[] }[],
  ): Promise<CodecOutput>;
  free(): void;
}

async function createVorbisDecoder([identification, , vorbisSetup]: Uint8Array[]): Promise<PacketDecoder> {
  const decoder = (await (await import("@audio/decode-vorbis")).decoder()) as unknown as VorbisPageDecoder;
  const header = { vorbisSetup };
  return {
    preSkip: 0,
    async decode(packets) {
      // The decoder reads `data` and `header` on the first call only.
      const page = { data: identification!, codecFrames: packets.map((data) => ({ data, header })) };
      const { channelData, sampleRate } = await decoder.decodeOggPages([page]);
      return { channelData: toWavOrder(channelData), sampleRate };
    },
    free: () => decoder.free(),
  };
}

/** Identifies a logical stream by its first packet. Returns `"skeleton"` for an index, which is not a track. */
export function identifyCodec(packet: Uint8Array): OggCodec | "skeleton" | undefined {
  const signature = readTag(packet, 0, 8);
  if (signature === "OpusHead") return { headerCount: 2, createDecoder: createOpusDecoder };
  if (signature.startsWith("\x01vorbis")) return { headerCount: 3, createDecoder: createVorbisDecoder };
  return signature === "fishead\0" ? "skeleton" : undefined;
}
