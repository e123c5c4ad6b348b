/** The public API, called in this process with one worker thread, and the page. */
import { readFileSync } from "node:fs";
import { ANALYSIS_RATE_HZ } from "../../src/dsp/framing.ts";
import { createAnalyzer, createSpeechStream, exportResult, Library, probeAudio } from "../../src/node/index.ts";
import { EXPORT_FORMATS } from "../../src/report/exports.ts";
import { type Inputs, LONG_SECONDS, SHORT_SECONDS } from "../inputs.ts";
import { timeCall } from "../measure.ts";
import { timePage } from "../page.ts";
import { formatRatio, type Row } from "../table.ts";
import { timeAnalysis } from "./commands.ts";

const PAGE_SECONDS = [SHORT_SECONDS, 600, 3_600];

export async function benchmarkApi(inputs: Inputs): Promise<Row[]> {
  const rows: Row[] = [];
  const addTiming = async (label: string, call: () => unknown) => {
    const { seconds, cpuSeconds } = await timeCall(inputs.runs, call);
    rows.push({ Work: label, "Wall ms": 1000 * seconds, "CPU ms": 1000 * cpuSeconds });
  };
  const bytes = readFileSync(await inputs.getLibraryPath());
  const library = await Library.fromBytes(bytes);
  const short = { channels: [await inputs.getExcerpt(SHORT_SECONDS)], sampleRateHz: ANALYSIS_RATE_HZ };
  const long = await inputs.getWavPath(LONG_SECONDS);
  await addTiming("Library.fromBytes", () => Library.fromBytes(bytes));
  await addTiming("createAnalyzer, analyze 20 s, dispose", async () => {
    const newAnalyzer = await createAnalyzer({ library, threads: 1 });
    await newAnalyzer.analyze(short).finally(() => newAnalyzer.dispose());
  });
  const analyzer = await createAnalyzer({ library, threads: 1 });
  const result = await analyzer.analyze(long);
  await addTiming("analyze 20 s, warm", () => analyzer.analyze(short));
  await addTiming("analyze 18 minutes", () => analyzer.analyze(long));
  await addTiming("analyze 18 minutes, and separate", () =>
    analyzer.analyze(long, { separate: { speech: new WritableStream(), noise: new WritableStream() } }),
  );
  await addTiming("overview of 18 minutes", () => analyzer.overview(long));
  const overview = await analyzer.overview(long);
  analyzer.dispose();
  await probeAudio(long);
  await addTiming("probeAudio of 18 minutes, warm", () => probeAudio(long));
  await addTiming("createSpeechStream, 20 s", () =>
    new Blob(short.channels as BlobPart[])
      .stream()
      .pipeThrough(createSpeechStream({ rate: ANALYSIS_RATE_HZ, encoding: "f32le" }))
      .pipeTo(new WritableStream()),
  );
  for (const format of EXPORT_FORMATS) {
    await addTiming(`exportResult of 18 minutes, ${format}`, () => exportResult(result, format, { overview }));
  }
  return rows;
}

export async function benchmarkPage(inputs: Inputs): Promise<Row[]> {
  const library = await inputs.getLibraryPath();
  const rows: Row[] = [];
  for (const seconds of PAGE_SECONDS) {
    const path = await inputs.getWavPath(seconds);
    const command = await timeAnalysis(inputs, path, { cores: 1 });
    const inPage = await timePage(path, library);
    rows.push({
      Recording: `${seconds} s`,
      "Wall s": inPage.wallSeconds,
      "CPU s": inPage.cpuSeconds,
      "CLI on one core, s": command.seconds,
      "CLI's speed, by CPU": formatRatio(command.cpuSeconds / inPage.cpuSeconds),
      "Longest freeze ms": inPage.maxBlockingMilliseconds,
      "Slowest key ms": inPage.slowestKeyMilliseconds,
    });
  }
  return rows;
}
