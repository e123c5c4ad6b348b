/** Runs one task on a stream of inputs, dispatching to idle workers, and returns the outputs in input order. */
import type { JobContext, Task } from "./task.ts";

/** Maximum queue length; above it, `push` awaits the oldest output. */
const MAX_QUEUE_LENGTH = 10;
/** Once other workers are in use, this many inputs are deferred, for this thread to run while those finish theirs. */
const DEFERRED_INPUTS = 2;

export class OrderedTaskQueue<Input, Output> {
  readonly #context: JobContext;
  readonly #task: Task<Input, Output>;
  readonly #entries: { output: Output | Promise<Output>; isSettled: boolean }[] = [];
  readonly #deferred: Input[] = [];
  #inputCount = 0;
  #hasDispatched = false;

  constructor(context: JobContext, task: Task<Input, Output>) {
    this.#context = context;
    this.#task = task;
  }

  /** Enqueues `input`, and returns the completed outputs at the head of the queue; possibly none. */
  async push(input: Input): Promise<Output[]> {
    this.#deferred.push(input);
    if (!this.#hasDispatched || this.#deferred.length > DEFERRED_INPUTS) await this.#start(this.#deferred.shift()!);
    const outputs: Output[] = [];
    while (this.#entries[0]?.isSettled || this.#entries.length > MAX_QUEUE_LENGTH)
      outputs.push(await this.#entries.shift()!.output);
    return outputs;
  }

  /** Runs the deferred inputs, and awaits the remaining outputs. */
  async end(): Promise<Output[]> {
    const lastOutputs = await this.#context.map(this.#task, this.#deferred.splice(0));
    return [...(await Promise.all(this.#entries.splice(0).map(({ output }) => output))), ...lastOutputs];
  }

  async #start(input: Input): Promise<void> {
    if (!(await this.#context.canDispatch(this.#inputCount++))) {
      this.#entries.push({ output: await this.#task.run(input), isSettled: true });
      return;
    }
    const entry = { output: this.#context.dispatch(this.#task, input), isSettled: false };
    const markSettled = () => (entry.isSettled = true);
    entry.output.then(markSettled, markSettled);
    this.#entries.push(entry);
    this.#hasDispatched = true;
  }
}

/** Yields the output of `task` for each of `inputs`, in order, through an `OrderedTaskQueue`. */
export async function* mapStream<Input, Output>(
  context: JobContext,
  task: Task<Input, Output>,
  inputs: AsyncIterable<Input>,
): AsyncGenerator<Output> {
  const queue = new OrderedTaskQueue(context, task);
  for await (const input of inputs) yield* await queue.push(input);
  yield* await queue.end();
}
