/** A server's latency: a short call on a shared analyzer, alone and beside long jobs. */
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { ANALYSIS_RATE_HZ } from "../../src/dsp/framing.ts";
import { createAnalyzer, Library } from "../../src/node/index.ts";
import { type Inputs, SHORT_SECONDS } from "../inputs.ts";
import { timeCall } from "../measure.ts";

const THREAD_COUNT = 2;
const LONG_JOB_SECONDS = 600;
const CALL_COUNT = 9;
const CALL_INTERVAL_MS = 50;

/** The median seconds of a 20 s job on two threads: when they are idle, and while each runs 10-minute jobs. */
export async function timeSharedAnalyzer(inputs: Inputs): Promise<{ aloneSeconds: number; busySeconds: number }> {
  const library = await Library.fromBytes(readFileSync(await inputs.getLibraryPath()));
  const short = { channels: [await inputs.getExcerpt(SHORT_SECONDS)], sampleRateHz: ANALYSIS_RATE_HZ };
  const longPath = await inputs.getWavPath(LONG_JOB_SECONDS);
  using analyzer = await createAnalyzer({ library, threads: THREAD_COUNT });
  async function measureMedianSeconds(): Promise<number> {
    const times: number[] = [];
    for (let call = 0; call < CALL_COUNT; call++) {
      await setTimeout(CALL_INTERVAL_MS);
      times.push((await timeCall(1, () => analyzer.analyze(short))).seconds);
    }
    return times.sort((first, second) => first - second)[CALL_COUNT >> 1]!;
  }
  let isLoadRequired = false;
  async function runLongJobs(): Promise<void> {
    do await analyzer.analyze(longPath);
    while (isLoadRequired);
  }
  const loadThreads = () => Promise.all(Array.from({ length: THREAD_COUNT }, runLongJobs));
  await loadThreads();
  const aloneSeconds = await measureMedianSeconds();
  isLoadRequired = true;
  const load = loadThreads();
  const busySeconds = await measureMedianSeconds();
  isLoadRequired = false;
  await load;
  return { aloneSeconds, busySeconds };
}
