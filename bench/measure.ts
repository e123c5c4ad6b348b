/** Times commands and functions. Commands need Linux, for GNU time and taskset. */
import { spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { resolve } from "node:path";

export interface Timing {
  seconds: number;
  cpuSeconds: number;
}

export interface CommandTiming extends Timing {
  peakMegabytes: number;
}

export interface CommandOptions {
  /** Number of cores to pin the command to; by default all. */
  cores?: number;
  /** A file for its standard input. */
  input?: string;
  /** Number of runs, of which the fastest is reported. */
  runs: number;
}

export const VOXSCENE = [process.execPath, resolve("dist/cli.js")];

function pickFastest<Run extends Timing>(runs: Run[]): Run {
  return runs.reduce((best, run) => (run.seconds < best.seconds ? run : best));
}

function runOnce(args: string[], { cores, input }: CommandOptions): CommandTiming {
  const pinned = cores ? ["taskset", "--cpu-list", `0-${cores - 1}`, ...args] : args;
  const stdin = input ? openSync(input, "r") : "ignore";
  const start = performance.now();
  const { status, stderr, error } = spawnSync("time", ["--format", "\n%U %S %M", ...pinned], {
    stdio: [stdin, "ignore", "pipe"],
    encoding: "utf8",
  });
  const seconds = (performance.now() - start) / 1000;
  if (stdin !== "ignore") closeSync(stdin);
  if (status !== 0) throw new Error(`${args.join(" ")} failed: ${error?.message ?? stderr}`);
  const [user, system, peakKibibytes] = stderr.trim().split("\n").at(-1)!.split(" ").map(Number);
  return { seconds, cpuSeconds: user! + system!, peakMegabytes: (peakKibibytes! * 1024) / 1e6 };
}

/** From the start of the process to its exit. */
export function timeCommand(args: string[], options: CommandOptions): CommandTiming {
  return pickFastest(Array.from({ length: options.runs }, () => runOnce(args, options)));
}

/** Alternates single runs of `measurements`, so that a change in the machine's speed affects all. Returns each one's fastest. */
export async function timeAlternately<Name extends string>(
  runs: number,
  measurements: Record<Name, () => Timing | Promise<Timing>>,
): Promise<Record<Name, Timing>> {
  const fastest = {} as Record<Name, Timing>;
  for (let run = 0; run < runs; run++)
    for (const name of Object.keys(measurements) as Name[])
      fastest[name] = pickFastest([await measurements[name](), ...(run > 0 ? [fastest[name]] : [])]);
  return fastest;
}

/** The fastest of `runs` calls in this process. Its CPU time counts every thread. */
export async function timeCall(runs: number, action: () => unknown): Promise<Timing> {
  const timings: Timing[] = [];
  for (let run = 0; run < runs; run++) {
    const [start, startCpu] = [performance.now(), process.cpuUsage()];
    await action();
    const { user, system } = process.cpuUsage(startCpu);
    timings.push({ seconds: (performance.now() - start) / 1000, cpuSeconds: (user + system) / 1e6 });
  }
  return pickFastest(timings);
}

export async function drain(items: AsyncIterable<unknown>): Promise<void> {
  for await (const _ of items);
}
