/** Binarises the stitched posteriors, frame by frame, into runs of one local speaker. */
import type { FrameRange } from "../../../dsp/framing.ts";
import { secondsToMelFrames } from "../features/mel-frames.ts";
import { LOCAL_SPEAKER_COUNT, OVERLAP_COLUMN, SPEECH_COLUMN } from "./segmenter.ts";

/** The segmentation model's weight in the speech posterior on clean audio. In noise the activity network takes over. */
const SEGMENTATION_WEIGHT = 0.75;
/** Hysteresis: frames above the first are speech, in a run that has `MIN_ONSET_FRAMES` above the second. */
const SPEECH_THRESHOLD = 0.55;
const ONSET_THRESHOLD = 0.7;
const MIN_ONSET_FRAMES = secondsToMelFrames(0.15);
const OVERLAP_THRESHOLD = 0.4;
/** A longer pause ends a run. */
const MAX_PAUSE_FRAMES = secondsToMelFrames(0.3);
const MIN_RUN_FRAMES = secondsToMelFrames(0.2);
/** A long run is split at its least certain frame, where a missed speaker change is likeliest, if that is uncertain. */
const LONG_RUN_FRAMES = secondsToMelFrames(3);
const MAX_SPLIT_CERTAINTY = 0.7;
const MIN_PART_FRAMES = secondsToMelFrames(1.4);
/** A run of this length is split however certain it is. */
export const MAX_RUN_FRAMES = secondsToMelFrames(5);

export interface Run extends FrameRange {
  localSpeaker: number;
  /** `[mel frame]`: the posterior of overlap, or `undefined` where no other speaker is active. */
  overlapPosteriors: (number | undefined)[];
  /** `[mel frame]`: the posterior that this speaker is active. */
  certainties: number[];
  /** The frames above `ONSET_THRESHOLD`, those of earlier parts of a split run included. */
  onsetFrameCount: number;
}

function findActiveSpeakers(posteriors: Float32Array): number[] {
  const speakers = Array.from({ length: LOCAL_SPEAKER_COUNT }, (_, speaker) => speaker);
  speakers.sort((first, second) => posteriors[second]! - posteriors[first]!);
  return speakers.slice(0, posteriors[OVERLAP_COLUMN]! > OVERLAP_THRESHOLD ? 2 : 1);
}

/** Removes the first part of `run` and returns it, if the run must be split. */
function splitRun(run: Run): Run[] {
  const { start, end, certainties, overlapPosteriors } = run;
  if (end - start < LONG_RUN_FRAMES) return [];
  const candidates = certainties.slice(MIN_PART_FRAMES, end - start - MIN_PART_FRAMES);
  const minCertainty = Math.min(...candidates);
  if (minCertainty > MAX_SPLIT_CERTAINTY && end - start < MAX_RUN_FRAMES) return [];
  const length = MIN_PART_FRAMES + candidates.indexOf(minCertainty);
  run.start += length;
  const frames = { certainties: certainties.splice(0, length), overlapPosteriors: overlapPosteriors.splice(0, length) };
  return [{ ...run, ...frames, start, end: run.start }];
}

export class RunTracker {
  readonly #openRuns = new Map<number, Run>();
  #frame = 0;

  /** No later run starts before this frame. */
  get firstOpenFrame(): number {
    return Math.min(this.#frame, ...this.#openRuns.values().map(({ start }) => start));
  }

  /**
   * Takes the next frame's `[column]` posteriors, the activity network's, and the noise's fraction of the power around
   * the frame. Returns the runs that end.
   */
  pushFrame(posteriors: Float32Array, speechPosterior: number, noiseFraction: number): Run[] {
    const frame = this.#frame++;
    const weight = SEGMENTATION_WEIGHT * (1 - noiseFraction);
    const speech = (1 - weight) * speechPosterior + weight * posteriors[SPEECH_COLUMN]!;
    const speakers = speech > SPEECH_THRESHOLD ? findActiveSpeakers(posteriors) : [];
    for (const localSpeaker of speakers) {
      const run = this.#openRuns.get(localSpeaker) ?? {
        localSpeaker,
        start: frame,
        end: frame,
        overlapPosteriors: [],
        certainties: [],
        onsetFrameCount: 0,
      };
      this.#openRuns.set(localSpeaker, run);
      run.end = frame + 1;
      // A segmentation model takes a crowd's babble for speech, so it cannot confirm a run alone.
      if (Math.min(speech, speechPosterior) > ONSET_THRESHOLD) run.onsetFrameCount++;
    }
    const closedRuns: Run[] = [];
    for (const run of this.#openRuns.values()) {
      const isShared = speakers.some((speaker) => speaker !== run.localSpeaker);
      run.overlapPosteriors.push(isShared ? posteriors[OVERLAP_COLUMN] : undefined);
      run.certainties.push(posteriors[run.localSpeaker]! * speechPosterior);
      closedRuns.push(...(frame - run.end >= MAX_PAUSE_FRAMES ? this.#closeRun(run) : splitRun(run)));
    }
    return closedRuns;
  }

  end(): Run[] {
    return [...this.#openRuns.values()].flatMap((run) => this.#closeRun(run));
  }

  #closeRun(run: Run): Run[] {
    this.#openRuns.delete(run.localSpeaker);
    run.overlapPosteriors.length = run.end - run.start;
    return run.overlapPosteriors.length >= MIN_RUN_FRAMES && run.onsetFrameCount >= MIN_ONSET_FRAMES ? [run] : [];
  }
}
