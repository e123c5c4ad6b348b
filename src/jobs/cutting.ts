/** Cuts time ranges out of recordings, and encodes them as separate files or as one. */
import { transfer } from "comlink";
import { type AudioContainer, type AudioEncoder, createEncoder } from "../audio/encode.ts";
import type { AudioFormat, Block } from "../audio/format.ts";
import { Resampler } from "../audio/resampler.ts";
import type { AudioSource } from "../audio/source.ts";
import { sumBy } from "../compute/lists.ts";
import { Arena } from "../compute/matrix.ts";
import type { JobContext } from "../engines/task.ts";
import { VoxsceneError } from "../errors.ts";
import { openPostedAudio, type PostedAudio } from "./input.ts";

/** A result's times are rounded, so its last turn may end this much after the last sample. */
const MAX_SHORTFALL_SECONDS = 0.01;
/** The bit depth of a file that joins several recordings, whose own depths are unknown when its header is written. */
const JOINED_BIT_DEPTH = 24;

/** One clip, in samples at the output rate. */
export interface Cut {
  startSample: number;
  sampleCount: number;
  /** The 1-based channel to keep; by default all. */
  channel: number | undefined;
  /** The silence that precedes it in its file. */
  gapSamples: number;
  fileIndex: number;
}

export type OutputLayout = Pick<AudioFormat, "sampleRateHz" | "channelCount">;

export interface CuttingRequest {
  /** Each source's cuts are sorted and disjoint. The cuts of one file are consecutive, and have one layout. */
  sources: { layout: OutputLayout; cuts: Cut[] }[];
  format: AudioContainer;
}

export interface CuttingServices {
  /** Called once for each source, in order, after the previous one was closed. */
  openSource(index: number): Promise<PostedAudio>;
  writeFile(index: number, bytes: Uint8Array): Promise<void>;
}

async function* readResampledBlocks(source: AudioSource, rateHz: number): AsyncGenerator<Block> {
  const { sampleRateHz, channelCount } = source.format;
  if (sampleRateHz === rateHz) return yield* source.readBlocks();
  using arena = new Arena();
  const resamplers = Array.from({ length: channelCount }, () => new Resampler(arena, sampleRateHz, rateHz));
  for await (const block of source.readBlocks()) yield resamplers.map((filter, index) => filter.push(block[index]!));
  yield resamplers.map((filter) => filter.end());
}

function createSilence(sampleCount: number): Block {
  return [new Float32Array(sampleCount)];
}

/** Yields exactly `gapSamples + sampleCount` samples for each cut. It stops decoding after the last one. */
async function* iterateCutBlocks(source: AudioSource, rateHz: number, cuts: readonly Cut[]) {
  await using blocks = readResampledBlocks(source, rateHz);
  let block = createSilence(0);
  let blockStart = 0;
  for (const cut of cuts) {
    if (cut.gapSamples > 0) yield { cut, block: createSilence(cut.gapSamples) };
    const end = cut.startSample + cut.sampleCount;
    for (let position = cut.startSample; position < end;) {
      const blockEnd = blockStart + block[0]!.length;
      if (position < blockEnd) {
        const channels = cut.channel ? [block[Math.min(cut.channel, block.length) - 1]!] : block;
        yield { cut, block: channels.map((samples) => samples.subarray(position - blockStart, end - blockStart)) };
        position = blockEnd;
        continue;
      }
      const next = await blocks.next();
      if (next.done && end - blockEnd > MAX_SHORTFALL_SECONDS * rateHz) {
        const times = `ends at ${(blockEnd / rateHz).toFixed(3)} s, before a turn's end at ${(end / rateHz).toFixed(3)} s`;
        throw new VoxsceneError("INVALID_INPUT", `${source.name} ${times}. Pass the audio of this result.`);
      }
      [block, blockStart] = [next.done ? createSilence(end - blockEnd) : next.value, blockEnd];
    }
  }
}

export async function cutClips({ sources, format }: CuttingRequest, context: JobContext, services: CuttingServices) {
  const countSamples = (cuts: readonly Cut[]) => sumBy(cuts, (cut) => cut.gapSamples + cut.sampleCount);
  const allCuts = sources.flatMap(({ cuts }) => cuts);
  const cutsByFile = Map.groupBy(allCuts, ({ fileIndex }) => fileIndex);
  const totalCount = countSamples(allCuts);
  const isJoiningSources = sources.length > 1 && cutsByFile.size === 1;
  const send = (fileIndex: number, bytes: Uint8Array<ArrayBuffer>) =>
    services.writeFile(fileIndex, transfer(bytes, [bytes.buffer]));
  let output: { encoder: AudioEncoder; remainingCount: number } | undefined;
  let doneCount = 0;
  for (const [index, { layout, cuts }] of sources.entries()) {
    await using source = await openPostedAudio(await services.openSource(index));
    const bitDepth = isJoiningSources ? JOINED_BIT_DEPTH : source.format.bitDepth;
    for await (const { cut, block } of iterateCutBlocks(source, layout.sampleRateHz, cuts)) {
      if (!output) {
        const sampleCount = countSamples(cutsByFile.get(cut.fileIndex)!);
        output = { encoder: createEncoder(format, { ...layout, bitDepth }, sampleCount), remainingCount: sampleCount };
        await send(cut.fileIndex, output.encoder.header);
      }
      // A source with fewer channels than the file repeats its own.
      const channels = Array.from({ length: layout.channelCount }, (_, channel) => block[channel % block.length]!);
      await send(cut.fileIndex, output.encoder.push(channels));
      doneCount += block[0]!.length;
      context.reportProgress(doneCount / totalCount);
      output.remainingCount -= block[0]!.length;
      if (output.remainingCount > 0) continue;
      await send(cut.fileIndex, output.encoder.end());
      output = undefined;
    }
  }
}
