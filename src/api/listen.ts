/** Live analysis, on the calling thread: streams audio to a worker and yields its events. */
import * as z from "zod";
import { MAX_CHANNELS, MAX_RATE_HZ, MIN_RATE_HZ } from "../audio/format.ts";
import { RAW_ENCODING_NAMES } from "../audio/raw.ts";
import { analysisOptions, type LearningOptions } from "../engines/options.ts";
import { VoxsceneError } from "../errors.ts";
import type { ApiJobs } from "../jobs/index.ts";
import type { LiveInput } from "../jobs/listen.ts";
import { parseOptions, pickOptions } from "../options.ts";
import type { LiveEvent } from "../result/spans.ts";
import { onAbort } from "../workers/abort.ts";
import { compactView } from "../workers/compact-view.ts";
import type { Pool } from "../workers/pool.ts";
import type { Control } from "../workers/progress.ts";
import { channelOptions } from "./input.ts";
import type { LoadedLibrary } from "./loaded-library.ts";
import { isStream, iterateChunks, type Stream } from "./streams.ts";

export const liveInputOptions = z.strictObject({
  rate: z.int().min(MIN_RATE_HZ).max(MAX_RATE_HZ).optional().describe("read raw PCM at this sample rate, in Hz"),
  channels: z.int().min(1).max(MAX_CHANNELS).default(1).describe("raw PCM: the number of interleaved channels"),
  encoding: z.enum(RAW_ENCODING_NAMES).default("s16le").describe("raw PCM: the sample format, by ffmpeg's name"),
  ...channelOptions.shape,
});

export const listenOptions = liveInputOptions.extend(
  analysisOptions.pick({ confidence: true, placeConfidence: true, closedSet: true }).shape,
);

export function toLiveInput({ rate, channels, encoding, channel }: z.output<typeof liveInputOptions>): LiveInput {
  return { raw: rate ? { sampleRateHz: rate, channelCount: channels, encoding } : undefined, channel };
}

/** The bytes of a WAV file or of raw PCM, or interleaved samples as integers or floats, in chunks of any size. */
export type LiveAudio = Stream<Uint8Array> | Stream<Int16Array> | Stream<Float32Array>;

/** Raw PCM and samples require `rate`; WAV input takes its format from the header. */
export type ListenOptions = z.input<typeof listenOptions> & Pick<Control, "signal">;

interface AnalyzerState {
  learning: LearningOptions;
  pool: Pool<ApiJobs>;
  library: LoadedLibrary;
  disposal: AbortSignal;
}

export async function* streamLiveEvents(audio: LiveAudio, { signal, ...options }: ListenOptions, state: AnalyzerState) {
  if (!isStream(audio)) {
    throw new VoxsceneError(
      "INVALID_INPUT",
      "audio is not a stream; listen requires a ReadableStream or an async iterable of chunks.",
    );
  }
  const parsed = parseOptions(listenOptions, options);
  const thresholds = analysisOptions.parse(pickOptions(analysisOptions, parsed));
  const input = { ...toLiveInput(parsed), learning: state.learning, libraryId: state.library.id, options: thresholds };
  const pool = state.pool.createDedicatedPool();
  const readController = new AbortController();
  const chunks = iterateChunks<ArrayBufferView>(audio, readController.signal);
  const { readable, writable } = new TransformStream<LiveEvent, LiveEvent>();
  const writer = writable.getWriter();
  const services = {
    getSources: () => state.library.sources,
    read: async () => compactView((await chunks.next()).value),
    emit: (event: LiveEvent) => writer.write(event),
  };
  const removeDisposalListener = onAbort(state.disposal, () => pool[Symbol.dispose]());
  pool
    .run("listen", input, { signal }, services)
    .then(
      () => writer.close(),
      (error) => writer.abort(error),
    )
    .catch(() => {});
  try {
    yield* iterateChunks(readable);
  } finally {
    removeDisposalListener();
    readController.abort();
    pool[Symbol.dispose]();
    await chunks.return(undefined);
  }
}
