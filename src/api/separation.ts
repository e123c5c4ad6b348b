/** Forwards separated audio from a worker to the caller's streams. */
import * as z from "zod";
import { MAX_RATE_HZ, MIN_RATE_HZ } from "../audio/format.ts";
import { analysisOptions } from "../engines/options.ts";
import { VoxsceneError } from "../errors.ts";
import type { SeparationPlan } from "../jobs/analysis.ts";
import type { Track, TrackData, WriteTrack } from "../jobs/tracks.ts";
import { parseOptions, pickOptions } from "../options.ts";
import type { AnalysisResult } from "../result/result.ts";
import { checkSameRecording } from "./recording-check.ts";

export const TRACKS = ["speech", "noise"] as const;

export const formatOptions = z.strictObject({
  format: z.enum(["wav", "flac"]).default("wav").describe("the format of separated audio"),
  outputRate: z.int().min(MIN_RATE_HZ).max(MAX_RATE_HZ).optional().describe("resample separated audio to this many Hz"),
  mono: z.boolean().default(false).describe("downmix separated audio to one channel"),
});

/** The options of an analysis that affect only its separated audio. */
export const gainOptions = analysisOptions.pick({
  strength: true,
  maxAttenuation: true,
  preset: true,
  keepMusic: true,
});

/**
 * Destinations of the separated audio; any may be omitted. Without `outputRate` and `mono`, the files have the input's
 * rate, channels and length; speech and noise sum to it, and the stems to the speech. The streams are closed when the
 * analysis completes. If it fails before its first write, they are unlocked and left open; after that, or on
 * cancellation, they are aborted.
 */
export interface Separation extends z.input<typeof formatOptions> {
  speech?: WritableStream<Uint8Array> | undefined;
  noise?: WritableStream<Uint8Array> | undefined;
  /** Receives the speech as 16 kHz mono samples, which speech recognisers take. */
  samples?: WritableStream<Float32Array> | undefined;
  /** Called once for each speaker's label, in order. A label is arbitrary text, and not a safe file name. */
  stems?: ((label: string) => WritableStream<Uint8Array> | Promise<WritableStream<Uint8Array>>) | undefined;
  /** The result whose spans are used instead of new ones. @internal */
  result?: AnalysisResult | undefined;
}

function createStreamError(): VoxsceneError {
  const rule = "speech, noise and samples take a WritableStream, stems takes a function that returns one";
  return new VoxsceneError("INVALID_OPTION", `separate has no valid output stream; ${rule}, and one is required.`);
}

function getWriter(stream: unknown): WritableStreamDefaultWriter<TrackData> {
  if (stream instanceof WritableStream) return stream.getWriter();
  throw createStreamError();
}

export async function withSeparation(
  separation: Separation | undefined,
  analyze: (plan: SeparationPlan, write: WriteTrack) => Promise<AnalysisResult>,
): Promise<AnalysisResult> {
  const { speech, noise, samples, stems, result, ...options } = separation ?? {};
  const streams = { speech, noise, samples };
  const tracks = ([...TRACKS, "samples"] as const).filter((track) => streams[track]);
  const hasOutput = stems ? typeof stems === "function" : tracks.length > 0;
  if (separation && !(hasOutput && tracks.every((track) => streams[track] instanceof WritableStream)))
    throw createStreamError();
  const namedWriters = new Map(tracks.map((track) => [track, getWriter(streams[track])]));
  const writers = [...namedWriters.values()];
  const stemWriters = new Map<string, Promise<(typeof writers)[number]>>();
  async function openStem(label: string) {
    const writer = getWriter(await stems!(label));
    writers.push(writer);
    return writer;
  }
  let hasWritten = false;
  async function write(track: Track, data: TrackData): Promise<void> {
    hasWritten = true;
    const writer =
      typeof track === "string"
        ? namedWriters.get(track)!
        : await stemWriters.getOrInsertComputed(track.label, openStem);
    return writer.write(data);
  }
  try {
    const spans = result && {
      backgrounds: result.backgrounds,
      turns: result.turns.map((turn) => ({ snrDb: 0, ...turn })),
      music: result.music,
    };
    const plan = { ...parseOptions(formatOptions, options), tracks, hasStems: Boolean(stems), spans };
    const output = await analyze(plan as SeparationPlan, write);
    if (result) checkSameRecording(result, output.input.sha256, output.input.name ?? "The audio");
    await Promise.all(writers.map((writer) => writer.close()));
    return result ? { ...result, options: output.options } : output;
  } catch (error) {
    const isCancelled = error instanceof VoxsceneError && (error.code === "ABORTED" || error.code === "DISPOSED");
    for (const writer of writers) {
      // Not awaited: `abort` waits for a pending write, which may never settle.
      if (hasWritten || isCancelled) writer.abort(error).catch(() => {});
      else writer.releaseLock();
    }
    throw error;
  }
}

/** Returns the options of the analysis that separates the recording of `result` again, with other gain options. */
export function createReseparationOptions<Options extends object>(result: AnalysisResult, options: Options) {
  if (!(result?.input && result.turns))
    throw new VoxsceneError("INVALID_INPUT", "result is not a result. Pass one from analyze or parseResult.");
  const { channel, track, range, channelNames } = result.input;
  const isGainOption = ([name]: [string, unknown]) => name in gainOptions.shape;
  const storedOptions = Object.fromEntries(Object.entries(result.options).filter((entry) => !isGainOption(entry)));
  const outputs = Object.fromEntries(Object.entries(options).filter((entry) => !isGainOption(entry)));
  return {
    ...pickOptions(analysisOptions, { ...storedOptions, range, channelNames }),
    ...pickOptions(gainOptions, options),
    channel: channel ?? undefined,
    track,
    separate: { ...outputs, result },
  };
}
