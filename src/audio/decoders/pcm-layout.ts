/** The sample formats of uncompressed, interleaved audio. */

export interface PcmLayout {
  sampleRateHz: number;
  channelCount: number;
  coding: "signed" | "float" | "unsigned" | "mu-law" | "a-law";
  sampleBytes: number;
  bigEndian: boolean;
}

/** The chunk that holds the samples of a WAV or AIFF file. */
export interface SampleChunk {
  /** The file's first 12 bytes. */
  signature: Uint8Array;
  /** The byte order of chunk sizes. */
  isLittleEndian: boolean;
  layout: PcmLayout;
  /** Infinite if the header gives no valid size. */
  dataBytes: number;
}

/** All fields that are read from a chunk are within this many bytes of its start. */
export const CHUNK_HEAD_BYTES = 512;

export function canUnpack({ coding, sampleBytes }: PcmLayout): boolean {
  return (coding === "signed" ? [1, 2, 3, 4] : coding === "float" ? [4, 8] : [1]).includes(sampleBytes);
}
