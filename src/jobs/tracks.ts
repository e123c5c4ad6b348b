/** The second pass's outputs: converts and encodes separated blocks, and sends them to the caller. */
import { transfer } from "comlink";
import { type AudioContainer, createEncoder } from "../audio/encode.ts";
import type { AudioFormat, AudioMetadata, Block } from "../audio/format.ts";
import { adaptMetadata } from "../audio/metadata.ts";
import { AnalysisConverter } from "../audio/recording.ts";
import type { SeparatedBlock } from "../audio/separate.ts";
import type { StemSplitter } from "../audio/stems.ts";
import { concatenate } from "../compute/concatenate.ts";
import { Arena } from "../compute/matrix.ts";
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";

/** `samples` is the speech at the analysis rate in mono, without a container. */
export type TrackName = keyof SeparatedBlock | "samples";
/** A named track, or one label's stem. */
export type Track = TrackName | { label: string };
export type TrackData = Uint8Array<ArrayBuffer> | Float32Array<ArrayBuffer>;
export type WriteTrack = (track: Track, data: TrackData) => Promise<void>;

/** The format of separated files. Their rate and channels are the input's unless given. */
export interface TrackFormat {
  format: AudioContainer;
  outputRate?: number | undefined;
  mono?: boolean | undefined;
}

/** The separated audio, as far as it determines the files' headers. */
export interface TrackSource {
  format: AudioFormat;
  sampleCount: number;
  metadata: AudioMetadata;
  /** The 1-based channel that was analysed, if only one was. A mono track has that channel alone. */
  channel: number | undefined;
}

interface TrackEncoder {
  header?: TrackData;
  push(block: Block): TrackData;
  end(): TrackData[];
}

/** Resamples each channel, or their mean with the polarities of the engines' downmix. */
function createConverter(arena: Arena, { format, channel }: TrackSource, rateHz: number, isMono: boolean) {
  const channels = isMono ? [channel] : Array.from({ length: format.channelCount }, (_, index) => index + 1);
  const converters = channels.map((number) => new AnalysisConverter(arena, format, number, rateHz));
  const gain = channels[0] ? 1 : 1 / format.channelCount;
  const joinParts = (parts: Iterable<Float32Array>) => concatenate([...parts]).map((value) => gain * value);
  return {
    push: (block: Block) => converters.map((converter) => joinParts(converter.push(block))),
    end: () => converters.map((converter) => joinParts(converter.end())),
  };
}

function createSampleEncoder(arena: Arena, source: TrackSource): TrackEncoder {
  const converter = createConverter(arena, source, ANALYSIS_RATE_HZ, true);
  return { push: (block) => converter.push(block)[0]!, end: converter.end };
}

function createFileEncoder(arena: Arena, source: TrackSource, options: TrackFormat): TrackEncoder {
  const input = source.format;
  const { outputRate: sampleRateHz = input.sampleRateHz, mono = false } = options;
  const format = { ...input, sampleRateHz, channelCount: mono ? 1 : input.channelCount };
  const sampleCount = Math.ceil((source.sampleCount * sampleRateHz) / input.sampleRateHz);
  const encoder = createEncoder(options.format, format, sampleCount, adaptMetadata(source.metadata, input, format));
  if (sampleRateHz === input.sampleRateHz && format.channelCount === input.channelCount)
    return { ...encoder, end: () => [encoder.end()] };
  const converter = createConverter(arena, source, sampleRateHz, mono);
  return {
    header: encoder.header,
    push: (block) => encoder.push(converter.push(block)),
    end: () => [encoder.push(converter.end()), encoder.end()],
  };
}

export async function writeTracks(
  source: TrackSource,
  blocks: AsyncIterable<SeparatedBlock>,
  { tracks, splitter, ...format }: TrackFormat & { tracks: readonly TrackName[]; splitter: StemSplitter | undefined },
  { write, reportProgress }: { write: WriteTrack; reportProgress(progress: number): void },
): Promise<void> {
  using arena = new Arena();
  const outputs = [...tracks, ...(splitter?.labels ?? []).map((label) => ({ label }))].map((track) => ({
    track,
    encoder: track === "samples" ? createSampleEncoder(arena, source) : createFileEncoder(arena, source, format),
  }));
  const send = (track: Track, data: TrackData | undefined) =>
    data?.length && write(track, transfer(data, [data.buffer]));
  // One block is written while the next is computed.
  let pendingWrites = Promise.all(outputs.map(({ track, encoder }) => send(track, encoder.header)));
  let doneCount = 0;
  for await (const { speech, noise } of blocks) {
    const parts = [...tracks.map((track) => (track === "noise" ? noise : speech)), ...(splitter?.split(speech) ?? [])];
    await pendingWrites;
    pendingWrites = Promise.all(outputs.map(({ track, encoder }, index) => send(track, encoder.push(parts[index]!))));
    doneCount += speech[0]!.length;
    reportProgress(doneCount / source.sampleCount);
  }
  await pendingWrites;
  for (const { track, encoder } of outputs) for (const data of encoder.end()) await send(track, data);
}
