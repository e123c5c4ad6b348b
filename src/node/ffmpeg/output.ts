/**
 * Parses the one track of float PCM that ffmpeg writes as Matroska (RFC 9559). Unlike WAV, that keeps each packet's
 * timestamp. The muxer's timestamps are in milliseconds, and it uses no lacing.
 */
import { type ByteReader, joinBytes, toDataView } from "../../audio/bytes.ts";
import { MAX_ELEMENT_HEADER_BYTES, parseElementHeader, parseUnsigned } from "../../audio/decoders/ebml.ts";
import type { PcmLayout } from "../../audio/decoders/pcm-layout.ts";

/** Segment, Tracks, TrackEntry, Audio, Cluster and BlockGroup, whose children are parsed in sequence. */
const PARENT_IDS = new Set([0x18538067, 0x1654ae6b, 0xae, 0xe1, 0x1f43b675, 0xa0]);
const IDS = { sampleRate: 0xb5, channelCount: 0x9f, clusterTimestamp: 0xe7, simpleBlock: 0xa3, block: 0xa1 };
/** The track number, the timestamp relative to the cluster, and flags. */
const BLOCK_HEADER_BYTES = 4;
/** Contiguous packets are joined up to this duration. It is fixed, so that every pass gives the same result. */
const JOINED_SECONDS = 0.25;
const CONTIGUITY_SECONDS = 0.002;

export interface PcmPacket {
  bytes: Uint8Array;
  layout: PcmLayout;
  startSeconds: number;
}

export async function* readPcmPackets(reader: ByteReader): AsyncGenerator<PcmPacket> {
  const layout: PcmLayout = { sampleRateHz: 0, channelCount: 1, coding: "float", sampleBytes: 4, bigEndian: false };
  const parts: Uint8Array[] = [];
  let [clusterMs, startSeconds, joinedSeconds] = [0, 0, 0];
  for (
    let head = await reader.peek(MAX_ELEMENT_HEADER_BYTES);
    head.length > 0;
    head = await reader.peek(MAX_ELEMENT_HEADER_BYTES)
  ) {
    const { id, headerBytes, size } = parseElementHeader(head);
    const body = (await reader.read(headerBytes + (PARENT_IDS.has(id) ? 0 : size))).subarray(headerBytes);
    if (body.length < size) continue;
    if (id === IDS.sampleRate) layout.sampleRateHz = toDataView(body).getFloat64(0);
    if (id === IDS.channelCount) layout.channelCount = parseUnsigned(body);
    if (id === IDS.clusterTimestamp) clusterMs = parseUnsigned(body);
    if ((id !== IDS.simpleBlock && id !== IDS.block) || size <= BLOCK_HEADER_BYTES) continue;
    const seconds = (clusterMs + toDataView(body).getInt16(1)) / 1000;
    const isContiguous = Math.abs(startSeconds + joinedSeconds - seconds) < CONTIGUITY_SECONDS;
    if (parts.length > 0 && (!isContiguous || joinedSeconds >= JOINED_SECONDS))
      yield { bytes: joinBytes(parts.splice(0)), layout, startSeconds };
    if (parts.length === 0) [startSeconds, joinedSeconds] = [seconds, 0];
    parts.push(body.subarray(BLOCK_HEADER_BYTES));
    joinedSeconds += (size - BLOCK_HEADER_BYTES) / (layout.sampleBytes * layout.channelCount * layout.sampleRateHz);
  }
  if (parts.length > 0) yield { bytes: joinBytes(parts), layout, startSeconds };
}
