/** ONNX inference on one thread, with no network or file access. The default runtime is `onnxruntime-web`. */
import { VoxsceneError } from "../errors.ts";

export interface OnnxSession {
  /**
   * Runs the model on its first input and returns its first output, whatever their names. Both are row-major.
   * Concurrent calls are queued, and `values` may be modified as soon as the call returns.
   * @throws `INVALID_MODEL` if the model rejects the input, or its output is not float32.
   */
  run(values: Float32Array, shape: readonly number[]): Promise<{ values: Float32Array; shape: readonly number[] }>;
}

export interface ModelFile {
  /** The file's path or option name, for error messages. */
  name: string;
  /** A `Blob` is posted to workers without a copy, and cannot change after it is hashed. */
  blob: Blob;
  sha256: string;
}

type RunSession = (
  values: Float32Array,
  shape: readonly number[],
) => Promise<{ type: string; data: unknown; dims: readonly number[] }>;

/** A build of ONNX Runtime. A session maps a model's first input to its first output. */
export interface OnnxRuntime {
  createSession(model: ArrayBuffer): Promise<RunSession>;
}

/** A failure of the runtime itself, rather than of a model. */
export class RuntimeCrashError extends Error {}

/** Failures are reported as errors; the runtime would also print them to standard error. */
const FATAL_ONLY = { logSeverityLevel: 4 } as const;

let loadRuntime = loadWebRuntime;
let runtimePromise: Promise<OnnxRuntime> | undefined;
let queueTail: Promise<unknown> = Promise.resolve();

/** Serializes calls into the runtime: a thread's sessions share one WebAssembly stack. */
function enqueue<Output>(action: () => Promise<Output>): Promise<Output> {
  const output = queueTail.then(action);
  queueTail = output.catch(() => {});
  return output;
}

async function loadWebRuntime(gzippedBinary: Blob): Promise<OnnxRuntime> {
  const runtime = await import("onnxruntime-web/wasm");
  const binaryStream = gzippedBinary.stream().pipeThrough(new DecompressionStream("gzip"));
  runtime.env.logLevel = "fatal";
  // With these two settings the runtime starts no worker and fetches no file.
  runtime.env.wasm.numThreads = 1;
  runtime.env.wasm.wasmBinary = await new Response(binaryStream).arrayBuffer();
  return {
    async createSession(model) {
      const session = await runtime.InferenceSession.create(model, FATAL_ONLY);
      const [inputName, outputName] = [session.inputNames[0]!, session.outputNames[0]!];
      return async (values, shape) => {
        const feeds = { [inputName]: new runtime.Tensor("float32", values, shape) };
        return (await session.run(feeds, [outputName], FATAL_ONLY))[outputName]!;
      };
    },
  };
}

/** Replaces this thread's runtime. `loader` is called when the first session is created. */
export function setRuntimeLoader(loader: () => Promise<OnnxRuntime>): void {
  loadRuntime = loader;
}

/** Rethrows a crash, which is no fault of the model. */
function getFailureReason(error: unknown): string {
  if (error instanceof RuntimeCrashError) throw error;
  const message = error instanceof Error ? error.message : String(error);
  return message
    .replace(/^.*ERROR_MESSAGE: /s, "")
    .replace(/\s+/g, " ")
    .replace(/[. ]+$/, "");
}

function createModelError({ name }: ModelFile, problem: string): VoxsceneError {
  return new VoxsceneError("INVALID_MODEL", `${name} ${problem}. Replace the file, or use --models builtin.`);
}

function wrapSession(runSession: RunSession, file: ModelFile): OnnxSession {
  return {
    async run(values, shape) {
      const copy = values.slice();
      const { type, data, dims } = await enqueue(() => runSession(copy, shape)).catch((error) => {
        throw createModelError(file, `failed on an input of shape [${shape.join(", ")}]: ${getFailureReason(error)}`);
      });
      if (type !== "float32") throw createModelError(file, `has an output of type ${type}; it must be float32`);
      return { values: data as Float32Array, shape: dims };
    },
  };
}

/** The session stays in memory until the thread ends. */
export async function createOnnxSession(file: ModelFile, gzippedBinary: Blob): Promise<OnnxSession> {
  runtimePromise ??= loadRuntime(gzippedBinary);
  const runtime = await runtimePromise;
  async function create(): Promise<RunSession> {
    const buffer = await file.blob.arrayBuffer();
    // The runtime copies the model. Detaching the buffer frees it without waiting for a garbage collection.
    return runtime.createSession(buffer).finally(() => buffer.transfer(0));
  }
  const session = await enqueue(create).catch((error) => {
    throw createModelError(file, `cannot be loaded as an ONNX model: ${getFailureReason(error)}`);
  });
  return wrapSession(session, file);
}
