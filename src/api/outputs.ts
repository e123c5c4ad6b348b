/** Converts the paths and Node.js streams of the `separate` option to web streams. */
import { filePlatform, type NodeWritable, type OutputStream } from "./platform.ts";
import { type Separation, TRACKS } from "./separation.ts";

/** Where a separated file is written. Paths and Node.js streams require Node.js. */
export type OutputTarget = WritableStream<Uint8Array> | string | NodeWritable;

/** `Separation` with an `OutputTarget` for each file. */
export interface SeparationTargets extends Omit<Separation, "speech" | "noise" | "stems"> {
  speech?: OutputTarget | undefined;
  noise?: OutputTarget | undefined;
  /** Called once for each speaker's label, in order. A label is arbitrary text, and not a safe file name. */
  stems?: ((label: string) => OutputTarget | Promise<OutputTarget>) | undefined;
}

function isNodeWritable(value: unknown): value is NodeWritable {
  return ["write", "end", "on"].every((name) => typeof Object(value)[name] === "function");
}

/** The streams of one call. Disposal deletes the files that were not completed. */
export class CallOutputs {
  readonly #outputs: Promise<OutputStream>[] = [];
  readonly #reservedPaths: string[];

  /** `audio` is the call's input. */
  constructor(audio: unknown) {
    this.#reservedPaths = typeof audio === "string" ? [audio] : [];
  }

  /** Invalid values are passed through, for `withSeparation` to reject. */
  async openTargets(targets: SeparationTargets | undefined): Promise<Separation | undefined> {
    if (!targets) return undefined;
    const { stems } = targets;
    const separation = { ...targets };
    for (const track of TRACKS) separation[track] = await this.#openTarget(targets[track]);
    if (typeof stems === "function") separation.stems = async (label) => (await this.#openTarget(await stems(label)))!;
    return separation as Separation;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled(this.#outputs.map(async (output) => (await output)[Symbol.asyncDispose]()));
  }

  async #openTarget(target: OutputTarget | undefined): Promise<WritableStream<Uint8Array> | undefined> {
    if (typeof target !== "string" && !isNodeWritable(target)) return target;
    const output = filePlatform.openOutput(target, [...this.#reservedPaths]);
    this.#outputs.push(output);
    if (typeof target === "string") this.#reservedPaths.push(target);
    return (await output).stream;
  }
}
