/**
 * The six test cases for the default engine, each as a different library. An update is emulated by enrolling the same
 * audio as a new source. The mask is scored like the paper engine's, including Algorithm 5.
 */

import { concatenate } from "../compute/concatenate.ts";
import { Arena } from "../compute/matrix.ts";
import { computeRowEnergies } from "../compute/rows.ts";
import { ANALYSIS_RATE_HZ, BIN_COUNT } from "../dsp/framing.ts";
import type { LearntSource } from "../engines/engine.ts";
import { ENGINES } from "../engines/index.ts";
import { analysisOptions, learningOptions } from "../engines/options.ts";
import type { JobContext } from "../engines/task.ts";
import { toClips } from "../library/clips.ts";
import type { Clip, SourceKind } from "../library/source.ts";
import { computeSharedSeconds, getDuration } from "../result/ranges.ts";
import type { Span } from "../result/spans.ts";
import { type Side, toTimeRange } from "./scenes.ts";
import { type Estimate, getFramesWithin, type Scorer } from "./scorer.ts";
import type { Case, Outcome } from "./trial.ts";

const LEARNING = learningOptions.parse({});
const BANDWIDTH_HZ = ANALYSIS_RATE_HZ / 2;

/** The source's name is its `index` in the corpus. */
export async function learnDefaultSource(
  kind: SourceKind,
  index: number,
  clips: readonly Clip[],
): Promise<LearntSource> {
  const name = String(index);
  return { kind, name, arrays: await ENGINES.default.learn({ kind, name, clips }, LEARNING, []) };
}

async function analyze(scorer: Scorer, sources: readonly LearntSource[], context: JobContext) {
  const { mixture } = scorer.scene;
  const engine = await ENGINES.default.load(
    sources.toSorted((first, second) => first.name.localeCompare(second.name)),
    LEARNING,
  );
  async function* readBlocks() {
    yield mixture;
  }
  const analysis = await engine.analyze({ bandwidthHz: BANDWIDTH_HZ, readBlocks }, analysisOptions.parse({}), context);
  using masker = analysis.createMasker();
  return { analysis, gains: concatenate([await masker.push(mixture), await masker.end()]) };
}

function createEstimate(scorer: Scorer, side: Side, allGains: Float32Array): Estimate {
  const { start, end } = getFramesWithin(side.background);
  const gains = allGains.subarray(start * BIN_COUNT, end * BIN_COUNT);
  const magnitudes = scorer.mixture.spectra.values.subarray(start * BIN_COUNT, end * BIN_COUNT);
  const speech = magnitudes.map((magnitude, index) => magnitude * gains[index]!);
  const noise = magnitudes.map((magnitude, index) => magnitude - speech[index]!);
  const computeEnergies = (part: Float32Array) => {
    using arena = new Arena();
    return computeRowEnergies(arena.matrixFrom(part, BIN_COUNT));
  };
  return { start, gains, speechEnergies: computeEnergies(speech), noiseEnergies: computeEnergies(noise) };
}

/**
 * Returns the candidates of the span that overlaps `truth` most; none if no span overlaps it. Several overlapping turns
 * may contain all of `truth`, so the shortest span has priority on a tie.
 */
export function findCandidates(truth: Side["turn"], spans: readonly Span[]): number[] {
  const computeOverlap = (span: Span) => computeSharedSeconds([span], [toTimeRange(truth)]);
  const [best] = spans
    .filter(computeOverlap)
    .sort(
      (first, second) => computeOverlap(second) - computeOverlap(first) || getDuration(first) - getDuration(second),
    );
  return best?.candidates.map(({ name }) => Number(name)) ?? [];
}

/** `updates` contains another utterance of each side's speaker. */
export async function runDefaultTrial(
  scorer: Scorer,
  sources: readonly LearntSource[],
  updates: readonly Clip[],
  noiseOnly: boolean,
  context: JobContext,
): Promise<Outcome[]> {
  const { sides, mixture } = scorer.scene;
  const isInScene = ({ kind, name }: LearntSource) => sides.some((side) => side[kind] === Number(name));
  const omitSceneSources = (kind: SourceKind) => sources.filter((source) => source.kind !== kind || !isInScene(source));
  const extractPauses = ({ background, turn }: Side) =>
    toClips([mixture.subarray(background.start, turn.start), mixture.subarray(turn.end, background.end)], BANDWIDTH_HZ);
  const libraries: [Case, () => readonly (LearntSource | Promise<LearntSource>)[]][] = [
    ["complete", () => sources],
    ["unknown-noise", () => omitSceneSources("noise")],
    ["ground-truth", () => sources.filter(isInScene)],
    ["unknown-speaker", () => omitSceneSources("speaker")],
    [
      "updated-noise",
      () => [
        ...omitSceneSources("noise"),
        ...sides.map((side) => learnDefaultSource("noise", side.noise, extractPauses(side))),
      ],
    ],
    [
      "updated-speaker",
      () => [
        ...omitSceneSources("speaker"),
        ...sides.map((side, index) => learnDefaultSource("speaker", side.speaker, [updates[index]!])),
      ],
    ],
  ];
  const outcomes: Outcome[] = [];
  for (const [name, library] of noiseOnly ? libraries.slice(0, 2) : libraries) {
    const { analysis, gains } = await analyze(scorer, await Promise.all(library()), context);
    const changes = analysis.backgrounds.slice(1).map(({ startSeconds }) => startSeconds);
    for (const [index, side] of sides.entries()) {
      const outcome: Outcome = { case: name, side: index };
      if (name === "complete") outcome.namedNoise = findCandidates(side.background, analysis.backgrounds)[0] ?? -1;
      if (name === "complete" || name === "unknown-noise") Object.assign(outcome, scorer.scoreChange(side, changes));
      outcomes.push(outcome);
      if (noiseOnly) continue;
      if (name !== "ground-truth" && name !== "unknown-speaker")
        outcome.rankedSpeakers = findCandidates(side.turn, analysis.turns);
      const estimate = createEstimate(scorer, side, gains);
      Object.assign(outcome, scorer.scoreSeparation(side, estimate), scorer.scoreDetection(side, estimate));
    }
  }
  return outcomes;
}
