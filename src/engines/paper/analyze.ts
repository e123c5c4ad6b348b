/** The complete published method: noise segmentation, one speaker per segment, separation, then turns. */
import { argmax } from "../../compute/lists.ts";
import { type LearnerSettings, learnDictionary } from "../../dictionary/learn.ts";
import { pickRows, type Spectra, viewRows } from "../../dictionary/spectra.ts";
import { FRAME_SECONDS, type FrameRange } from "../../dsp/framing.ts";
import type { Background, Candidate, Span, Turn } from "../../result/spans.ts";
import type { Analysis } from "../engine.ts";
import type { AnalysisOptions } from "../options.ts";
import type { JobContext, ProgressRange } from "../task.ts";
import {
  computeNoiseSimilarities,
  countVotes,
  labelFrames,
  type Segment,
  segmentNoise,
  sumQuietSimilarities,
} from "./backgrounds.ts";
import { type Split, splitFits, sumActivations } from "./fitting.ts";
import type { Frames } from "./frames.ts";
import { createMasker } from "./masker.ts";
import { rankCandidates } from "./ranking.ts";
import { LOUD_FRACTIONS, selectLoudFrames, selectSpeechFrames, sumSpeakerActivations } from "./speakers.ts";
import { computeSegmentalSnrDb, expandPeaksToTurns, findSpeechPeaks } from "./speech.ts";
import { collectUpdateFrames, selectCleanSpeechFrames, selectPauseFrames } from "./update.ts";

/** The sources of one kind. */
export interface Dictionaries {
  names: string[];
  atoms: Spectra[];
}

export interface PaperLibrary {
  speakers: Dictionaries;
  noises: Dictionaries;
  settings: LearnerSettings;
}

/** One segment's frames, and the dictionary of its noise class. */
interface SegmentFrames {
  spectra: Spectra;
  energies: Float32Array;
  noise: Spectra;
}

/** A segment's speaker candidates, separation and turns. Frames are relative to the segment. */
interface SegmentSpeech {
  candidates: Candidate[];
  split: Split;
  turns: FrameRange[];
}

function findSegments(
  frames: Frames,
  noises: Dictionaries,
  options: AnalysisOptions,
): (Segment & { scores: number[] })[] {
  const { energies } = frames;
  const similarities = computeNoiseSimilarities(frames.spectra, noises.atoms);
  if (options.variant === "poster") {
    const scores = sumQuietSimilarities(similarities, energies);
    return [{ start: 0, end: energies.length, noise: argmax(scores), scores }];
  }
  const labels = labelFrames(similarities, energies);
  const count = options.backgrounds === "any" ? Number.POSITIVE_INFINITY : options.backgrounds;
  return segmentNoise(labels, energies, count).map((segment) => ({
    ...segment,
    scores: countVotes(labels.slice(segment.start, segment.end)),
  }));
}

/** Identifies each segment's speaker, and separates it with `adaptDictionary` applied to that speaker's dictionary. */
async function identifyAndSplit(
  segments: readonly SegmentFrames[],
  speakers: Dictionaries,
  options: AnalysisOptions,
  context: JobContext,
  [from, to]: ProgressRange,
  adaptDictionary: (atoms: Spectra, segmentIndex: number) => Spectra = (atoms) => atoms,
): Promise<SegmentSpeech[]> {
  const halfway = (from + to) / 2;
  const weights = await sumActivations(
    context,
    segments.map(({ spectra, energies, noise }) => ({
      dictionaries: [...speakers.atoms, noise],
      frames: pickRows(spectra, selectLoudFrames(energies, LOUD_FRACTIONS[options.variant])),
    })),
    [from, halfway],
  );
  const rule = options.variant === "poster" ? "none" : "mean";
  const totals = weights.map((sums) => sumSpeakerActivations(selectSpeechFrames(sums, rule), speakers.names.length));
  const bestSpeakers = totals.map(argmax);
  const splits = await splitFits(
    context,
    segments.map(({ spectra, noise }, index) => ({
      dictionaries: [adaptDictionary(speakers.atoms[bestSpeakers[index]!]!, index), noise],
      frames: spectra,
    })),
    [halfway, to],
  );
  return splits.map((split, index) => ({
    candidates: rankCandidates(speakers.names, totals[index]!, bestSpeakers[index]!),
    split,
    turns: expandPeaksToTurns(split.speechEnergies, findSpeechPeaks(split.speechEnergies, options.clusters)),
  }));
}

/**
 * A second pass, with each noise dictionary updated from its segment's pauses, and each speaker's from its clean
 * speech.
 */
function adaptAndSplit(
  segments: readonly SegmentFrames[],
  segmentSpeech: readonly SegmentSpeech[],
  { speakers, settings }: PaperLibrary,
  options: AnalysisOptions,
  context: JobContext,
): Promise<SegmentSpeech[]> {
  const update = (atoms: Spectra, segment: number, frames: number[]) =>
    learnDictionary(collectUpdateFrames(atoms, pickRows(segments[segment]!.spectra, frames)), settings, []);
  const pauses = segments.map(({ energies }, index) => selectPauseFrames(energies, segmentSpeech[index]!.turns));
  const updated = segments.map((segment, index) => ({
    ...segment,
    noise: update(segment.noise, index, pauses[index]!),
  }));
  return identifyAndSplit(updated, speakers, options, context, [0.5, 1], (atoms, index) =>
    update(atoms, index, selectCleanSpeechFrames(segments[index]!.energies, pauses[index]!)),
  );
}

/** Span boundaries are midway between frame centres. */
function createSpan({ start, end }: FrameRange, frames: Frames, candidates: Candidate[]): Span {
  const toSeconds = (edge: number) =>
    edge === frames.energies.length ? frames.seconds : Math.max(0, edge - 0.5) * FRAME_SECONDS;
  const { name } = candidates[0]!;
  return { startSeconds: toSeconds(start), endSeconds: toSeconds(end), name, label: name, candidates };
}

function createTurns({ candidates, split, turns }: SegmentSpeech, firstFrame: number, frames: Frames): Turn[] {
  return turns.map(({ start, end }) => ({
    ...createSpan({ start: firstFrame + start, end: firstFrame + end }, frames, candidates),
    snrDb: computeSegmentalSnrDb(split.speechEnergies.subarray(start, end), split.noiseEnergies.subarray(start, end)),
  }));
}

/** Digital silence has one unknown background and no turns. */
export async function analyzeFrames(
  frames: Frames,
  library: PaperLibrary,
  options: AnalysisOptions,
  context: JobContext,
): Promise<Analysis> {
  if (frames.energies.every((energy) => energy === 0)) {
    const silence: Background = {
      startSeconds: 0,
      endSeconds: frames.seconds,
      name: null,
      label: "place-1",
      candidates: [],
    };
    return { backgrounds: [silence], turns: [], music: [], createMasker: () => createMasker([], options.strength) };
  }
  const segments = findSegments(frames, library.noises, options);
  const segmentFrames = segments.map(({ start, end, noise }) => ({
    spectra: viewRows(frames.spectra, start, end),
    energies: frames.energies.subarray(start, end),
    noise: library.noises.atoms[noise]!,
  }));
  let segmentSpeech = await identifyAndSplit(segmentFrames, library.speakers, options, context, [
    0,
    options.adapt ? 0.5 : 1,
  ]);
  if (options.adapt) segmentSpeech = await adaptAndSplit(segmentFrames, segmentSpeech, library, options, context);
  const masks = segmentSpeech.map(({ split }) => ({ bins: frames.spectra.bins, values: split.mask }));
  return {
    backgrounds: segments.map((segment) =>
      createSpan(segment, frames, rankCandidates(library.noises.names, segment.scores, segment.noise)),
    ),
    turns: segmentSpeech.flatMap((speech, index) => createTurns(speech, segments[index]!.start, frames)),
    music: [],
    createMasker: () => createMasker(masks, options.strength),
  };
}
