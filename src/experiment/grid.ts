/** Runs every method on every scene at every SNR, skipping the trials that are already stored. */
import { computeSha256 } from "../api/hash.ts";
import { VERSION } from "../version.ts";
import type { Corpus } from "./corpus.ts";
import type { ExperimentSetup, Method } from "./methods.ts";
import { mixScene, PAPER_SNRS_DB, type Side } from "./scenes.ts";
import type { Trial } from "./trial.ts";

/** Figures 2 and 4 show the first scene at this SNR. */
export const ILLUSTRATED_SNR_DB = 0;

/** A cache of completed trials, keyed by a hash of all their inputs. */
export interface TrialStore {
  get(key: string): GridTrial | undefined;
  put(key: string, trial: GridTrial): Promise<void>;
}

export interface GridTrial extends Trial {
  method: string;
  scene: number;
  sides: readonly Side[];
  snrDb: number;
}

const hashValues = (...values: unknown[]) => computeSha256([new TextEncoder().encode(JSON.stringify(values))]);

function hashCorpus({ speakers, noises }: Corpus): Promise<string> {
  return computeSha256([
    ...[...speakers, ...noises].flatMap(({ clips }) => clips.map(({ samples }) => samples)),
    ...speakers.flatMap(({ utterances }) => utterances.flatMap(({ test, update }) => [test, update.samples])),
    ...noises.map(({ test }) => test),
  ]);
}

export async function runGrid(
  { corpus, atoms, seed, noiseOnly }: ExperimentSetup,
  methods: readonly Method[],
  scenes: readonly Side[][],
  store: TrialStore,
  onProgress: (progress: number) => void,
): Promise<GridTrial[]> {
  const common = await hashValues(VERSION, await hashCorpus(corpus), atoms, seed, noiseOnly);
  const cells = await Promise.all(
    scenes.flatMap((sides, scene) =>
      PAPER_SNRS_DB.flatMap((snrDb) =>
        methods.map(async (method) => ({
          key: await hashValues(common, method.name, method.fingerprint, sides, snrDb),
          method,
          scene,
          sides,
          snrDb,
        })),
      ),
    ),
  );
  const pendingCount = cells.filter(({ key }) => !store.get(key)).length;
  let doneCount = 0;
  return Promise.all(
    cells.map(async ({ key, method, ...cell }): Promise<GridTrial> => {
      const read = () => ({
        scene: mixScene(corpus, cell.sides, cell.snrDb),
        updates: cell.sides.map(({ speaker, utterance }) => corpus.speakers[speaker]!.utterances[utterance]!.update),
      });
      let trial = store.get(key);
      if (!trial) {
        const illustrated = cell.scene === 0 && cell.snrDb === ILLUSTRATED_SNR_DB;
        trial = { method: method.name, ...cell, ...(await method.runTrial(read, illustrated)) };
        await store.put(key, trial);
        onProgress(++doneCount / pendingCount);
      }
      return trial;
    }),
  );
}
