/** One analysis in a worker: the first pass finds and identifies spans, and an optional second pass separates. */
import { findBleed } from "../audio/bleed.ts";
import { sliceMetadata } from "../audio/metadata.ts";
import { openRange } from "../audio/range.ts";
import { separate } from "../audio/separate.ts";
import type { AudioSource } from "../audio/source.ts";
import { createChannelSplitter, createTurnSplitter } from "../audio/stems.ts";
import type { Analysis, LoadedEngine } from "../engines/engine.ts";
import { type AnalysisOptions, getMaxAttenuation, type LearningOptions } from "../engines/options.ts";
import type { JobContext } from "../engines/task.ts";
import { VoxsceneError } from "../errors.ts";
import { normalizeSpans } from "../result/normalize.ts";
import { intersectRanges, type TimeRange, uniteRanges } from "../result/ranges.ts";
import type { AnalysisSpans, Turn } from "../result/spans.ts";
import { createStageContext } from "../workers/progress.ts";
import {
  createChannelConflictError,
  excludeOwnSpeech,
  findNoisiestChannel,
  labelByChannel,
  renumberSpeakers,
  subtractBleed,
} from "./channel-results.ts";
import { type PostedAudio, toProgressRecording } from "./input.ts";
import { type TrackFormat, type TrackName, type WriteTrack, writeTracks } from "./tracks.ts";

/** The first pass's approximate fraction of the run time of an analysis with separation. */
const FIRST_PASS_FRACTION = { default: 0.55, paper: 0.97 };

/** The separated tracks that a job writes. */
export interface SeparationPlan extends TrackFormat {
  tracks: TrackName[];
  hasStems: boolean;
  /** The spans of an earlier analysis, which are used instead of new ones. */
  spans?: AnalysisSpans | undefined;
}

export interface AnalysisRequest {
  audio: PostedAudio;
  channel: number | undefined;
  learning: LearningOptions;
  options: AnalysisOptions;
  separation: SeparationPlan;
  /** The library's names, which the label of an unknown source must not equal. */
  enrolledNames: ReadonlySet<string>;
  needsEmbeddings?: boolean;
}

export interface TrackWriter {
  write: WriteTrack;
}

/** The analysis of one channel, or of the downmix. `mutedRanges` are its bleed. */
interface ChannelAnalysis extends Analysis {
  channel: number | undefined;
  mutedRanges: TimeRange[];
}

function hasSecondPass({ tracks, hasStems }: SeparationPlan): boolean {
  return tracks.length > 0 || hasStems;
}

/** True if the job reads the whole recording more than once. */
export function isReadRepeatedly({ options, separation }: AnalysisRequest): boolean {
  return !options.range && (hasSecondPass(separation) || options.channelNames !== undefined);
}

/** Rounds to milliseconds, so that a range of one sample stays non-empty. */
function roundOutwards({ startSeconds, endSeconds }: TimeRange, durationSeconds: number): TimeRange {
  return {
    startSeconds: Math.floor(startSeconds * 1000) / 1000,
    endSeconds: Math.min(durationSeconds, Math.ceil(endSeconds * 1000) / 1000),
  };
}

const roundToMs = (seconds: number) => Math.round(seconds * 1000) / 1000;

function shiftRanges<Range extends TimeRange>(ranges: readonly Range[], offsetSeconds: number): Range[] {
  const shiftTime = (seconds: number) => (offsetSeconds ? Math.max(0, roundToMs(seconds + offsetSeconds)) : seconds);
  return ranges.map((range) => ({
    ...range,
    startSeconds: shiftTime(range.startSeconds),
    endSeconds: shiftTime(range.endSeconds),
  }));
}

function shiftSpans({ backgrounds, turns, music }: AnalysisSpans, offsetSeconds: number): AnalysisSpans {
  return {
    backgrounds: shiftRanges(backgrounds, offsetSeconds),
    turns: shiftRanges(turns, offsetSeconds),
    music: shiftRanges(music, offsetSeconds),
  };
}

/** Returns the 1-based channels to analyse separately, or `[undefined]` for the downmix. */
function selectChannels({ name, format }: AudioSource, { channel, options: { channelNames } }: AnalysisRequest) {
  if (!channelNames) return [channel];
  if (channel) throw createChannelConflictError();
  if (channelNames.length === format.channelCount) return channelNames.map((_, index) => index + 1);
  const problem = `channelNames has ${channelNames.length} names, and the channel count of ${name} is ${format.channelCount}`;
  throw new VoxsceneError("INVALID_OPTION", `${problem}. Give one name for each channel.`);
}

async function analyzeChannels(
  engine: LoadedEngine,
  source: AudioSource,
  request: AnalysisRequest,
  storedSpans: AnalysisSpans | undefined,
  context: JobContext,
): Promise<ChannelAnalysis[]> {
  const { learning, options } = request;
  const channels = selectChannels(source, request);
  const analyses: Analysis[] = [];
  for (const [index, channel] of channels.entries()) {
    const stage = createStageContext(context, [index / channels.length, (index + 1) / channels.length]);
    // The paper engine reads all input before processing it, and reports progress itself.
    const recording = toProgressRecording(
      source,
      channel,
      learning.engine === "paper" ? () => {} : stage.reportProgress,
    );
    const isOnChannel = ({ label }: Turn) => label === (options.channelNames?.[index] ?? label);
    const spans = storedSpans && { ...storedSpans, turns: storedSpans.turns.filter(isOnChannel) };
    const restored = spans && engine.restoreAnalysis?.(recording, spans, options, stage);
    analyses.push(await (restored ?? engine.analyze(recording, options, stage)));
  }
  const bleed = channels[0] && !options.keepBleed ? await findBleed(source, channels as number[]) : [];
  return analyses.map((analysis, index) => {
    const mutedRanges = bleed[index] ? excludeOwnSpeech(bleed[index], analysis.turns) : [];
    const turns =
      mutedRanges.length > 0 ? renumberSpeakers(subtractBleed(analysis.turns, mutedRanges)) : analysis.turns;
    return { ...analysis, turns, channel: channels[index], mutedRanges };
  });
}

/** With `channelNames`, the backgrounds are those of the noisiest channel. */
function mergeChannels(
  analyses: readonly ChannelAnalysis[],
  { options: { channelNames }, enrolledNames }: AnalysisRequest,
  durationSeconds: number,
): AnalysisSpans {
  const spans = normalizeSpans(analyses[findNoisiestChannel(analyses)]!, enrolledNames, durationSeconds);
  if (!channelNames) return spans;
  const turns = analyses.flatMap((analysis, index) => labelByChannel(analysis.turns, channelNames[index]!));
  const music = analyses.flatMap((analysis) => analysis.music);
  // The user chose these labels, so they stay even if they equal an enrolled name.
  const merged = normalizeSpans({ backgrounds: [], turns, music }, new Set(), durationSeconds);
  return { ...merged, backgrounds: spans.backgrounds };
}

function collectEmbeddings(analyses: readonly ChannelAnalysis[]) {
  const noisiestIndex = findNoisiestChannel(analyses);
  return analyses.flatMap(({ getEmbeddings, mutedRanges }, index) => {
    const { speaker = [], noise = [] } = Object.groupBy(getEmbeddings?.() ?? [], ({ embedding }) => embedding.kind);
    return [...subtractBleed(speaker, mutedRanges), ...(index === noisiestIndex ? noise : [])];
  });
}

function describeSource(source: AudioSource, range: TimeRange | undefined, channelNames: string[] | undefined) {
  const { sampleRateHz, channelCount } = source.format;
  const durationSeconds = source.sampleCount! / sampleRateHz;
  const damaged = range ? intersectRanges(source.damaged, [range]) : source.damaged;
  return {
    durationSeconds,
    sampleRateHz,
    channelCount,
    ...source.tracks,
    ...(channelNames && { channelNames }),
    ...(range && { range }),
    truncated: source.isTruncated,
    damaged: damaged.map((damagedRange) => roundOutwards(damagedRange, durationSeconds)),
  };
}

/** The returned spans are normalised, and their times are those of `wholeSource`. */
export async function analyzeSource(
  engine: LoadedEngine,
  wholeSource: AudioSource,
  request: AnalysisRequest,
  context: JobContext,
  writer: TrackWriter,
) {
  const { channel, learning, options, separation } = request;
  const { range, channelNames } = options;
  const startSeconds = roundToMs(range?.startSeconds ?? 0);
  await using rangeSource = range && (await openRange(wholeSource, startSeconds, range.endSeconds ?? Infinity));
  const source = rangeSource ?? wholeSource;
  const isSeparating = hasSecondPass(separation);
  const firstPassFraction = isSeparating ? FIRST_PASS_FRACTION[learning.engine] : 1;
  const storedSpans = separation.spans && shiftSpans(separation.spans, -startSeconds);
  const analyses = await analyzeChannels(
    engine,
    source,
    request,
    storedSpans,
    createStageContext(context, [0, firstPassFraction]),
  );
  const { format, sampleCount = 0, expectedSeconds: durationSeconds } = source;
  const spans = storedSpans ?? mergeChannels(analyses, request, durationSeconds);
  const endSeconds = Math.min(roundToMs(startSeconds + durationSeconds), wholeSource.expectedSeconds);

  if (isSeparating) {
    const metadata = sliceMetadata(
      await wholeSource.readMetadata(),
      format,
      startSeconds,
      startSeconds + durationSeconds,
    );
    const bypassRanges = options.keepMusic ? uniteRanges(spans.music) : [];
    const createSplitter = () =>
      channelNames ? createChannelSplitter(channelNames) : createTurnSplitter(spans.turns, format);
    await writeTracks(
      { format, sampleCount, metadata, channel },
      separate(source, analyses, {
        strength: options.strength,
        maxAttenuation: getMaxAttenuation(options),
        bypassRanges,
      }),
      { ...separation, splitter: separation.hasStems ? createSplitter() : undefined },
      {
        write: (track, data) => writer.write(track, data),
        reportProgress: createStageContext(context, [firstPassFraction, 1]).reportProgress,
      },
    );
  }
  return {
    metadata: describeSource(wholeSource, range && { startSeconds, endSeconds }, channelNames),
    spans: shiftSpans(spans, startSeconds),
    embeddings: request.needsEmbeddings ? shiftRanges(collectEmbeddings(analyses), startSeconds) : [],
  };
}
