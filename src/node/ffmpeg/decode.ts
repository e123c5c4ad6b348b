/** The platform decoders of Node.js: the user's ffmpeg. */
import { resolve } from "node:path";
import { ByteReader, type ByteSource } from "../../audio/bytes.ts";
import { createUnsupportedFormatError, LENGTH_TOLERANCE_SECONDS } from "../../audio/decoders/errors.ts";
import { unpackPcm } from "../../audio/decoders/pcm.ts";
import { selectTrack } from "../../audio/decoders/tracks.ts";
import { type Decoding, getBlockSeconds, type PlatformDecoder } from "../../audio/decoding.ts";
import { Timeline } from "../../audio/timeline.ts";
import { VoxsceneError } from "../../errors.ts";
import { spawnChild } from "../child-processes.ts";
import { FfmpegLog } from "./log.ts";
import { readPcmPackets } from "./output.ts";

/** The allowed demuxers. Playlist formats are excluded, since a misnamed playlist could read other files. */
const DEMUXERS =
  `aac ac3 act aiff amr ape asf ast au avi caf codec2 dsf dss dts dv eac3 flac flv g722 g723_1 g729 gsm iff
  ilbc ircam loas matroska mlp mov mp3 mpc mpc8 mpeg mpegts mxf nistsphere nut ogg oma qcp rm shn sln sox tak truehd tta
  voc w64 wav wtv wv xwma`.split(/\s+/);
/** Added to output timestamps, since the muxer would shift negative ones. */
const TIMESTAMP_OFFSET_SECONDS = 1000;
/** An input that starts at most this long before time 0 starts with codec delay. */
const MAX_DELAY_SECONDS = 0.2;

/** `-copyts` keeps the offset between tracks, and long gaps, which ffmpeg would remove from MPEG streams. */
function startFfmpeg(inputArguments: string[], trackIndex: number) {
  const general = "-nostdin -hide_banner -nostats -loglevel level+info -copyts".split(" ");
  const output = `-map 0:a:${trackIndex} -map_metadata -1 -map_chapters -1 -c:a pcm_f32le
    -output_ts_offset ${TIMESTAMP_OFFSET_SECONDS} -write_crc32 0 -f matroska pipe:1`.split(/\s+/);
  const child = spawnChild("ffmpeg", [...general, ...inputArguments, ...output]);
  return {
    ...child,
    trackIndex,
    log: new FfmpegLog(child.process.stderr),
    output: new ByteReader(child.process.stdout),
  };
}

type Ffmpeg = ReturnType<typeof startFfmpeg>;

function createDecodeError(name: string, cause: string): VoxsceneError {
  return new VoxsceneError("UNDECODABLE_AUDIO", `${name} ${cause}. Check that it plays, and export it again.`);
}

/** Rejects if ffmpeg is not installed, or does not recognise the input. */
async function waitUntilDescribed(name: string, { output, log, closed }: Ffmpeg): Promise<void> {
  await output.peek(1);
  await log.described;
  if (log.demuxer) return;
  if ((await closed) instanceof Error) throw createUnsupportedFormatError(name);
  throw createDecodeError(name, "is not in a recognised audio or video format, or is corrupt");
}

/** Time 0 is the start of the earliest track, video included. */
async function* readOutput(name: string, { output, log, closed, trackIndex }: Ffmpeg): Decoding {
  const { bitDepth, channelMask } = log.audioTracks[trackIndex]!;
  const { durationSeconds = Number.POSITIVE_INFINITY, timeReference } = log;
  const originSeconds = log.startSeconds < -MAX_DELAY_SECONDS ? log.startSeconds : Math.max(0, log.startSeconds);
  const timeline = new Timeline({ declaredSeconds: log.durationSeconds, canStartLate: log.streamCount > 1 });
  let endSeconds: number | undefined;
  for await (const packet of readPcmPackets(output)) {
    const block = unpackPcm(packet.bytes, packet.layout, 0);
    const startSeconds = packet.startSeconds - TIMESTAMP_OFFSET_SECONDS - originSeconds;
    endSeconds = Math.max(startSeconds, endSeconds ?? 0) + getBlockSeconds(block);
    yield* timeline.push({ ...block, bitDepth, progress: Math.min(1, endSeconds / durationSeconds) }, startSeconds);
  }
  yield* timeline.end();
  const status = await closed;
  if (status === null || (status !== 0 && endSeconds === undefined))
    throw createDecodeError(name, "has audio that ffmpeg cannot decode");
  const isShort = (endSeconds ?? 0) < durationSeconds - LENGTH_TOLERANCE_SECONDS;
  return { isTruncated: status !== 0 || (log.hasErrors && isShort), channelMask, timeReference };
}

async function* decodePath(path: string, file: ByteSource, requestedTrack: number | undefined): Decoding {
  const input = ["-protocol_whitelist", "file", "-format_whitelist", DEMUXERS.join(), "-i", `file:${resolve(path)}`];
  // The default track is known only from the log, and is nearly always the first.
  await using first = startFfmpeg(input, (requestedTrack ?? 1) - 1);
  await waitUntilDescribed(file.name, first);
  const { audioTracks, demuxer } = first.log;
  const { index, tracks } = selectTrack(
    file.name,
    audioTracks.map(({ isDefault }) => isDefault),
    requestedTrack,
  );
  // ffmpeg's AMR decoders drop silence frames.
  const isAmrIn3gp = demuxer!.includes("3gp") && audioTracks[index]!.codec.startsWith("amr_");
  if (index === first.trackIndex && !isAmrIn3gp) return { ...(yield* readOutput(file.name, first)), tracks };
  await first[Symbol.asyncDispose]();
  if (isAmrIn3gp) return yield* (await import("../../audio/decoders/container.ts")).decodeContainer(file, index + 1);
  await using second = startFfmpeg(input, index);
  await waitUntilDescribed(file.name, second);
  return { ...(yield* readOutput(file.name, second)), tracks };
}

/** Consumes all of `chunks` unless `stdin` closes. Rejects only if reading fails. */
async function writeChunks(chunks: AsyncIterable<Uint8Array>, stdin: Ffmpeg["process"]["stdin"]): Promise<void> {
  stdin.on("error", () => {});
  try {
    for await (const chunk of chunks) if (await new Promise((resolve) => stdin.write(chunk, resolve))) return;
  } finally {
    stdin.end();
  }
}

async function* decodeAdtsChunks(name: string, chunks: AsyncIterable<Uint8Array>): Decoding {
  await using ffmpeg = startFfmpeg(["-protocol_whitelist", "pipe", "-f", "aac", "-i", "pipe:0"], 0);
  const written = writeChunks(chunks, ffmpeg.process.stdin);
  written.catch(() => {});
  await waitUntilDescribed(name, ffmpeg);
  const summary = yield* readOutput(name, ffmpeg);
  await written;
  return summary;
}

export function createFfmpegDecoder(path: string, file: ByteSource, track: number | undefined): PlatformDecoder {
  return {
    decodeFile: () => decodePath(path, file, track),
    decodeAdts: (chunks) => decodeAdtsChunks(file.name, chunks),
  };
}
