/** Writes simulated scenes to disk, with their components and ground truth. */
import { join } from "node:path";
import * as z from "zod";
import { ANALYSIS_RATE_HZ } from "../../dsp/framing.ts";
import { analysisOptions } from "../../engines/options.ts";
import type { Corpus } from "../../experiment/corpus.ts";
import type { ExperimentJobs } from "../../experiment/jobs.ts";
import {
  mixScene,
  PAPER_SNRS_DB,
  planScenes,
  type Scene,
  toPosterScene,
  toTimeRange,
} from "../../experiment/scenes.ts";
import { parseOptions } from "../../options.ts";
import { Pool } from "../../workers/pool.ts";
import type { Control } from "../../workers/progress.ts";
import { OutputLedger } from "../output-ledger.ts";
import { corpusOptions, readCorpus } from "./corpus.ts";

const OWNER = "simulate";

export const simulateOptions = corpusOptions.extend({
  snr: z.array(z.number().min(-60).max(60)).min(1).default(PAPER_SNRS_DB).describe("SNRs over each utterance, in dB"),
  variant: analysisOptions.shape.variant.describe("two speakers and a change of noise, or the poster's one utterance"),
});

/** Options of `simulate`. */
export type SimulateOptions = z.input<typeof simulateOptions> & Control;

/** The ground truth has the same shape as an analysis result. */
function createGroundTruth({ speakers, noises }: Corpus, { sides }: Scene, snrDb: number) {
  const toIdentity = (name: string) => ({ name, label: name });
  return {
    sampleRateHz: ANALYSIS_RATE_HZ,
    backgrounds: sides.map(({ background, noise }) => ({
      ...toTimeRange(background),
      ...toIdentity(noises[noise]!.name),
    })),
    turns: sides.map(({ turn, speaker }) => ({ ...toTimeRange(turn), ...toIdentity(speakers[speaker]!.name), snrDb })),
  };
}

function getScenePaths(out: string, stem: string) {
  return {
    truth: join(out, "truth", `${stem}.json`),
    speech: join(out, "truth", `${stem}.speech.wav`),
    noise: join(out, "truth", `${stem}.noise.wav`),
    mixture: join(out, "audio", `${stem}.wav`),
  };
}

/**
 * Mixes the scenes that `evaluate` tests on, or the poster's. Each is written to `out/audio/<stem>.wav`, with
 * `<stem>.json`, `<stem>.speech.wav` and `<stem>.noise.wav` in `out/truth`. Returns the stems.
 * @throws VoxsceneError `CANNOT_WRITE`, before any file is written, if a conflicting file is not an unchanged output.
 */
export async function simulate({ signal, onProgress, ...rawOptions }: SimulateOptions): Promise<string[]> {
  const { out, scenes: count, seed, snr, variant, ...directories } = parseOptions(simulateOptions, rawOptions);
  const isPoster = variant === "poster";
  using pool = new Pool<ExperimentJobs>();
  const corpus = await readCorpus(directories, isPoster ? 1 : 2, (path) => pool.run("decode", path, { signal }));
  const mixers = planScenes(corpus, seed, count).flatMap((sides) => {
    const mixAtSnr = (snrDb: number) => mixScene(corpus, sides, snrDb);
    return isPoster ? sides.map((side) => (snrDb: number) => toPosterScene(mixAtSnr(snrDb), side)) : [mixAtSnr];
  });
  const plannedScenes = mixers.slice(0, count).flatMap((mixAtSnr, index) =>
    [...new Set(snr)].map((snrDb) => ({
      stem: `${variant}-${String(index + 1).padStart(3, "0")}_${snrDb}dB`,
      snrDb,
      mixAtSnr,
    })),
  );
  const ledger = await OutputLedger.open(out);
  await ledger.checkWritable(
    plannedScenes.flatMap(({ stem }) => Object.values(getScenePaths(out, stem))),
    OWNER,
  );
  for (const [index, { stem, snrDb, mixAtSnr }] of plannedScenes.entries()) {
    const scene = mixAtSnr(snrDb);
    const [speech, noise, mixture] = await pool.run("encode", [scene.speech, scene.noise, scene.mixture], { signal });
    const paths = getScenePaths(out, stem);
    await ledger.writeFile(paths.truth, `${JSON.stringify(createGroundTruth(corpus, scene, snrDb), null, 2)}\n`, OWNER);
    await ledger.writeFile(paths.speech, speech!, OWNER);
    await ledger.writeFile(paths.noise, noise!, OWNER);
    await ledger.writeFile(paths.mixture, mixture!, OWNER);
    onProgress?.((index + 1) / plannedScenes.length);
  }
  return plannedScenes.map(({ stem }) => stem);
}
