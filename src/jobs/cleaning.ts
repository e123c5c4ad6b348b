/** Extracts the enrolled source from a noisy recording: the separated speech for a speaker, the pauses for a noise. */
import { openPcm } from "../audio/open.ts";
import { toRecording } from "../audio/recording.ts";
import { separate } from "../audio/separate.ts";
import { concatenate } from "../compute/concatenate.ts";
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import { computeDynamicRangeDb, computeModulationDepthsDb } from "../dsp/modulation.ts";
import type { Analysis, LearntSource } from "../engines/engine.ts";
import { ENGINES } from "../engines/index.ts";
import { analysisOptions, learningOptions } from "../engines/options.ts";
import type { JobContext } from "../engines/task.ts";
import { findOverlapRanges } from "../result/overlap.ts";
import {
  computeCoveredSeconds,
  computeSharedSeconds,
  getDuration,
  intersectRanges,
  subtractRanges,
  type TimeRange,
  uniteRanges,
} from "../result/ranges.ts";
import type { Turn } from "../result/spans.ts";

const LEVEL_FRAME_SAMPLES = 480;
/** Speech with at least this dynamic range between its frame energy quantiles needs no separation. */
const CLEAN_RANGE_DB = 30;
/** Clean audio is stored unprocessed if turns cover at least this fraction of it. */
const MIN_CLEAN_SPEECH_FRACTION = 0.5;
/** A turn below this SNR is unusable for a speaker, and is often a false alarm. Within music the minimum is higher. */
const MIN_TURN_SNR_DB = -10;
const MIN_MUSIC_TURN_SNR_DB = 0;
/** Babble is kept only if the pauses are shorter than both of these, since a crowded place has next to none. */
const MIN_PAUSES = { seconds: 8, fraction: 0.25 };
/**
 * The modulation depth of babble in every octave. One audible talker exceeds the maximum in some octave, and steady
 * noise, over which a talker is a separate source, is below the minimum.
 */
const BABBLE_DEPTH_DB = { min: 3, max: 10 };
const MAX_BABBLE_SNR_DB = 0;
/** Padding on each side of a turn, for breaths and reverberation. */
const TURN_MARGIN_SECONDS = 0.2;
const MIN_EXCERPT_SECONDS = 0.1;

/** A part of a recording, at the analysis rate. */
export interface AudioWindow {
  startSeconds: number;
  samples: Float32Array;
  bandwidthHz: number;
}

export function sliceWindow({ startSeconds, samples }: AudioWindow, ranges: readonly TimeRange[]): Float32Array[] {
  const toSampleOffset = (seconds: number) => Math.round((seconds - startSeconds) * ANALYSIS_RATE_HZ);
  return ranges
    .filter((range) => getDuration(range) >= MIN_EXCERPT_SECONDS)
    .map((range) => samples.subarray(toSampleOffset(range.startSeconds), toSampleOffset(range.endSeconds)));
}

/** A dynamic range test, which intermittent noise can pass. Digital silence is ignored. */
function isCleanSpeech({ samples }: AudioWindow): boolean {
  const energies: number[] = [];
  for (let start = 0; start + LEVEL_FRAME_SAMPLES <= samples.length; start += LEVEL_FRAME_SAMPLES) {
    let energy = 0;
    for (let index = start; index < start + LEVEL_FRAME_SAMPLES; index++) energy += samples[index]! * samples[index]!;
    if (energy > 0) energies.push(energy);
  }
  return energies.length === 0 || computeDynamicRangeDb(energies, 0.05) >= CLEAN_RANGE_DB;
}

function openWindow({ samples }: AudioWindow) {
  return openPcm({ channels: [samples], sampleRateHz: ANALYSIS_RATE_HZ });
}

async function separateSpeech(window: AudioWindow, analysis: Analysis): Promise<AudioWindow> {
  const blocks: Float32Array[] = [];
  for await (const { speech } of separate(await openWindow(window), analysis)) blocks.push(speech[0]!);
  return { ...window, samples: concatenate(blocks) };
}

/** Times are in seconds from the start of `window`. */
export async function analyzeWindow(window: AudioWindow, context: JobContext, sources: readonly LearntSource[] = []) {
  const engine = await ENGINES.default.load(sources, learningOptions.parse({}));
  const recording = { ...toRecording(await openWindow(window)), bandwidthHz: window.bandwidthHz };
  return engine.analyze(recording, analysisOptions.parse({}), { ...context, reportProgress() {} });
}

/** Converts times from the start of `window` to times from the start of the recording. */
function shiftRanges<Range extends TimeRange>(ranges: readonly Range[], window: AudioWindow): Range[] {
  return ranges.map((range) => ({
    ...range,
    startSeconds: window.startSeconds + range.startSeconds,
    endSeconds: window.startSeconds + range.endSeconds,
  }));
}

/**
 * Returns the separated speech in `ranges` that no other speaker overlaps. `ranges` are within `window`, in seconds from
 * the start of the recording. If `isWholeRecording`, clean speech is returned unprocessed, with its pauses.
 */
export async function extractSpeech(
  window: AudioWindow,
  ranges: readonly TimeRange[],
  isWholeRecording: boolean,
  context: JobContext,
): Promise<Float32Array[]> {
  const analysis = await analyzeWindow(window, context);
  const turns = analysis.turns.filter((turn) => {
    const isInMusic = computeSharedSeconds([turn], analysis.music) > getDuration(turn) / 2;
    return turn.snrDb >= (isInMusic ? MIN_MUSIC_TURN_SNR_DB : MIN_TURN_SNR_DB);
  });
  const speech = uniteRanges(shiftRanges(turns, window));
  const exclusiveRanges = subtractRanges(ranges, shiftRanges(findOverlapRanges(turns), window));
  const isMostlySpeech = computeCoveredSeconds(speech) >= MIN_CLEAN_SPEECH_FRACTION * computeCoveredSeconds(ranges);
  if (isWholeRecording && isMostlySpeech && analysis.music.length === 0 && isCleanSpeech(window)) {
    return sliceWindow(window, exclusiveRanges);
  }
  const selectedRanges = intersectRanges(exclusiveRanges, speech);
  return selectedRanges.length > 0 ? sliceWindow(await separateSpeech(window, analysis), selectedRanges) : [];
}

/** True if `turn`, in seconds from the start of `window`, is the sound of many talkers, of whom none stands out. */
function isBabble(turn: Turn, window: AudioWindow): boolean {
  const [samples] = sliceWindow({ ...window, startSeconds: 0 }, [turn]);
  if (!samples || turn.snrDb >= MAX_BABBLE_SNR_DB) return false;
  const { min, max } = BABBLE_DEPTH_DB;
  return computeModulationDepthsDb(samples).every((depthDb) => depthDb >= min && depthDb <= max);
}

/**
 * Returns the parts of `ranges` that have no turn, however faint. If too little remains, turns that are babble are
 * included, and `hasBabble` is true. `ranges` are as for `extractSpeech`.
 */
export async function extractNoise(window: AudioWindow, ranges: readonly TimeRange[], context: JobContext) {
  const { turns } = await analyzeWindow(window, context);
  const excludeTurns = (excluded: readonly Turn[]) =>
    subtractRanges(ranges, uniteRanges(shiftRanges(excluded, window), TURN_MARGIN_SECONDS));
  const pauses = excludeTurns(turns);
  const pauseSeconds = computeCoveredSeconds(pauses);
  const isEnough = pauseSeconds >= Math.min(MIN_PAUSES.seconds, MIN_PAUSES.fraction * computeCoveredSeconds(ranges));
  const selected = isEnough ? pauses : excludeTurns(turns.filter((turn) => !isBabble(turn, window)));
  return { excerpts: sliceWindow(window, selected), hasBabble: computeCoveredSeconds(selected) > pauseSeconds };
}
