/** From embedded segments to labelled turns: clustering, then identification. */
import { argmax } from "../../compute/lists.ts";
import { VoxsceneError } from "../../errors.ts";
import type { Turn } from "../../result/spans.ts";
import type { AnalysisOptions } from "../options.ts";
import type { Group } from "./clustering/distances.ts";
import { clusterSegments, type SpeakerCountBounds } from "./clustering/speakers.ts";
import { computeSnrDb, joinTurns, type SpeakerTurn } from "./clustering/turns.ts";
import type { EmbeddedSegment } from "./embedding/task.ts";
import { MEL_FRAME_SECONDS, secondsToMelFrames } from "./features/mel-frames.ts";
import { createTurnIdentifier, type Identification, type IdentificationOptions } from "./identification/assignment.ts";
import type { SpeakerGallery } from "./identification/gallery.ts";

const MIN_PART_FRAMES = secondsToMelFrames(0.15);

export type IdentifiedTurn = SpeakerTurn & Identification;

/** @throws `INVALID_OPTION` if no speaker count satisfies the options. */
export function getSpeakerCountBounds({ speakers, minSpeakers, maxSpeakers }: AnalysisOptions): SpeakerCountBounds {
  const minCount = Math.max(speakers ?? 0, minSpeakers ?? 0);
  const maxCount = Math.min(speakers ?? Number.POSITIVE_INFINITY, maxSpeakers ?? Number.POSITIVE_INFINITY);
  if (minCount <= maxCount) return { minCount, maxCount };
  const cause = `speakers, minSpeakers and maxSpeakers require at least ${minCount} speakers and at most ${maxCount}`;
  throw new VoxsceneError("INVALID_OPTION", `${cause}; no count is both. Change or omit one of them.`);
}

/**
 * Halves the longest segment until there are `minCount`, so that each speaker that the user counted can have one.
 * @throws `INVALID_OPTION` if there is speech, but too little for that.
 */
function splitSegments(segments: readonly EmbeddedSegment[], minCount: number): EmbeddedSegment[] {
  const parts = [...segments];
  while (parts.length > 0 && parts.length < minCount) {
    const index = argmax(parts.map(({ start, end }) => end - start));
    const { start, end, seconds } = parts[index]!;
    if (end - start < 2 * MIN_PART_FRAMES) {
      const cause = `The speaker count must be at least ${minCount}, but the recording has speech for only ${parts.length}`;
      throw new VoxsceneError("INVALID_OPTION", `${cause}. Lower the count, or omit it to estimate it.`);
    }
    const [half, middle] = [{ ...parts[index]!, seconds: seconds / 2 }, (start + end) >> 1];
    parts.splice(index, 1, { ...half, end: middle }, { ...half, start: middle });
  }
  return parts;
}

/** The turns are sorted by start. */
export function clusterTurns(
  segments: readonly EmbeddedSegment[],
  options: AnalysisOptions,
  settled?: readonly Group[],
): SpeakerTurn[] {
  const bounds = getSpeakerCountBounds(options);
  const sorted = splitSegments(segments, bounds.minCount).sort((first, second) => first.start - second.start);
  return joinTurns(sorted, clusterSegments(sorted, bounds, settled));
}

export function toIdentificationOptions(options: AnalysisOptions): IdentificationOptions {
  const { confidence, closedSet, speakers, minSpeakers, maxSpeakers } = options;
  return {
    confidence,
    isClosedSet: closedSet,
    areClustersFixed: (speakers ?? minSpeakers ?? maxSpeakers) !== undefined,
  };
}

/** The turns are sorted by start. */
export function diarizeSegments(
  segments: readonly EmbeddedSegment[],
  gallery: SpeakerGallery,
  options: AnalysisOptions,
): IdentifiedTurn[] {
  const turns = clusterTurns(segments, options);
  const identifyTurn = createTurnIdentifier(turns, gallery, toIdentificationOptions(options));
  return turns.map((turn) => ({ ...turn, ...identifyTurn(turn) }));
}

/** `getUnknownNumber` gives the 1-based number in the label of an unknown speaker. */
export function toResultTurn(turn: IdentifiedTurn, getUnknownNumber: () => number): Turn {
  return {
    startSeconds: turn.start * MEL_FRAME_SECONDS,
    endSeconds: turn.end * MEL_FRAME_SECONDS,
    name: turn.name,
    label: turn.name ?? `voice-${getUnknownNumber()}`,
    snrDb: computeSnrDb(turn),
    candidates: turn.candidates,
  };
}

/** Numbers the unknown speakers in order of first appearance. */
export function labelTurns(turns: readonly IdentifiedTurn[]): Turn[] {
  const numbers = new Map<number, number>();
  return turns.map((turn) =>
    toResultTurn(turn, () => numbers.get(turn.clusterIndex) ?? numbers.set(turn.clusterIndex, numbers.size + 1).size),
  );
}
