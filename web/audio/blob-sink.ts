/** Collects a stream in the browser's blob store, which spills large blobs to disk. */
import { VoxsceneError } from "../../src/index.ts";

function throwStorageError(): never {
  const remedy = "Free some disk space, leave private browsing, or use the command line.";
  throw new VoxsceneError(
    "CANNOT_WRITE",
    `The browser has insufficient storage for the separated speech and noise. ${remedy}`,
  );
}

/** `blob` is ready once `writable` has closed. */
export function createBlobSink(): { writable: WritableStream<Uint8Array>; blob: Promise<Blob> } {
  const pipe = new TransformStream<Uint8Array, Uint8Array>();
  const writer = pipe.writable.getWriter();
  const blob = new Response(pipe.readable).blob();
  // A failure is reported through `writable`.
  blob.catch(() => {});
  const writable = new WritableStream<Uint8Array>({
    write: (bytes) => writer.write(bytes).catch(throwStorageError),
    close: () => Promise.all([writer.close(), blob]).then(() => {}, throwStorageError),
    // Firefox logs an error for an aborted body, so the partial blob is completed and left to the garbage collector.
    abort: () => writer.close(),
  });
  return { writable, blob };
}
