/** Selects one speaker's turns in results, and lays them out in files. */
import * as z from "zod";
import { VoxsceneError } from "../errors.ts";
import type { Cut, CuttingRequest, OutputLayout } from "../jobs/cutting.ts";
import { foldSourceName } from "../library/names.ts";
import { compareStarts, computeSharedSeconds, getDuration, type TimeRange } from "../result/ranges.ts";
import { type AnalysisResult, getAnalyzedRange } from "../result/result.ts";

/** The silence between joined clips, which makes each splice audible. */
const GAP_SECONDS = 0.5;
const MAX_LISTED_LABELS = 8;
/** At 4 bytes per character, a file name with two such parts stays below 255 bytes. */
const MAX_NAME_PART_LENGTH = 28;

type Turns = AnalysisResult["turns"];

export const clipOptions = z.strictObject({
  label: z.string().min(1).describe("whose turns: a name, a speaker-N from link, or one result's voice-N"),
  join: z.boolean().default(false).describe("write one file, with 0.5 s of silence between the clips"),
  padding: z.number().min(0).max(10).default(0).describe("seconds to add before and after each turn"),
  format: z.enum(["wav", "flac"]).default("wav").describe("the format of the clips"),
});

/** A result, and how its turns are selected. */
export interface ClipOrigin {
  result: AnalysisResult;
  /** The speaker's label in this result, if it differs from the `label` option. */
  label?: string | undefined;
  /** True if the audio is the recording's separated speech, which starts where the analysed range does. */
  isSeparated?: boolean | undefined;
}

/** One extracted turn. `startSeconds` and `endSeconds` are times in the recording, padding included. */
export interface Clip extends TimeRange {
  /** The output file, and the clip's start in it. */
  fileName: string;
  offsetSeconds: number;
  /** The index of its source, and that source's recording. */
  sourceIndex: number;
  input: AnalysisResult["input"];
  isSeparated: boolean;
  turn: Turns[number];
  /** The 1-based channel that the clip has; `undefined` for all. */
  channel: number | undefined;
  /** The part of the clip in which another speaker also has a turn. */
  overlapSeconds: number;
}

/** Replaces the characters that a common file system or shell does not accept in a name. */
function toNamePart(text: string): string {
  const characters = [...text.normalize().replace(/[^\p{L}\p{M}\p{N}_-]+|^-/gu, "_")];
  return characters.slice(0, MAX_NAME_PART_LENGTH).join("");
}

/** The start of the name of every output: `ada`, `ada.speech`, `ada.joined` or `ada.speech.joined`. */
export function getClipStem(label: string, { isSeparated, join }: { isSeparated: boolean; join: boolean }): string {
  return `${toNamePart(label)}${isSeparated ? ".speech" : ""}${join ? ".joined" : ""}`;
}

/** Returns the sorted turns with `label` as their label or else as their name. An exact spelling has priority. */
export function findSpeakerTurns({ turns }: AnalysisResult, label: string): Turns {
  const isSimilar = (text: string | null) => text !== null && foldSourceName(text) === foldSourceName(label);
  const selections = [
    turns.filter((turn) => turn.label === label),
    turns.filter((turn) => isSimilar(turn.label)),
    turns.filter((turn) => isSimilar(turn.name)),
  ];
  return selections.find(({ length }) => length > 0)?.sort(compareStarts) ?? [];
}

/** Returns the only 1-based channel that has `turn`, if the analysis selected one. */
function getTurnChannel({ channel, channelNames = [] }: AnalysisResult["input"], turn: Turns[number]) {
  return channel ?? (channelNames.indexOf(turn.label) + 1 || undefined);
}

/** Returns the turns of each origin, and the indices of the origins that have any. */
function selectTurns(origins: readonly ClipOrigin[], label: string): { selections: Turns[]; sourceIndices: number[] } {
  const selections = origins.map((origin) => findSpeakerTurns(origin.result, origin.label ?? label));
  const sourceIndices = selections.flatMap((turns, index) => (turns.length > 0 ? index : []));
  if (sourceIndices.length === 0) {
    const labels = [
      ...new Set(origins.flatMap(({ result }) => result.turns.map((turn) => JSON.stringify(turn.label)))),
    ];
    const choices = labels.slice(0, MAX_LISTED_LABELS).join(", ") + (labels.length > MAX_LISTED_LABELS ? ", …" : "");
    const remedy = labels.length > 0 ? `Choose one of ${choices}` : "Pass a result that has turns";
    throw new VoxsceneError("SOURCE_NOT_FOUND", `label is ${JSON.stringify(label)}; no turn has it. ${remedy}.`);
  }
  const isLocalTag = (index: number) => {
    const [{ label: resolvedLabel, result }, [turn]] = [origins[index]!, selections[index]!];
    return !resolvedLabel && turn!.name === null && !result.input.channelNames?.includes(turn!.label);
  };
  if (sourceIndices.length > 1 && sourceIndices.some(isLocalTag)) {
    const problem = `label is ${JSON.stringify(label)}, which denotes an unrelated voice in each of ${sourceIndices.length} results`;
    throw new VoxsceneError("INVALID_OPTION", `${problem}. Pass one result, or run link and use its speaker-N.`);
  }
  return { selections, sourceIndices };
}

/** Pads sorted `turns`, at most to the middle of the pause between two of them, so that no audio is repeated. */
function padTurns(turns: readonly TimeRange[], paddingSeconds: number, bounds: TimeRange): TimeRange[] {
  const getBoundary = (index: number) => (turns[index - 1]!.endSeconds + turns[index]!.startSeconds) / 2;
  return turns.map(({ startSeconds, endSeconds }, index) => {
    const minSeconds = index > 0 ? getBoundary(index) : bounds.startSeconds;
    const maxSeconds = index + 1 < turns.length ? getBoundary(index + 1) : bounds.endSeconds;
    return {
      startSeconds: Number(Math.max(minSeconds, startSeconds - paddingSeconds).toFixed(3)),
      endSeconds: Number(Math.min(maxSeconds, endSeconds + paddingSeconds).toFixed(3)),
    };
  });
}

function getLayout({ input }: AnalysisResult, turns: Turns): OutputLayout {
  const isMono = turns.every((turn) => getTurnChannel(input, turn));
  return { sampleRateHz: input.sampleRateHz, channelCount: isMono ? 1 : input.channelCount };
}

/**
 * Returns the clips in source and time order, the job's request, and for each of its sources the index in `origins`.
 * @throws `SOURCE_NOT_FOUND` if no turn has the label; `INVALID_OPTION` if it is an unknown voice's in several results.
 */
export function planClips(origins: readonly ClipOrigin[], options: z.output<typeof clipOptions>) {
  const { label, join, padding, format } = options;
  const { selections, sourceIndices } = selectTurns(origins, label);
  const layouts = sourceIndices.map((index) => getLayout(origins[index]!.result, selections[index]!));
  const joinedLayout = layouts.reduce((first, second) => ({
    sampleRateHz: Math.max(first.sampleRateHz, second.sampleRateHz),
    channelCount: Math.max(first.channelCount, second.channelCount),
  }));
  const stem = getClipStem(label, { join, isSeparated: sourceIndices.every((index) => origins[index]!.isSeparated) });
  const digitCount = Math.max(3, String(selections.flat().length).length);
  const clips: Clip[] = [];
  let joinedSampleCount = 0;
  const sources = sourceIndices.map((sourceIndex, position) => {
    const { result, isSeparated = false } = origins[sourceIndex]!;
    const { input } = result;
    const layout = join ? joinedLayout : layouts[position]!;
    const toSamples = (seconds: number) => Math.round(seconds * layout.sampleRateHz);
    const turns = selections[sourceIndex]!;
    const otherTurns = [...new Set(result.turns).difference(new Set(turns))];
    const bounds = getAnalyzedRange(input);
    const recordingName = toNamePart(input.name?.replace(/\.[^.]*$/, "") || "recording");
    const cuts = padTurns(turns, padding, bounds).flatMap((range, index): Cut[] => {
      if (getDuration(range) <= 0) return [];
      const startSample = toSamples(range.startSeconds) - (isSeparated ? toSamples(bounds.startSeconds) : 0);
      const sampleCount = toSamples(range.endSeconds) - toSamples(range.startSeconds);
      const channel = getTurnChannel(input, turns[index]!);
      const gapSamples = join && clips.length > 0 ? toSamples(GAP_SECONDS) : 0;
      const fileIndex = join ? 0 : clips.length;
      const number = String(fileIndex + 1).padStart(digitCount, "0");
      const overlapping = otherTurns.filter(
        (turn) => turn.startSeconds < range.endSeconds && turn.endSeconds > range.startSeconds,
      );
      clips.push({
        ...range,
        fileName: join ? `${stem}.${format}` : `${stem}.${number}.${recordingName}.${format}`,
        offsetSeconds: join ? Number(((joinedSampleCount + gapSamples) / layout.sampleRateHz).toFixed(3)) : 0,
        sourceIndex,
        input,
        isSeparated,
        turn: turns[index]!,
        channel,
        overlapSeconds: computeSharedSeconds([range], overlapping),
      });
      joinedSampleCount += gapSamples + sampleCount;
      return [{ startSample, sampleCount, channel, gapSamples, fileIndex }];
    });
    return { layout, cuts };
  });
  return { clips, sourceIndices, request: { sources, format } satisfies CuttingRequest };
}
