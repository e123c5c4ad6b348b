/** Joins each speaker's segments into turns. The turns of two speakers may overlap. */
import { sumBy } from "../../../compute/lists.ts";
import type { FrameRange } from "../../../dsp/framing.ts";
import type { EmbeddedSegment } from "../embedding/task.ts";
import { secondsToMelFrames } from "../features/mel-frames.ts";

/** A turn includes pauses up to this length, unless another speaker fills one. */
export const MAX_TURN_PAUSE_FRAMES = secondsToMelFrames(1.2);

export interface SpeakerTurn extends FrameRange {
  clusterIndex: number;
  segments: EmbeddedSegment[];
}

/** `segments` must be sorted by start, and so are the turns. */
export function joinTurns(
  segments: readonly EmbeddedSegment[],
  clusterIndices: ReadonlyMap<EmbeddedSegment, number>,
): SpeakerTurn[] {
  const turns: SpeakerTurn[] = [];
  const lastTurns = new Map<number, SpeakerTurn>();
  for (const [index, segment] of segments.entries()) {
    const clusterIndex = clusterIndices.get(segment)!;
    const [turn, previous] = [lastTurns.get(clusterIndex), segments[index - 1]];
    const isInterrupted = turn && previous && previous.start + previous.end > 2 * turn.end && segment.start > turn.end;
    if (turn && !isInterrupted && segment.start - turn.end <= MAX_TURN_PAUSE_FRAMES) {
      turn.end = Math.max(turn.end, segment.end);
      turn.segments.push(segment);
    } else {
      turns.push({ start: segment.start, end: segment.end, clusterIndex, segments: [segment] });
      lastTurns.set(clusterIndex, turns.at(-1)!);
    }
  }
  return turns;
}

/** The noise is taken to continue through the turn's pauses. */
export function computeSnrDb({ start, end, segments }: SpeakerTurn): number {
  const sumFrames = (getPower: (segment: EmbeddedSegment) => number) =>
    sumBy(segments, (segment) => getPower(segment) * (segment.end - segment.start));
  const noisePower = sumFrames(({ noisePower }) => noisePower) / sumFrames(() => 1);
  return 10 * Math.log10(sumFrames(({ speechPower }) => speechPower) / (end - start) / noisePower);
}
