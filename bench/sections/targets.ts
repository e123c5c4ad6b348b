/** The project's speed targets. Each row is a ratio of two timings of this run, but for the last, which is memory. */
import { createRequire } from "node:module";
import { join } from "node:path";
import { type Inputs, LARGE_SPEAKER_COUNT, LONG_SECONDS, STEREO_MP3, TRUE_STEREO_MP3 } from "../inputs.ts";
import { type Timing, timeAlternately, timeCommand, VOXSCENE } from "../measure.ts";
import { formatRatio, type Row } from "../table.ts";
import { timeAnalysis } from "./commands.ts";
import { timeSharedAnalyzer } from "./sharing.ts";

const QUICK_FILE_COUNT = 8;
const QUICK_FILE_SECONDS = 90;
const QUICK_LONG_SECONDS = 6 * 60;
const MAX_MEGABYTES = 400;
const MIN_RUNTIME_RATIOS = { wasm: 0.16, native: 0.32 };

type Runtime = keyof typeof MIN_RUNTIME_RATIOS;

function createRatioRow(work: string, timing: Timing, reference: Timing, minRatio?: number): Row {
  const ratio = reference.seconds / timing.seconds;
  return {
    Work: work,
    "Wall s": timing.seconds,
    "Reference s": reference.seconds,
    Speed: formatRatio(ratio),
    "By CPU time": timing.cpuSeconds ? formatRatio(reference.cpuSeconds / timing.cpuSeconds) : "",
    Target: minRatio && formatRatio(minRatio),
    Met: minRatio && (ratio >= minRatio ? "yes" : "no"),
  };
}

function getLongSeconds({ isQuick }: Inputs): number {
  return isQuick ? QUICK_LONG_SECONDS : LONG_SECONDS;
}

/** The installed runtimes, the fastest last. */
function listRuntimes(): Runtime[] {
  try {
    createRequire(import.meta.url).resolve("onnxruntime-node");
    return ["wasm", "native"];
  } catch {
    return ["wasm"];
  }
}

/** Learns one library for both runtimes, and returns the function that times one analysis with the pretrained `models`. */
async function preparePretrained(inputs: Inputs, models: string) {
  const createFlags = (runtime: Runtime) => ["--models", models, "--runtime", runtime];
  const enrolment = await inputs.getEnrolmentDirectory();
  const library = await inputs.trainLibrary("pretrained.npz", enrolment, createFlags(listRuntimes().at(-1)!));
  return async (path: string, runtime: Runtime): Promise<Timing> => {
    const timing = await timeAnalysis(inputs, path, { cores: 1, runs: 1, library, flags: createFlags(runtime) });
    // The CPU time omits the native runtime's child process.
    return runtime === "native" ? { ...timing, cpuSeconds: 0 } : timing;
  };
}

/** The rows whose reference is the build in the directory `baseline`. */
async function compareWithBaseline(inputs: Inputs, recordings: string, baseline: string): Promise<Row[]> {
  const { models, isQuick } = inputs;
  const command = [process.execPath, join(baseline, "dist/cli.js")];
  const [enrolment, library] = [await inputs.getEnrolmentDirectory(), inputs.getOutputPath("baseline.npz")];
  const timeTraining = (program: string[], out: string) =>
    timeCommand([...program, "train", enrolment, "--out", out, "--force"], { cores: 1, runs: inputs.runs });
  const training = timeTraining(command, library);
  const rows = [
    createRatioRow(
      "train, against the baseline",
      timeTraining(VOXSCENE, inputs.getOutputPath("trained.npz")),
      training,
    ),
  ];
  const timeBaseline = (path: string) => timeAnalysis(inputs, path, { cores: 1, runs: 1, command, library });
  const timePretrained = models ? await preparePretrained(inputs, models) : undefined;
  const runtimes = timePretrained ? listRuntimes() : [];
  const { reference, builtIn, ...pretrained } = await timeAlternately<string>(inputs.runs, {
    reference: () => timeBaseline(recordings),
    builtIn: () => timeAnalysis(inputs, recordings, { cores: 1, runs: 1 }),
    ...Object.fromEntries(runtimes.map((runtime) => [runtime, () => timePretrained!(recordings, runtime)])),
  });
  rows.push(createRatioRow("Built-in models, against the baseline", builtIn!, reference!, 1.2));
  if (!timePretrained) return [...rows, { Work: "Pretrained models: pass --models" }];

  for (const runtime of runtimes) {
    const work = `Pretrained models, ${runtime}, against the baseline`;
    rows.push(createRatioRow(work, pretrained[runtime]!, reference!, MIN_RUNTIME_RATIOS[runtime]));
  }
  if (!runtimes.includes("native")) rows.push({ Work: "Pretrained models, native: install onnxruntime-node" });
  if (isQuick) return rows;
  const meeting = await inputs.getMeetingPath();
  const [hour, hourReference] = [await timePretrained(meeting, "wasm"), await timeBaseline(meeting)];
  return [...rows, createRatioRow("Pretrained models, wasm, an hour of four speakers", hour, hourReference, 0.25)];
}

/** The rows whose reference is other work of this build. */
async function compareWithItself(inputs: Inputs, recordings: string): Promise<Row[]> {
  const seconds = getLongSeconds(inputs);
  const [wav, library] = [await inputs.getWavPath(seconds), await inputs.getLibraryPath()];
  const equalMp3 = await inputs.convertWithFfmpeg(wav, `${seconds}-equal.mp3`, STEREO_MP3);
  const differentMp3 = await inputs.convertWithFfmpeg(wav, `${seconds}-different.mp3`, TRUE_STEREO_MP3);
  const timeOnOneCore = (args: string[], input?: string) =>
    timeCommand([...VOXSCENE, ...args, "--library", library], { cores: 1, runs: 1, input });
  const timeSeparation = (path: string, cores: number) => timeAnalysis(inputs, path, { cores, runs: 1 });
  const timings = await timeAlternately(inputs.runs, {
    listen: () => timeOnOneCore(["listen"], wav),
    analyze: () => timeOnOneCore(["analyze", wav]),
    equalMp3: () => timeSeparation(equalMp3, 1),
    wav: () => timeSeparation(wav, 1),
    wavOnTwo: () => timeSeparation(wav, 2),
    differentMp3: () => timeSeparation(differentMp3, 1),
    files: () => timeSeparation(recordings, 1),
    filesOnTwo: () => timeSeparation(recordings, 2),
  });
  const { aloneSeconds, busySeconds } = await timeSharedAnalyzer(inputs);
  const [busy, alone] = [busySeconds, aloneSeconds].map((seconds) => ({ seconds, cpuSeconds: 0 }));
  return [
    createRatioRow("listen, against analyze", timings.listen, timings.analyze, 0.6),
    createRatioRow("48 kHz MP3, equal channels, against 16 kHz mono WAV", timings.equalMp3, timings.wav, 0.7),
    createRatioRow("48 kHz MP3, different channels, against the same", timings.differentMp3, timings.wav, 0.7),
    createRatioRow("Two cores against one, many files", timings.filesOnTwo, timings.files, 1.7),
    createRatioRow("Two cores against one, one long file", timings.wavOnTwo, timings.wav, 1.7),
    createRatioRow("20 s beside two 10-minute jobs on two threads, against alone", busy!, alone!, 1 / 3),
  ];
}

async function measureMemory(inputs: Inputs): Promise<Row> {
  const path = await inputs.getWavPath(getLongSeconds(inputs));
  const library = await inputs.getLargeLibraryPath();
  const { seconds, peakMegabytes } = await timeAnalysis(inputs, path, { cores: 1, runs: 1, library });
  const isMet = peakMegabytes <= MAX_MEGABYTES;
  return {
    Work: `${LARGE_SPEAKER_COUNT} enrolled speakers`,
    "Wall s": seconds,
    Target: `${MAX_MEGABYTES} MB`,
    Met: isMet ? "yes" : "no",
    "Peak MB": peakMegabytes,
  };
}

export async function benchmarkTargets(inputs: Inputs): Promise<Row[]> {
  const recordings = await (inputs.isQuick
    ? inputs.getExcerptsDirectory(QUICK_FILE_COUNT, QUICK_FILE_SECONDS)
    : inputs.getRecordingsDirectory());
  return [
    ...(inputs.baseline
      ? await compareWithBaseline(inputs, recordings, inputs.baseline)
      : [{ Work: "Against another build: pass --baseline" }]),
    ...(await compareWithItself(inputs, recordings)),
    await measureMemory(inputs),
  ];
}
