import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll } from "vitest";
import { analyzeFiles, createAnalyzer, parseResult } from "../../src/node/index.ts";
import { toWav } from "../support/product.ts";
import { createWhiteNoise } from "../support/signals.ts";

/** Returns a function that analyses `paths` in `directory` into its `out`, and adds the warnings to the summary. */
export async function createArchiveRunner() {
  const analyzer = await createAnalyzer({ threads: 1 });
  afterAll(() => analyzer.dispose());
  return async (directory, paths, options = {}) => {
    const resolvePath = (path) => join(directory, path);
    const outcomes = [];
    const out = resolvePath(options.out ?? "out");
    const onFile = (outcome) => outcomes.push(outcome);
    const summary = await analyzeFiles(analyzer, paths.map(resolvePath), { ...options, out, onFile });
    const errors = outcomes.flatMap(({ error }) => error ?? []);
    return { ...summary, errors, warnings: outcomes.flatMap(({ warnings }) => warnings) };
  };
}

/** A 0.25 s WAV file, which differs for each seed. */
export const createRecording = (seed) => toWav(createWhiteNoise(4000, seed, 0.1));
export const getCounts = ({ analyzedCount, skippedCount, failedCount }) => [analyzedCount, skippedCount, failedCount];
export const readResult = (...parts) => parseResult(readFileSync(join(...parts), "utf8"));
