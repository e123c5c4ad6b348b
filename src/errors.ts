/** Machine-readable error categories. Codes are stable; messages may change. */
export type ErrorCode =
  | "ABORTED"
  | "DISPOSED"
  | "INVALID_OPTION"
  | "INVALID_INPUT"
  | "FILE_NOT_FOUND"
  | "CANNOT_READ"
  | "CANNOT_WRITE"
  | "NO_AUDIO"
  | "UNDECODABLE_AUDIO"
  | "FFMPEG_NEEDED"
  | "LIMIT_EXCEEDED"
  | "INVALID_LABELS"
  | "INVALID_RESULT"
  | "DAMAGED_LIBRARY"
  | "NEWER_LIBRARY"
  | "LIBRARY_BUSY"
  | "LIBRARY_NEEDED"
  | "EMPTY_SOURCE"
  | "SOURCE_NOT_FOUND"
  | "SOURCE_EXISTS"
  | "MODEL_NOT_FOUND"
  | "INVALID_MODEL"
  | "DOWNLOAD_FAILED"
  | "MODELS_BUSY"
  | "INTERNAL";

/** An error that the caller can handle. Its message is one line: the value, the rule and the remedy. */
export class VoxsceneError extends Error {
  override readonly name = "VoxsceneError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function createAbortedError(signal: AbortSignal): VoxsceneError {
  return new VoxsceneError("ABORTED", "The operation was aborted by its signal.", { cause: signal.reason });
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw createAbortedError(signal);
}
