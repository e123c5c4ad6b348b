/** How files are opened and hashed on the calling thread. The default is the browser's; the Node.js entry replaces it. */
import { VoxsceneError } from "../errors.ts";
import type { ModelFiles } from "../inference/pretrained.ts";
import { type ByteStream, iterateChunks } from "./streams.ts";

/** Encoded audio that can be read more than once. Disposal deletes any temporary copy. */
export interface SeekableFile extends AsyncDisposable {
  file: string | Blob;
  /** The base name, if the input was a path. */
  name?: string;
  readChunks(): AsyncIterable<Uint8Array>;
}

/** A stream to a path or a Node.js `Writable`. Disposal deletes a file that was not completed. */
export interface OutputStream extends AsyncDisposable {
  stream: WritableStream<Uint8Array>;
}

/** The members that identify a Node.js `Writable`, such as an HTTP response. */
export interface NodeWritable {
  write(chunk: Uint8Array): boolean;
  end(): unknown;
  on(event: string, listener: () => void): unknown;
}

export interface Hasher {
  update(bytes: Uint8Array): unknown;
  digest(encoding: "hex"): string;
}

export interface FilePlatform {
  createSha256(): Promise<Hasher>;
  openSeekable(audio: string | Blob | ByteStream, signal: AbortSignal | undefined): Promise<SeekableFile>;
  /** `reservedPaths` are the call's input and its other outputs, which `target` must not replace. */
  openOutput(target: string | NodeWritable, reservedPaths: readonly string[]): Promise<OutputStream>;
  /** Reads the models that `selection` names; `undefined` is the platform's default. */
  readModelFiles(selection: string | undefined): Promise<ModelFiles>;
  /** Returns the path of the entry point of `onnxruntime-node`. */
  resolveNativeRuntime(): string;
}

export let filePlatform: FilePlatform = {
  // Web Crypto cannot hash a stream, and is unavailable on pages served without TLS.
  createSha256: async () => (await import("hash-wasm")).createSHA256(),
  async openSeekable(audio, signal) {
    if (typeof audio === "string") {
      const message = `audio is the path "${audio}", which a browser cannot read. Pass a File or a Blob.`;
      throw new VoxsceneError("INVALID_INPUT", message);
    }
    const toBlob = (chunk: Uint8Array) => new Blob([chunk as BlobPart]);
    const file = new Blob(
      audio instanceof Blob ? [audio] : await Array.fromAsync(iterateChunks(audio, signal), toBlob),
    );
    return { file, readChunks: () => iterateChunks(file.stream()), async [Symbol.asyncDispose]() {} };
  },
  async openOutput() {
    const message = "separate has a path or a Node.js stream, which a browser cannot write. Pass a WritableStream.";
    throw new VoxsceneError("INVALID_OPTION", message);
  },
  resolveNativeRuntime() {
    throw new VoxsceneError("INVALID_OPTION", 'runtime is "native", which requires Node.js. Omit the option.');
  },
  async readModelFiles(selection = "auto") {
    if (selection === "auto" || selection === "builtin") return {};
    const problem = `models is "${selection}", but a browser has no installed models and cannot read a directory`;
    throw new VoxsceneError("INVALID_OPTION", `${problem}. Pass { segmentation, speaker, speakerConfig }.`);
  },
};

export function setFilePlatform(platform: FilePlatform): void {
  filePlatform = platform;
}
