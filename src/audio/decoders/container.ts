/** The audio tracks of MP4, M4A, MOV, 3GP, WebM and Matroska files, demuxed by Mediabunny. */
import {
  type EncodedPacket,
  EncodedPacketSink,
  Input,
  type InputAudioTrack,
  MATROSKA,
  MatroskaInputFormat,
  MP4,
  QTFF,
  WEBM,
} from "mediabunny";
import { VoxsceneError } from "../../errors.ts";
import type { ByteSource } from "../bytes.ts";
import { type DecodedBlock, type Decoding, getBlockSeconds } from "../decoding.ts";
import { checkLayout } from "../format.ts";
import { Timeline } from "../timeline.ts";
import { type AmrBand, createAmrCodec } from "./amr.ts";
import { disposeCodec } from "./codec.ts";
import { LENGTH_TOLERANCE_SECONDS } from "./errors.ts";
import { createMediaSource } from "./media-source.ts";
import { unpackPcm } from "./pcm.ts";
import type { PcmLayout } from "./pcm-layout.ts";
import { selectTrack } from "./tracks.ts";
import { decodeWithWebCodecs, type TimedBlock } from "./webcodecs.ts";

/** By the sample entry type of 3GP. */
const AMR_BANDS = new Map<unknown, AmrBand>([
  ["samr", "narrow"],
  ["sawb", "wide"],
]);
const PCM_CODINGS: Record<string, PcmLayout["coding"]> = {
  s: "signed",
  u: "unsigned",
  f: "float",
  ulaw: "mu-law",
  alaw: "a-law",
};

type Packets = AsyncIterable<EncodedPacket>;

async function* decodeAmrPackets(band: AmrBand, packets: Packets): AsyncGenerator<TimedBlock> {
  const codec = await createAmrCodec(band);
  using _ = disposeCodec(codec);
  for await (const { data, timestamp } of packets) {
    const { channelData, sampleRate } = codec.decode(data);
    // Discards a partial frame, which would misalign the next packet.
    codec.flush();
    const block: DecodedBlock = { channels: channelData, sampleRateHz: sampleRate, bitDepth: 16, progress: 0 };
    if (channelData.length > 0) yield { block, startSeconds: timestamp };
  }
}

async function* decodePcmPackets(layout: PcmLayout, packets: Packets): AsyncGenerator<TimedBlock> {
  for await (const { data, timestamp } of packets) {
    const bytes = data.subarray(0, data.length - (data.length % (layout.channelCount * layout.sampleBytes)));
    if (bytes.length > 0) yield { block: unpackPcm(bytes, layout, 0), startSeconds: timestamp };
  }
}

/** Parses WebCodecs' names of uncompressed formats, such as `pcm-s24be` and `ulaw`. */
function parsePcmLayout({ codec, sampleRate, numberOfChannels }: AudioDecoderConfig): PcmLayout | undefined {
  const [, kind = codec, bits = 8, bigEndian] = /^pcm-(.)(\d+)(be)?$/.exec(codec) ?? [];
  const coding = PCM_CODINGS[kind];
  const sampleBytes = Number(bits) / 8;
  return (
    coding && {
      sampleRateHz: sampleRate,
      channelCount: numberOfChannels,
      coding,
      sampleBytes,
      bigEndian: Boolean(bigEndian),
    }
  );
}

async function* decodeTrack(name: string, track: InputAudioTrack): AsyncGenerator<TimedBlock> {
  const packets = new EncodedPacketSink(track).packets();
  const band = AMR_BANDS.get(await track.getInternalCodecId());
  if (band) return yield* decodeAmrPackets(band, packets);
  const config = await track.getDecoderConfig();
  if (!config) throw new Error("The codec is unknown.");
  checkLayout(name, config.sampleRate, config.numberOfChannels);
  const layout = parsePcmLayout(config);
  yield* layout ? decodePcmPackets(layout, packets) : decodeWithWebCodecs(config, packets);
}

export function createUndecodableError(name: string, cause: unknown): VoxsceneError {
  if (cause instanceof VoxsceneError) return cause;
  const message = `${name} is corrupt, or in a format that this browser cannot decode. Convert it to WAV, or use the command line with ffmpeg.`;
  return new VoxsceneError("UNDECODABLE_AUDIO", message, { cause });
}

/** Codecs other than AMR and PCM require WebCodecs. Time 0 is the start of the earliest track, video included. */
export async function* decodeContainer(file: ByteSource, requestedTrack: number | undefined): Decoding {
  const input = new Input({ source: createMediaSource(file), formats: [MP4, QTFF, WEBM, MATROSKA] });
  try {
    const audioTracks = await input.getAudioTracks();
    const defaultFlags = await Promise.all(audioTracks.map(async (track) => (await track.getDisposition()).default));
    const { index, tracks } = selectTrack(file.name, defaultFlags, requestedTrack);
    const track = audioTracks[index]!;
    const originSeconds = Math.max(0, await input.getFirstTimestamp());
    const declaredEnd = await track.getDurationFromMetadata();
    const declaredSeconds = (declaredEnd ?? (await track.computeDuration())) - originSeconds;
    const timeline = new Timeline({ declaredSeconds, canStartLate: (await input.getTracks()).length > 1 });
    let endSeconds = 0;
    for await (const { block, startSeconds } of decodeTrack(file.name, track)) {
      endSeconds = startSeconds - originSeconds + getBlockSeconds(block);
      const progress = Math.max(0, Math.min(1, endSeconds / declaredSeconds));
      yield* timeline.push({ ...block, progress }, startSeconds - originSeconds);
    }
    yield* timeline.end();
    // Matroska declares only the duration of its longest track.
    const isShort = (seconds: number) => seconds < declaredSeconds - LENGTH_TOLERANCE_SECONDS;
    const otherTracks =
      (await input.getFormat()) instanceof MatroskaInputFormat
        ? (await input.getTracks()).filter((other) => other !== track)
        : [];
    const isTruncated = isShort(endSeconds) && isShort((await input.computeDuration(otherTracks)) - originSeconds);
    return { isTruncated, tracks };
  } catch (cause) {
    throw createUndecodableError(file.name, cause);
  } finally {
    input.dispose();
  }
}
