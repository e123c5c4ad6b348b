/** Music spans: the Viterbi path of a two-state HMM over the music posteriors. */
import type { TimeRange } from "../../../result/ranges.ts";
import { MEL_FRAME_SECONDS, secondsToMelFrames } from "../features/mel-frames.ts";
import type { PosteriorTrack } from "./posterior-track.ts";

/** Music is rare in training, so its posterior is evidence for it from this value up. */
const MUSIC_THRESHOLD = 0.25;
/** The cost of a change of state, in frames with a posterior of 0: a span outweighs two changes. */
const CHANGE_COST = secondsToMelFrames(2.5);

export function findMusicSpans(posteriors: PosteriorTrack): TimeRange[] {
  // With two states, the path depends only on the best music path's score less the best other path's.
  const margins = new Float32Array(posteriors.frameCount);
  for (let frame = 0, margin = -CHANGE_COST / 2; frame < margins.length; frame++) {
    margin =
      Math.max(-CHANGE_COST, Math.min(CHANGE_COST, margin)) +
      (posteriors.get(frame) - MUSIC_THRESHOLD) / MUSIC_THRESHOLD;
    margins[frame] = margin;
  }
  const spans: TimeRange[] = [];
  let endFrame: number | undefined;
  for (let frame = margins.length - 1; frame >= -1; frame--) {
    const threshold = frame === margins.length - 1 ? CHANGE_COST / 2 : endFrame ? -CHANGE_COST : CHANGE_COST;
    if (frame >= 0 && margins[frame]! > threshold) endFrame ??= frame + 1;
    else if (endFrame) {
      spans.push({ startSeconds: (frame + 1) * MEL_FRAME_SECONDS, endSeconds: endFrame * MEL_FRAME_SECONDS });
      endFrame = undefined;
    }
  }
  return spans.reverse();
}
