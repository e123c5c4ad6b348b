/** Converts every accepted type of audio input to one that a worker can read more than once. */
import * as z from "zod";
import type { Pcm } from "../audio/format.ts";
import { VoxsceneError } from "../errors.ts";
import type { PostedAudio } from "../jobs/input.ts";
import { compactView } from "../workers/compact-view.ts";
import { computeSha256 } from "./hash.ts";
import { filePlatform } from "./platform.ts";
import { type Int16Pcm, interleave, type RawAudio, wrapInWav } from "./raw-audio.ts";
import { type ByteStream, isStream } from "./streams.ts";

export type { Pcm };

/** A path (in Node.js), an audio file's bytes in a Blob, an array or a stream, or samples. */
export type AudioInput = string | Blob | Uint8Array | ArrayBuffer | ByteStream | Pcm | Int16Pcm | RawAudio;

export const channelOptions = z.strictObject({
  channel: z.int().min(1).optional().describe("use only this 1-based channel; by default all channels are downmixed"),
});

export const trackOptions = z.strictObject({
  track: z
    .int()
    .min(1)
    .optional()
    .describe("read this 1-based audio track; by default the one that a player would play"),
});

/** Options that select a part of a file's audio. */
export const selectionOptions = channelOptions.extend(trackOptions.shape);

export interface OpenedAudio extends AsyncDisposable {
  posted: PostedAudio;
  name: string | null;
  /** Returns the output of `job` and the audio's SHA-256, which is computed concurrently. */
  awaitWithHash<Output>(job: Promise<Output>): Promise<[Output, string]>;
}

/** True if `audio` has channels of one length that are all of `arrayType`. */
function hasChannels(audio: unknown, arrayType: typeof Float32Array | typeof Int16Array): boolean {
  const { channels, sampleRateHz } = (audio ?? {}) as Partial<Pcm>;
  const isChannel = (samples: unknown) => samples instanceof arrayType && samples.length === channels![0]!.length;
  return Array.isArray(channels) && channels.length > 0 && channels.every(isChannel) && Number.isInteger(sampleRateHz);
}

/** Returns the value to post, and the bytes that the caller passed, for hashing. */
function convertSamples(audio: Pcm | Int16Pcm | RawAudio): [data: Pcm | Blob, parts: ArrayBufferView[]] {
  if (hasChannels(audio, Float32Array)) {
    const { channels, sampleRateHz } = audio as Pcm;
    return [{ channels: channels.map(compactView), sampleRateHz }, channels];
  }
  if (hasChannels(audio, Int16Array)) return [wrapInWav(interleave(audio as Int16Pcm)), (audio as Int16Pcm).channels];
  if (Object.hasOwn(Object(audio), "samples")) return [wrapInWav(audio as RawAudio), [(audio as RawAudio).samples]];
  const acceptedTypes =
    "a path, a Blob, bytes, a byte stream, { samples, sampleRateHz }, or { channels, sampleRateHz }";
  const rule = "with Float32Arrays or Int16Arrays of equal length and an integer sampleRateHz";
  throw new VoxsceneError("INVALID_INPUT", `audio has an unsupported type. Pass ${acceptedTypes} ${rule}.`);
}

/** An error of `job` takes precedence, since it is more specific, and aborts the hashing. */
function createHashAwaiter(chunks: () => Parameters<typeof computeSha256>[0]): OpenedAudio["awaitWithHash"] {
  return async (job) => {
    const controller = new AbortController();
    job.catch(() => controller.abort());
    const hash = computeSha256(chunks(), controller.signal);
    await Promise.allSettled([job, hash]);
    return [await job, await hash];
  };
}

export async function openAudioInput(
  input: AudioInput,
  signal: AbortSignal | undefined,
  track?: number,
): Promise<OpenedAudio> {
  const audio = input instanceof Uint8Array || input instanceof ArrayBuffer ? new Blob([input as BlobPart]) : input;
  if (typeof audio !== "string" && !(audio instanceof Blob) && !isStream(audio)) {
    const [data, parts] = convertSamples(audio);
    const posted = { data, displayName: "The audio", track };
    return {
      posted,
      name: null,
      awaitWithHash: createHashAwaiter(() => parts),
      async [Symbol.asyncDispose]() {},
    };
  }
  const seekable = await filePlatform.openSeekable(audio, signal);
  const name = seekable.name ?? (audio as Partial<File>).name ?? null;
  const posted = { data: seekable.file, displayName: typeof audio === "string" ? audio : (name ?? "The audio"), track };
  return {
    posted,
    name,
    awaitWithHash: createHashAwaiter(seekable.readChunks),
    [Symbol.asyncDispose]: seekable[Symbol.asyncDispose],
  };
}
