/** The first pass's input to the second: the NMF dictionary of each frame, and the frames of noise alone. */
import type { FrameRange } from "../../../dsp/framing.ts";
import type { FloatArray } from "../../../library/source.ts";
import type { TimeRange } from "../../../result/ranges.ts";
import type { Turn } from "../../../result/spans.ts";
import type { PosteriorTrack } from "../activity/posterior-track.ts";
import { isTelephone } from "../features/bandwidth.ts";
import { secondsToMelFrames } from "../features/mel-frames.ts";

/** Frames of one background with one dictionary. */
interface DictionaryRun extends FrameRange {
  /** `undefined` selects the universal dictionary. */
  speechAtoms: FloatArray | undefined;
}

export interface ChunkPlan {
  /** Each range holds the frames that its noise is learnt from; `pauses` count from its start. */
  backgrounds: (FrameRange & { pauses: number[]; runs: DictionaryRun[] })[];
  bandwidthHz: number;
}

export interface SpeakerDictionary {
  name: string;
  atoms: FloatArray;
  isNarrowband: boolean;
}

interface FirstPassOutput {
  turns: readonly Turn[];
  backgrounds: readonly TimeRange[];
  speechPosteriors: PosteriorTrack;
  bandwidthHz: number;
}

/** A pause is outside every turn, and has no higher speech posterior within `PAUSE_CONTEXT_MEL_FRAMES`. */
const MAX_PAUSE_POSTERIOR = 0.5;
const PAUSE_CONTEXT_MEL_FRAMES = 4;
/** A speaker's dictionary outperforms the universal one at scores far below the identification threshold. */
const MIN_DICTIONARY_SCORE = 0.03;

/** Ranges start and end on even frames, since NMF runs on pairs. */
function toFrameRange({ startSeconds, endSeconds }: TimeRange): FrameRange {
  return { start: 2 * secondsToMelFrames(startSeconds), end: 2 * secondsToMelFrames(endSeconds) };
}

/** The range with `contextFrames` on each side, clipped to `bounds`. */
export function expandRange({ start, end }: FrameRange, contextFrames: number, bounds: FrameRange): FrameRange {
  return { start: Math.max(bounds.start, start - contextFrames), end: Math.min(bounds.end, end + contextFrames) };
}

function filterOverlapping<Span extends FrameRange>(spans: readonly Span[], range: FrameRange): Span[] {
  return spans.filter(({ start, end }) => start < range.end && end > range.start);
}

export class EnhancementPlan {
  readonly #turns: DictionaryRun[];
  readonly #backgrounds: FrameRange[];
  readonly #speechPosteriors: PosteriorTrack;
  readonly #bandwidthHz: number;

  constructor(
    { turns, backgrounds, speechPosteriors, bandwidthHz }: FirstPassOutput,
    speakers: readonly SpeakerDictionary[],
  ) {
    // A narrow-band dictionary cannot model the high bands of a wide-band recording.
    const usableSpeakers = speakers.filter(({ isNarrowband }) => !isNarrowband || isTelephone(bandwidthHz));
    const dictionaries = new Map(usableSpeakers.map(({ name, atoms }) => [name, atoms]));
    this.#turns = turns.map(({ candidates: [best], ...turn }) => ({
      ...toFrameRange(turn),
      speechAtoms: best && best.score >= MIN_DICTIONARY_SCORE ? dictionaries.get(best.name) : undefined,
    }));
    this.#backgrounds = backgrounds.map(toFrameRange);
    this.#backgrounds.at(-1)!.end = Number.POSITIVE_INFINITY;
    this.#speechPosteriors = speechPosteriors;
    this.#bandwidthHz = bandwidthHz;
  }

  /** The runs cover `featureRange`, and their noise is learnt from `buffered`, which contains it. */
  planChunk(featureRange: FrameRange, buffered: FrameRange): ChunkPlan {
    const backgrounds = filterOverlapping(this.#backgrounds, featureRange).map((background) => {
      const noiseRange = expandRange(background, 0, buffered);
      const runs = this.#findRuns(expandRange(background, 0, featureRange));
      return { ...noiseRange, pauses: this.#findPauses(noiseRange), runs };
    });
    return { backgrounds, bandwidthHz: this.#bandwidthHz };
  }

  /** Where turns overlap, no single speaker's dictionary applies. */
  #findRuns(range: FrameRange): DictionaryRun[] {
    const turns = filterOverlapping(this.#turns, range);
    const edges = turns.flatMap(({ start, end }) => [start, end]);
    const starts = [...new Set([range.start, ...edges.filter((edge) => edge > range.start && edge < range.end)])];
    starts.sort((first, second) => first - second);
    return starts.map((start, index) => {
      const activeTurns = filterOverlapping(turns, { start, end: start + 1 });
      const speechAtoms = activeTurns.length === 1 ? activeTurns[0]!.speechAtoms : undefined;
      return { start, end: starts[index + 1] ?? range.end, speechAtoms };
    });
  }

  #findPauses(range: FrameRange): number[] {
    const isInTurn = new Uint8Array(range.end - range.start);
    for (const { start, end } of filterOverlapping(this.#turns, range))
      isInTurn.fill(1, Math.max(0, start - range.start), end - range.start);
    return [...isInTurn.keys()].filter((frame) => {
      const melFrame = (range.start + frame) >> 1;
      const context = { start: melFrame - PAUSE_CONTEXT_MEL_FRAMES, end: melFrame + PAUSE_CONTEXT_MEL_FRAMES + 1 };
      return !isInTurn[frame] && this.#speechPosteriors.getMax(context) <= MAX_PAUSE_POSTERIOR;
    });
  }
}
