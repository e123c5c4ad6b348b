/** Sections that time whole commands, from the start of the process to its exit. */
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { join, parse } from "node:path";
import { LEARNER_NAMES } from "../../src/dictionary/learner-names.ts";
import type { EngineName } from "../../src/library/source.ts";
import { parseResult } from "../../src/result/read.ts";
import { type Inputs, LONG_SECONDS, SHORT_SECONDS, STEREO_MP3, TRUE_STEREO_MP3 } from "../inputs.ts";
import { type CommandTiming, timeCommand, VOXSCENE } from "../measure.ts";
import { measurePeers } from "../peers.ts";
import { formatRatio, type Row } from "../table.ts";

const PAPER_FILES = 12;
/** Short commands get more runs, since their timing is noisier. */
const SHORT_RUNS = 5;

interface Analysis {
  cores?: number;
  engine?: EngineName;
  runs?: number;
  /** The program and its script; by default this build. */
  command?: string[];
  /** By default the library of `engine`. */
  library?: string;
  flags?: string[];
}

/** Times `analyze --separate`. */
export async function timeAnalysis(inputs: Inputs, path: string, analysis: Analysis): Promise<CommandTiming> {
  const { cores, engine = "default", runs = inputs.runs, command = VOXSCENE, flags = [] } = analysis;
  const { library = await inputs.getLibraryPath(engine) } = analysis;
  const out = inputs.getOutputPath("out");
  rmSync(out, { recursive: true, force: true });
  const args = ["analyze", path, "--library", library, "--engine", engine, "--separate", "--force", "--out", out];
  return timeCommand([...command, ...args, ...flags], { cores, runs });
}

async function timeOneAndTwoCores(inputs: Inputs, label: string, path: string, seconds: number, engine: EngineName) {
  const { createRow } = await measurePeers(inputs);
  const one = await timeAnalysis(inputs, path, { cores: 1, engine });
  const two = await timeAnalysis(inputs, path, { cores: 2, engine });
  return [
    createRow(`${label}, one core`, seconds, one),
    { ...createRow(`${label}, two cores`, seconds, two), "One core": formatRatio(one.seconds / two.seconds) },
  ];
}

export async function benchmarkAnalyze(inputs: Inputs): Promise<Row[]> {
  const { peerRows, createRow } = await measurePeers(inputs);
  const [long, library] = [await inputs.getWavPath(LONG_SECONDS), await inputs.getLibraryPath()];
  const timeOnOneCore = (args: string[], input?: string) =>
    timeCommand([...VOXSCENE, ...args], { cores: 1, runs: inputs.runs, input });
  return [
    ...peerRows,
    ...(await timeOneAndTwoCores(
      inputs,
      "All recordings",
      await inputs.getRecordingsDirectory(),
      await inputs.getTotalSeconds(),
      "default",
    )),
    ...(await timeOneAndTwoCores(inputs, "18 minutes", long, LONG_SECONDS, "default")),
    createRow(
      "18 minutes, one core, without --separate",
      LONG_SECONDS,
      timeOnOneCore(["analyze", long, "--library", library]),
    ),
    createRow("18 minutes, one core, listen", LONG_SECONDS, timeOnOneCore(["listen", "--library", library], long)),
  ];
}

export async function benchmarkMp3(inputs: Inputs): Promise<Row[]> {
  const { createRow } = await measurePeers(inputs);
  const rows: Row[] = [];
  for (const seconds of [90, LONG_SECONDS]) {
    const wav = await inputs.getWavPath(seconds);
    const wavTiming = await timeAnalysis(inputs, wav, { cores: 1 });
    rows.push(createRow(`${seconds} s, 16 kHz mono WAV`, seconds, wavTiming));
    for (const [channels, flags] of Object.entries({ equal: STEREO_MP3, different: TRUE_STEREO_MP3 })) {
      const mp3Timing = await timeAnalysis(
        inputs,
        await inputs.convertWithFfmpeg(wav, `${seconds}-${channels}.mp3`, flags),
        {
          cores: 1,
        },
      );
      const row = createRow(`${seconds} s, 48 kHz MP3, ${channels} channels`, seconds, mp3Timing);
      rows.push({ ...row, "WAV's speed": formatRatio(wavTiming.seconds / mp3Timing.seconds) });
    }
  }
  return rows;
}

export async function benchmarkPaper(inputs: Inputs): Promise<Row[]> {
  const directory = await inputs.getExcerptsDirectory(PAPER_FILES, SHORT_SECONDS);
  return [
    ...(await measurePeers(inputs)).peerRows,
    ...(await timeOneAndTwoCores(
      inputs,
      `${PAPER_FILES} files of 20 s`,
      directory,
      PAPER_FILES * SHORT_SECONDS,
      "paper",
    )),
    ...(await timeOneAndTwoCores(
      inputs,
      "One file of 20 s",
      await inputs.getWavPath(SHORT_SECONDS),
      SHORT_SECONDS,
      "paper",
    )),
  ];
}

export function createCommandRow(label: string, { seconds, cpuSeconds, peakMegabytes }: CommandTiming): Row {
  return { Work: label, "Wall s": seconds, "CPU s": cpuSeconds, "Peak MB": peakMegabytes };
}

export async function benchmarkTrain(inputs: Inputs): Promise<Row[]> {
  const [directory, out] = [await inputs.getEnrolmentDirectory(), inputs.getOutputPath("trained.npz")];
  const timeTraining = (cores: number, ...flags: string[]) =>
    timeCommand([...VOXSCENE, "train", directory, "--out", out, "--force", ...flags], { cores, runs: inputs.runs });
  const rows = [
    createCommandRow("train, one core", timeTraining(1)),
    createCommandRow("train, two cores", timeTraining(2)),
    ...LEARNER_NAMES.map((learner) =>
      createCommandRow(
        `train --engine paper, ${learner}, one core`,
        timeTraining(1, "--engine", "paper", "--learner", learner),
      ),
    ),
  ];
  copyFileSync(await inputs.getLibraryPath(), out);
  const enroll = [...VOXSCENE, "enroll", "speaker", "newcomer", await inputs.getWavPath(30), "--library", out];
  return [
    ...rows,
    createCommandRow("enroll from 30 s of a recording, one core", timeCommand(enroll, { cores: 1, runs: 1 })),
  ];
}

export async function benchmarkStartUp(inputs: Inputs): Promise<Row[]> {
  const runs = SHORT_RUNS * inputs.runs;
  const short = await inputs.getWavPath(SHORT_SECONDS);
  const timings = {
    "node -e 0": timeCommand([process.execPath, "-e", "0"], { runs }),
    "voxscene --help": timeCommand([...VOXSCENE, "--help"], { runs }),
    "library list": timeCommand([...VOXSCENE, "library", "list", "--library", await inputs.getLibraryPath()], { runs }),
    "analyze --separate, 20 s": await timeAnalysis(inputs, short, { runs }),
    "analyze --separate, 20 s, one core": await timeAnalysis(inputs, short, { runs, cores: 1 }),
  };
  return Object.entries(timings).map(([label, timing]) => ({
    ...createCommandRow(label, timing),
    "Bare Node.js": formatRatio(timing.seconds / timings["node -e 0"].seconds),
  }));
}

export async function benchmarkLibrary(inputs: Inputs): Promise<Row[]> {
  const rows: Row[] = [];
  for (const seconds of [SHORT_SECONDS, LONG_SECONDS]) {
    const path = await inputs.getWavPath(seconds);
    const smallLibraryTiming = await timeAnalysis(inputs, path, { cores: 1 });
    const largeLibraryTiming = await timeAnalysis(inputs, path, {
      cores: 1,
      library: await inputs.getLargeLibraryPath(),
    });
    rows.push(createCommandRow(`${seconds} s, 20 voices`, smallLibraryTiming), {
      ...createCommandRow(`${seconds} s, 200 voices`, largeLibraryTiming),
      "Time of 20": formatRatio(largeLibraryTiming.seconds / smallLibraryTiming.seconds),
    });
  }
  return rows;
}

/** Returns the seconds from the last turn's start to the end of the recording, in the latest analysis of `path`. */
function getLastTurnOffset(inputs: Inputs, path: string): number {
  const resultPath = join(inputs.getOutputPath("out"), `${parse(path).name}.json`);
  const { input, turns } = parseResult(readFileSync(resultPath, "utf8"), resultPath);
  return input.durationSeconds - turns.at(-1)!.startSeconds;
}

/** The long file is ten repetitions of the short one, so their last turns match unless timestamps drift. */
export async function benchmarkLength(inputs: Inputs): Promise<Row[]> {
  const wav = await inputs.getWavPath(LONG_SECONDS);
  const rows: Row[] = [];
  for (const short of [wav, await inputs.convertWithFfmpeg(wav, `${LONG_SECONDS}-equal.mp3`, STEREO_MP3)]) {
    const { ext } = parse(short);
    const long = await inputs.convertWithFfmpeg(short, `long${ext}`, "-c copy", "-stream_loop 9");
    const first = await timeAnalysis(inputs, short, { runs: 1 });
    const lead = getLastTurnOffset(inputs, short);
    const second = await timeAnalysis(inputs, long, { runs: 1 });
    rows.push(createCommandRow(`18 minutes, ${ext}`, first), {
      ...createCommandRow(`3 hours, ${ext}`, second),
      Time: formatRatio(second.seconds / first.seconds),
      Memory: formatRatio(second.peakMegabytes / first.peakMegabytes),
      "Drift s": Math.abs(getLastTurnOffset(inputs, long) - lead).toFixed(3),
    });
  }
  return rows;
}
