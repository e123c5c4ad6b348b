/** `listen --speech-out`: cleans the input on its own thread, beside the analysis. */
import { Writable } from "node:stream";
import { createSpeechStream, speechStreamOptions, suppressionOptions } from "../api/speech-stream.ts";
import type { ByteStream } from "../api/streams.ts";
import { VoxsceneError } from "../errors.ts";
import { openGrowingWav } from "../node/growing-wav.ts";
import { pickOptions } from "../options.ts";

export interface SpeechOutputFlags {
  speechOut?: string;
  force?: boolean;
}

/** The analysis may lag behind the cleaned audio by this much input. */
const MAX_LAG_BYTES = 2 ** 24;

/** Returns `undefined` without `--speech-out`. */
export async function openSpeechOutput(flags: SpeechOutputFlags) {
  const { speechOut, force = false } = flags;
  if (speechOut === undefined) {
    if (!force && Object.keys(pickOptions(suppressionOptions, flags)).length === 0) return undefined;
    const message = "--force, --strength and --max-attenuation apply to --speech-out. Add it, or omit them.";
    throw new VoxsceneError("INVALID_OPTION", message);
  }
  if (speechOut !== "-") return openGrowingWav(speechOut, force);
  if (process.stdout.isTTY) {
    const message = "--speech-out is -, but standard output is a terminal. Pipe it to a player, or name a file.";
    throw new VoxsceneError("INVALID_OPTION", message);
  }
  return { stream: Writable.toWeb(process.stdout) as WritableStream<Uint8Array>, async [Symbol.asyncDispose]() {} };
}

export async function enhanceAndAnalyze(
  audio: AsyncIterable<Uint8Array>,
  flags: SpeechOutputFlags,
  output: WritableStream<Uint8Array>,
  analyze: (audio: ByteStream) => Promise<void>,
): Promise<void> {
  const lagStrategy = new ByteLengthQueuingStrategy({ highWaterMark: MAX_LAG_BYTES });
  const analysisInput = new TransformStream<Uint8Array, Uint8Array>({}, undefined, lagStrategy);
  const format = flags.speechOut === "-" ? undefined : "wav";
  const speech = createSpeechStream({ ...pickOptions(speechStreamOptions, flags), format });
  const writers = [speech.writable.getWriter(), analysisInput.writable.getWriter()];
  async function copyInput(): Promise<void> {
    for await (const chunk of audio) await Promise.all(writers.map((writer) => writer.write(chunk)));
    await Promise.all(writers.map((writer) => writer.close()));
  }
  try {
    await Promise.all([speech.readable.pipeTo(output), analyze(analysisInput.readable), copyInput()]);
  } catch (error) {
    await Promise.allSettled(writers.map((writer) => writer.abort(error)));
    throw error;
  }
}
