/** Detects where one file ends and a concatenated one starts. */
import { ADTS_SYNTAX } from "./adts-frames.ts";
import { isSynchronized } from "./frames.ts";
import { MP3_SYNTAX } from "./mp3-frames.ts";
import { getId3Bytes, hasSignature } from "./signatures.ts";

/** True if `head` starts with an ID3 tag, or with audio in a built-in format. */
export function isFileStart(head: Uint8Array): boolean {
  return (
    hasSignature(head) ||
    getId3Bytes(head) > 0 ||
    [MP3_SYNTAX, ADTS_SYNTAX].some((syntax) => isSynchronized(head, 0, syntax))
  );
}
