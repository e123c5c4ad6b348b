import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { nodeWorkerPlatform } from "../../src/node/worker-platform.ts";
import { setWorkerPlatform } from "../../src/workers/platform.ts";
import { Pool } from "../../src/workers/pool.ts";
import { canPreempt } from "../../src/workers/schedule.ts";

const [{ text: code }] = buildSync({
  entryPoints: ["test/workers/pool-worker.ts"],
  bundle: true,
  write: false,
  platform: "node",
  format: "iife",
  supported: { "dynamic-import": false },
  define: { "import.meta.url": '"file:///worker.js"' },
}).outputFiles;
setWorkerPlatform({
  ...nodeWorkerPlatform,
  startWorker: (_, onCrash) => nodeWorkerPlatform.startWorker(code, onCrash),
});

function createPool(threadCount) {
  const pool = new Pool(threadCount);
  onTestFinished(() => pool[Symbol.dispose]());
  return pool;
}

function createBarrierInputs(count, values) {
  const arrived = new Int32Array(new SharedArrayBuffer(8));
  return values.map((value) => ({ arrived, count, value }));
}

const countThreads = (outputs) => new Set(outputs.map(({ threadId }) => threadId)).size;
const [endless] = createBarrierInputs(1e9, [0]);
const [quick] = createBarrierInputs(1, ["done"]);

test.each([1, 2])("jobs run on exactly %i threads concurrently", async (count) => {
  const pool = createPool(count);
  const outputs = await Promise.all(
    createBarrierInputs(count, [1, 2, 3, 4, 5]).map((input) => pool.run("meet", input)),
  );
  expect(outputs.map(({ value }) => value)).toEqual([1, 2, 3, 4, 5]);
  expect(countThreads(outputs)).toBe(count);
});

test.each([1, 2])("map uses %i threads and preserves the order", async (count) => {
  const progressValues = [];
  const outputs = await createPool(count).run("map", createBarrierInputs(count, [1, 2, 3, 4]), {
    onProgress: (index) => progressValues.push(index),
  });
  expect(outputs.map(({ value }) => value)).toEqual([1, 2, 3, 4]);
  expect(countThreads(outputs)).toBe(count);
  expect(progressValues.length).toBeGreaterThan(0);
  expect(progressValues).toEqual(progressValues.toSorted());
});

test.each([1, 2])(
  "an ordered task queue uses %i threads, preserves the order, and releases its workers",
  async (count) => {
    const pool = createPool(count);
    const outputs = await pool.run("stream", { input: quick, count: 5 * (count - 1) });
    expect(outputs.map(({ value }) => value)).toEqual([...outputs.keys()]);
    expect(countThreads(outputs)).toBe(count);
    expect(
      countThreads(await Promise.all(createBarrierInputs(count, [1, 2]).map((input) => pool.run("meet", input)))),
    ).toBe(count);
  },
);

test("an error keeps its code, also from a dispatched task, and the pool stays usable", async () => {
  const pool = createPool(2);
  await expect(pool.run("map", createBarrierInputs(2, [1, "bad"]))).rejects.toMatchObject({ code: "INVALID_INPUT" });
  for (const job of ["crash", "exit"]) await expect(pool.run(job, null)).rejects.toMatchObject({ code: "INTERNAL" });
  expect(await pool.run("meet", quick)).toMatchObject({ value: "done" });
});

test("a service's error rejects the job", async () => {
  const error = new Error("The disk is full.");
  await expect(createPool(1).run("ask", null, {}, { answer: () => Promise.reject(error) })).rejects.toBe(error);
});

test("an abort terminates a running and a queued job, but not the next one", async () => {
  const pool = createPool(1);
  await pool.run("meet", quick);
  const signal = AbortSignal.timeout(30);
  const runs = [pool.run("meet", endless, { signal }), pool.run("meet", endless, { signal }), pool.run("meet", quick)];
  const [running, waiting, next] = await Promise.allSettled(runs);
  expect([running.reason.code, waiting.reason.code, next.value.value]).toEqual(["ABORTED", "ABORTED", "done"]);
});

test("disposing rejects running, queued and later jobs", async () => {
  const pool = createPool(1);
  const runs = [pool.run("meet", endless), pool.run("meet", endless)];
  pool[Symbol.dispose]();
  const ends = await Promise.allSettled([...runs, pool.run("meet", quick)]);
  expect(ends.map(({ reason }) => reason.code)).toEqual(["DISPOSED", "DISPOSED", "DISPOSED"]);
});

/** Starts a job that runs until `finish` is called. Each of its steps appends `name` to `log`. */
function startSteps(pool, log, name, durationSeconds, signal) {
  const firstStep = Promise.withResolvers();
  let isFinished = false;
  function step() {
    if (log.at(-1) !== name) log.push(name);
    firstStep.resolve();
    return isFinished;
  }
  const output = pool.run("runSteps", durationSeconds, { signal }, { step });
  function finish() {
    isFinished = true;
    return output;
  }
  return { started: firstStep.promise, output, finish };
}

test("a short job preempts a long one on its thread, and a job of similar duration waits", async () => {
  const [pool, log] = [createPool(1), []];
  const long = startSteps(pool, log, "long", 600);
  await long.started;
  const similar = startSteps(pool, log, "similar", 400);
  const short = startSteps(pool, log, "short", 20);
  await short.started;
  const shortest = startSteps(pool, log, "shortest", 1);
  const threadIds = [await shortest.finish(), await short.finish(), await long.finish(), await similar.finish()];
  expect(new Set(threadIds).size).toBe(1);
  expect(log).toEqual(["long", "short", "shortest", "short", "long", "similar"]);
});

test("a short job preempts the longest running job", async () => {
  const pool = createPool(2);
  const [long, longest] = [startSteps(pool, [], "long", 6_000), startSteps(pool, [], "longest", 9_000)];
  await Promise.all([long.started, longest.started]);
  expect(await startSteps(pool, [], "short", 20).finish()).toBe(await longest.finish());
  await long.finish();
});

test("queued jobs start in the order of their deadlines", async () => {
  const [pool, log] = [createPool(1), []];
  const running = startSteps(pool, [], "running", 9_000);
  await running.started;
  const queued = [8_000, 5_000].map((seconds) => startSteps(pool, log, seconds, seconds).finish());
  await startSteps(pool, log, 20, 20).finish();
  await Promise.all([running.finish(), ...queued]);
  expect(log).toEqual([20, 5_000, 8_000]);
});

test.each(["long", "short"])("an abort of the %s job on a shared thread spares the other", async (abortedName) => {
  const [pool, controller, jobs] = [createPool(1), new AbortController(), {}];
  for (const [name, seconds] of Object.entries({ long: 600, short: 20 })) {
    jobs[name] = startSteps(pool, [], name, seconds, name === abortedName ? controller.signal : undefined);
    await jobs[name].started;
  }
  controller.abort();
  await expect(jobs[abortedName].output).rejects.toMatchObject({ code: "ABORTED" });
  const threadId = await jobs[abortedName === "long" ? "short" : "long"].finish();
  expect(await pool.run("meet", quick)).toMatchObject({ threadId });
});

test("a job cannot be preempted once its deadline has passed", () => {
  const long = { arrivalSeconds: 0, durationSeconds: 600 };
  const outcomes = [0, 579, 581].map((arrivalSeconds) => canPreempt({ arrivalSeconds, durationSeconds: 20 }, long));
  expect(outcomes).toEqual([true, true, false]);
});
