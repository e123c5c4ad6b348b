/**
 * A per-stage profile of a warm analysis with separation, on this thread. A stage's utilisation is the time that its
 * multiply-adds would take at the matrix kernel's peak rate, divided by its measured time.
 */
import { globSync, readFileSync } from "node:fs";
import { Session } from "node:inspector/promises";
import { pathToFileURL } from "node:url";
import { getCallSites } from "node:util";
import { toLearntSource } from "../../src/api/learning.ts";
import { createEncoder } from "../../src/audio/encode.ts";
import { toRecording } from "../../src/audio/recording.ts";
import { separate } from "../../src/audio/separate.ts";
import { Arena, type Matrix } from "../../src/compute/matrix.ts";
import { Projection, QuantizedProjection, quantize } from "../../src/compute/product.ts";
import type { LoadedEngine } from "../../src/engines/engine.ts";
import { ENGINES } from "../../src/engines/index.ts";
import { analysisOptions, learningOptions } from "../../src/engines/options.ts";
import { INLINE_CONTEXT } from "../../src/engines/task.ts";
import { Library } from "../../src/library/library.ts";
import { openNodeAudio } from "../../src/node/audio.ts";
import { type Inputs, STEREO_MP3 } from "../inputs.ts";
import { timeCall } from "../measure.ts";
import type { Row } from "../table.ts";

const SECONDS = 300;
const MATRIX_SIZE = 256;
const PRODUCT_COUNT = 50;
const DEFAULT_ENGINE = "src/engines/default";
/** Each stage's source files, as globs. A sample is attributed to the innermost stage on its call stack. */
const STAGE_GLOBS: Record<string, string[]> = {
  Decoding: ["src/audio/decoders/*.ts", "src/audio/source.ts", "node_modules/@audio/**/*.js"],
  Downmixing: ["src/audio/downmix.ts", "src/audio/recording.ts"],
  Resampling: ["src/audio/resampler.ts"],
  "STFT and filterbanks": [`${DEFAULT_ENGINE}/features/filterbank-stream.ts`],
  Activity: [`${DEFAULT_ENGINE}/activity/*.ts`],
  Segmentation: [`${DEFAULT_ENGINE}/segmentation/*.ts`],
  Embedding: [`${DEFAULT_ENGINE}/embedding/*.ts`],
  Clustering: [`${DEFAULT_ENGINE}/clustering/*.ts`],
  Identification: [`${DEFAULT_ENGINE}/identification/*.ts`],
  Backgrounds: [`${DEFAULT_ENGINE}/backgrounds/*.ts`],
  "Mask estimation": [`${DEFAULT_ENGINE}/enhancement/*.ts`],
  Masking: ["src/audio/separate.ts", "src/audio/speech-filter.ts", "src/audio/mask-map.ts"],
  "WAV encoding": ["src/audio/encoders/*.ts"],
};
const OTHER = "Other, and garbage collection";

/** @throws if a glob matches no file, so that a moved stage is not counted as `OTHER`. */
function resolveStageGlobs(): Map<string, string> {
  const entries = Object.entries(STAGE_GLOBS).flatMap(([stage, globs]) =>
    globs.flatMap((glob) => {
      const paths = globSync(glob);
      if (paths.length === 0) throw new Error(`${glob} of the stage "${stage}" matches no file. Update STAGE_GLOBS.`);
      return paths.map((path) => [pathToFileURL(path).href, stage] as const);
    }),
  );
  return new Map(entries);
}

const stagesByUrl = resolveStageGlobs();

type StageSeconds = Map<string, number>;

/** `stack` lists module URLs, innermost first. */
function addToStage(stageSeconds: StageSeconds, stack: string[], amount: number): void {
  const names = stack.flatMap((url) => stagesByUrl.get(url) ?? []);
  stageSeconds.set(names[0] ?? OTHER, (stageSeconds.get(names[0] ?? OTHER) ?? 0) + amount);
}

async function analyzeAndSeparate(engine: LoadedEngine, path: string): Promise<void> {
  await using source = await openNodeAudio(path);
  const analysis = await engine.analyze(toRecording(source), analysisOptions.parse({}), INLINE_CONTEXT);
  const encoder = createEncoder("wav", source.format, source.sampleCount!);
  for await (const { speech, noise } of separate(source, analysis))
    for (const block of [speech, noise]) encoder.push(block);
}

/** Returns each stage's seconds: its fraction of the profiler samples, times the unprofiled CPU time of `action`. */
async function profileStages(action: () => Promise<void>): Promise<StageSeconds> {
  const { cpuSeconds } = await timeCall(1, action);
  const session = new Session();
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.start");
  await action();
  const { nodes } = (await session.post("Profiler.stop")).profile;
  session.disconnect();
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const hitCount = nodes.reduce(
    (sum, node) => sum + (node.callFrame.functionName === "(idle)" ? 0 : node.hitCount!),
    0,
  );
  const seconds: StageSeconds = new Map();
  function visit(node: (typeof nodes)[number], callers: string[]): void {
    if (node.callFrame.functionName === "(idle)") return;
    const stack = [node.callFrame.url, ...callers];
    addToStage(seconds, stack, (cpuSeconds * node.hitCount!) / hitCount);
    for (const id of node.children ?? []) visit(byId.get(id)!, stack);
  }
  visit(nodes[0]!, []);
  return seconds;
}

/** Returns multiply-adds per second, on square matrices that fit in cache. */
async function measurePeakRate(kind: "float" | "integer"): Promise<number> {
  const { cpuSeconds } = await timeCall(3, () => {
    using arena = new Arena();
    const [input, out] = [
      arena.allocateMatrix(MATRIX_SIZE, MATRIX_SIZE),
      arena.allocateMatrix(MATRIX_SIZE, MATRIX_SIZE),
    ];
    input.data.fill(1);
    const [floats, integers] = [new Projection(arena, input), new QuantizedProjection(arena, input)];
    const rounded = quantize(arena, input);
    for (let run = 0; run < PRODUCT_COUNT; run++) {
      if (kind === "float") floats.apply(input, out);
      else integers.apply(rounded, out);
    }
  });
  return (PRODUCT_COUNT * MATRIX_SIZE ** 3) / cpuSeconds;
}

/**
 * Returns the seconds that each stage's matrix products would take at the given rates. They are instrumented while
 * `action` runs.
 */
async function computeIdealSeconds(
  action: () => Promise<void>,
  floatRate: number,
  integerRate: number,
): Promise<StageSeconds> {
  const seconds: StageSeconds = new Map();
  const products = [
    { owner: Projection.prototype, method: "apply", outIndex: 1, rate: floatRate },
    { owner: QuantizedProjection.prototype, method: "apply", outIndex: 1, rate: integerRate },
    { owner: QuantizedProjection.prototype, method: "convolve", outIndex: 2, rate: integerRate },
  ].map((product) => ({ ...product, original: Reflect.get(product.owner, product.method) }));
  for (const { owner, method, outIndex, rate, original } of products) {
    Reflect.set(owner, method, function (this: { depth: number }, ...args: Matrix[]) {
      const stack = getCallSites(30).map(({ scriptName }) => scriptName);
      addToStage(seconds, stack, (args[outIndex]!.rows * args[outIndex]!.columns * this.depth) / rate);
      return original.apply(this, args);
    });
  }
  await action();
  for (const { owner, method, original } of products) Reflect.set(owner, method, original);
  return seconds;
}

export async function benchmarkStages(inputs: Inputs): Promise<Row[]> {
  const library = await Library.fromBytes(readFileSync(await inputs.getLibraryPath()));
  const sources = library.contents.sources.map((source) => toLearntSource(source, "default"));
  const engine = await ENGINES.default.load(sources, learningOptions.parse({}));
  const wav = await inputs.getWavPath(SECONDS);
  const mp3 = await inputs.convertWithFfmpeg(wav, `${SECONDS}.mp3`, STEREO_MP3);
  const [floatRate, integerRate] = [await measurePeakRate("float"), await measurePeakRate("integer")];
  const ideal = await computeIdealSeconds(() => analyzeAndSeparate(engine, wav), floatRate, integerRate);
  const wavProfile = await profileStages(() => analyzeAndSeparate(engine, wav));
  const mp3Profile = await profileStages(() => analyzeAndSeparate(engine, mp3));
  const createRow = (stage: string, getSeconds: (stageSeconds: StageSeconds) => number): Row => ({
    Stage: stage,
    "16 kHz mono WAV, ms per s": ((1000 * getSeconds(wavProfile)) / SECONDS).toFixed(2),
    "Matrix kernel utilisation": getSeconds(ideal)
      ? `${Math.round((100 * getSeconds(ideal)) / getSeconds(wavProfile))} %`
      : "",
    "48 kHz stereo MP3, ms per s": ((1000 * getSeconds(mp3Profile)) / SECONDS).toFixed(2),
  });
  const [float, integer] = [floatRate, integerRate].map((rate) => (rate / 1e9).toFixed(1));
  console.log(
    `The matrix kernel does ${float} billion multiply-adds a second on floats, and ${integer} on integers.\n`,
  );
  return [
    ...[...Object.keys(STAGE_GLOBS), OTHER].map((stage) =>
      createRow(stage, (stageSeconds) => stageSeconds.get(stage) ?? 0),
    ),
    createRow("All", (stageSeconds) => [...stageSeconds.values()].reduce((sum, seconds) => sum + seconds)),
  ];
}
