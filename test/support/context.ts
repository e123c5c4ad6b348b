import { INLINE_CONTEXT } from "../../src/engines/task.ts";

/** Runs tasks on this thread, with cloned inputs as a worker would receive them. */
export const cloningContext = {
  ...INLINE_CONTEXT,
  map: (task, inputs) =>
    INLINE_CONTEXT.map(
      task,
      inputs.map((input) => structuredClone(input)),
    ),
};

/** Simulates a second worker, which accepts some tasks and completes them in random order. */
export function createDispatchingContext(random) {
  return {
    ...cloningContext,
    canDispatch: async () => random.bernoulli(0.7),
    async dispatch(task, input) {
      const copy = structuredClone(input);
      await new Promise((resolve) => setTimeout(resolve, random.index(5)));
      return structuredClone(await task.run(copy));
    },
  };
}
