/** Live enhancement, on the calling thread: a `TransformStream` around a worker. */
import * as z from "zod";
import { analysisOptions } from "../engines/options.ts";
import type { ApiJobs } from "../jobs/index.ts";
import { parseOptions } from "../options.ts";
import { compactView } from "../workers/compact-view.ts";
import { Pool } from "../workers/pool.ts";
import type { Control } from "../workers/progress.ts";
import { liveInputOptions, toLiveInput } from "./listen.ts";

export const suppressionOptions = analysisOptions.pick({ strength: true, maxAttenuation: true });
export const speechStreamOptions = liveInputOptions.extend({
  ...suppressionOptions.shape,
  format: z.enum(["wav", "raw"]).optional().describe("whether output bytes have a WAV header; by default as the input"),
});

export type SpeechStreamOptions = z.input<typeof speechStreamOptions> & Pick<Control, "signal">;

/**
 * Removes the noise from live audio, with at most 250 ms of delay, on a dedicated thread. It reads what `listen` reads,
 * and yields chunks of the same type, with the input's rate, channels and total length. A write completes when its
 * output has been enqueued. The thread ends when the stream closes or is aborted.
 */
export function createSpeechStream<Chunk extends Uint8Array | Int16Array | Float32Array = Uint8Array>({
  signal,
  ...options
}: SpeechStreamOptions = {}): TransformStream<Chunk, Chunk> {
  const { strength, maxAttenuation, format, ...inputOptions } = parseOptions(speechStreamOptions, options);
  const request = { ...toLiveInput(inputOptions), options: { strength, maxAttenuation }, format };
  const pool = new Pool<ApiJobs>(1);
  // The worker and the stream take turns: each read is answered by one chunk, and completes the previous write.
  let nextChunk = Promise.withResolvers<Chunk | undefined>();
  let nextRead = Promise.withResolvers<void>();
  let arrayType: new (buffer: ArrayBuffer) => unknown;
  let job: Promise<void>;
  async function read(): Promise<Chunk | undefined> {
    nextRead.resolve();
    const chunk = await nextChunk.promise;
    if (chunk !== undefined) nextChunk = Promise.withResolvers();
    return compactView(chunk);
  }
  const transformer: Transformer<Chunk, Chunk> & { cancel(): void } = {
    async start(controller) {
      const write = ({ buffer }: Uint8Array<ArrayBuffer>) => controller.enqueue(new arrayType(buffer) as Chunk);
      job = pool.run("enhanceStream", request, { signal }, { read, write });
      job
        .catch((error) => controller.error(error))
        .finally(() => {
          pool[Symbol.dispose]();
          nextRead.resolve();
        });
      await nextRead.promise;
    },
    async transform(chunk) {
      arrayType ??= [Int16Array, Float32Array].find((type) => chunk instanceof type) ?? Uint8Array;
      nextRead = Promise.withResolvers();
      // `undefined` would end the input.
      nextChunk.resolve(chunk ?? (null as never));
      await nextRead.promise;
    },
    flush() {
      nextChunk.resolve(undefined);
      return job;
    },
    cancel: () => pool[Symbol.dispose](),
  };
  return new TransformStream(transformer);
}
