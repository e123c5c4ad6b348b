/** Live enhancement in a worker. */
import { transfer } from "comlink";
import { createRawEncoder } from "../audio/encoders/raw.ts";
import { createRawWavHeader, type RawPcm } from "../audio/raw.ts";
import { toRecording } from "../audio/recording.ts";
import { type SeparationOptions, separate } from "../audio/separate.ts";
import { LiveMasker } from "../engines/default/live-enhancement.ts";
import type { JobContext } from "../engines/task.ts";
import { type LiveInput, type LiveReader, openLiveInput } from "./listen.ts";

export interface LiveSpeechRequest extends LiveInput {
  options: SeparationOptions & { strength: number };
  /** By default that of the input. */
  format: "wav" | "raw" | undefined;
}

const ENCODINGS_BY_BIT_DEPTH = { 16: "s16le", 24: "s24le", 32: "f32le" } as const;
/**
 * Shorter than the downmix's window, so that each masker receives one window at a time and the output is independent of
 * the sizes of the input's chunks.
 */
const MAX_BLOCK_SECONDS = 0.04;

/** Each channel has its own mask, since it may hold another party of a call. */
export async function enhanceStream(
  { raw, channel, options, format }: LiveSpeechRequest,
  _: JobContext,
  services: LiveReader & { write(bytes: Uint8Array): Promise<void> },
): Promise<void> {
  const { source: openedSource, rawFormat } = await openLiveInput(raw, services, MAX_BLOCK_SECONDS);
  await using source = openedSource;
  const { sampleRateHz, channelCount, bitDepth } = source.format;
  const { bandwidthHz } = toRecording(source, channel);
  const createMasker = () => new LiveMasker(bandwidthHz, options.strength);
  const channels = channel ? [channel] : Array.from({ length: channelCount }, (_, index) => index + 1);
  const maskSources = channels.map((channelNumber) => ({ channel: channelNumber, createMasker }));
  const output: RawPcm = rawFormat ?? { sampleRateHz, channelCount, encoding: ENCODINGS_BY_BIT_DEPTH[bitDepth] };
  const encode = createRawEncoder(output);
  const write = (bytes: Uint8Array<ArrayBuffer>) => services.write(transfer(bytes, [bytes.buffer]));
  if (format ? format === "wav" : !rawFormat) await write(createRawWavHeader(output, Number.POSITIVE_INFINITY));
  for await (const { speech } of separate(source, maskSources, options)) await write(encode(speech));
}
