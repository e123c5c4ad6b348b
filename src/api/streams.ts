/** One iteration interface for web streams and async iterables, such as Node.js streams. */
import { createAbortedError, throwIfAborted } from "../errors.ts";
import { onAbort } from "../workers/abort.ts";

export type Stream<Chunk> = ReadableStream<Chunk> | AsyncIterable<Chunk>;
export type ByteStream = Stream<Uint8Array>;

export function isStream(value: unknown): value is Stream<unknown> {
  return value instanceof ReadableStream || Symbol.asyncIterator in Object(value);
}

function getIterator<Chunk>(stream: Stream<Chunk>): {
  next(): Promise<IteratorResult<Chunk, unknown>>;
  end(): unknown;
} {
  if (stream instanceof ReadableStream) {
    const reader = stream.getReader();
    return { next: () => reader.read(), end: () => reader.cancel() };
  }
  const iterator = stream[Symbol.asyncIterator]();
  return { next: () => iterator.next(), end: () => iterator.return?.() };
}

/** Aborting `signal` rejects immediately, even while a read is pending. */
export async function* iterateChunks<Chunk>(stream: Stream<Chunk>, signal?: AbortSignal): AsyncGenerator<Chunk> {
  const iterator = getIterator(stream);
  let interrupt: (reason: unknown) => void = () => {};
  const removeAbortListener = onAbort(signal, () => interrupt(createAbortedError(signal!)));
  try {
    for (;;) {
      throwIfAborted(signal);
      const { promise, resolve, reject } = Promise.withResolvers<IteratorResult<Chunk, unknown>>();
      interrupt = reject;
      iterator.next().then(resolve, reject);
      const result = await promise;
      if (result.done) return;
      yield result.value;
    }
  } finally {
    removeAbortListener();
    // Not awaited: `return` waits for a pending read.
    Promise.resolve(iterator.end()).catch(() => {});
  }
}
