/** A worker that exposes the pretrained models' sessions, in Node.js and in a browser. */
import { OrderedTaskQueue } from "../../src/engines/ordered-task-queue.ts";
import { createPretrainedModels, type PretrainedModels } from "../../src/inference/pretrained.ts";
import { serveJobs } from "../../src/workers/server.ts";

const workerId = Math.random();
let models: PretrainedModels;

const inferenceTask = {
  name: "infer",
  async run({ stage, values, shape }) {
    const session = await models[stage].loadSession();
    return { ...(await session.run(values, shape)), workerId };
  },
};

const jobs = {
  inferConcurrently: (inputs) => Promise.all(inputs.map(inferenceTask.run)),
  /** Repeats `input` until a worker other than this one has run it. */
  async inferOnOtherWorker(input, context) {
    const queue = new OrderedTaskQueue(context, inferenceTask);
    for (;;) {
      const output = (await queue.push(structuredClone(input))).find((output) => output.workerId !== workerId);
      if (output) return output;
    }
  },
  describeSpeaker: async () => ({
    sha256: models.speaker.sha256,
    config: models.speaker.config,
    isCached: Object.is(await models.speaker.loadSession(), await models.speaker.loadSession()),
  }),
};

serveJobs(
  jobs,
  (postedModels) => {
    models = createPretrainedModels(postedModels);
    return [inferenceTask];
  },
  "WorkerGlobalScope" in globalThis ? globalThis : require("node:worker_threads").workerData.port,
);
