import { threadId, workerData } from "node:worker_threads";
import { OrderedTaskQueue } from "../../src/engines/ordered-task-queue.ts";
import { VoxsceneError } from "../../src/errors.ts";
import { serveJobs } from "../../src/workers/server.ts";

/** Blocks until `count` threads have arrived, which shows that they run at once. */
const barrierTask = {
  name: "meet",
  async run({ arrived, count, value }) {
    Atomics.add(arrived, 0, 1);
    while (Atomics.load(arrived, 0) < count) Atomics.wait(arrived, 1, 0, 2);
    if (value === "bad") throw new VoxsceneError("INVALID_INPUT", "A bad value.");
    return { value, threadId };
  },
};

/** Enqueues inputs until another worker has processed `count` of them; at least ten inputs. */
async function stream({ input, count }, context) {
  const [queue, outputs] = [new OrderedTaskQueue(context, barrierTask), []];
  for (let index = 0; index < 10 || outputs.filter((output) => output.threadId !== threadId).length < count; index++)
    outputs.push(...(await queue.push({ ...input, value: index })));
  return [...outputs, ...(await queue.end())];
}

/** Declares a duration, then runs steps until the test's `step` service returns true. */
async function runSteps(durationSeconds, _context, services) {
  await services.declareDuration(durationSeconds);
  while (!(await services.step()));
  return threadId;
}

const jobs = {
  runSteps,
  stream,
  meet: barrierTask.run,
  map: (inputs, context) => context.map(barrierTask, inputs, [0, 1]),
  ask: (_input, _context, services) => services.answer(),
  crash: () => null.length,
  exit: () => process.exit(3),
};
serveJobs(jobs, () => [barrierTask], workerData.port);
