/** A file's bytes as a Mediabunny source. */
import { CustomSource, Logging, LogLevel } from "mediabunny";
import type { ByteSource } from "../bytes.ts";

// Mediabunny would log a warning for each codec that it cannot decode itself, such as AMR.
Logging.level = LogLevel.Silent;

export function createMediaSource(file: ByteSource): CustomSource {
  return new CustomSource({
    getSize: () => file.size,
    read: (start, end) => file.read(start, end),
    prefetchProfile: "fileSystem",
    // A failed prefetch is repeated, and reported, when its bytes are needed.
    handleUnhandledError() {},
  });
}
