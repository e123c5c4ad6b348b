/** Turns segmented windows into segments: runs of one local speaker, with the audio that their embeddings need. */
import { concatenate } from "../../../compute/concatenate.ts";
import { sumBy } from "../../../compute/lists.ts";
import type { FrameRange } from "../../../dsp/framing.ts";
import type { History } from "../activity/history.ts";
import { measureNoiseFraction, measurePowers, NOISE_CONTEXT_FRAMES } from "../activity/snr.ts";
import { estimateBandwidth, isTelephone } from "../features/bandwidth.ts";
import { MEL_FRAMING, secondsToMelFrames } from "../features/mel-frames.ts";
import { type Run, RunTracker } from "./runs.ts";
import { COLUMN_COUNT } from "./segmenter.ts";
import { WindowStitcher } from "./stitcher.ts";
import { type SegmentedBatch, WINDOW_FRAMES } from "./windows.ts";

/** A segment with fewer frames free of overlap is embedded whole. */
const MIN_EXCLUSIVE_FRAMES = secondsToMelFrames(0.3);

export interface Segment extends FrameRange {
  /** Means over the mel frames. */
  speechPower: number;
  noisePower: number;
  isNarrowband: boolean;
  /** The mel frames in which no other speaker is active. */
  exclusiveFrameCount: number;
  /** The mean over the mel frames; an exclusive one counts as 0. */
  overlapPosterior: number;
}

export interface SegmentBatch<Content> {
  segments: (Segment & Content)[];
  /** No later segment starts before this frame; infinite in the last batch. */
  firstOpenFrame: number;
}

function readSegment({ overlapPosteriors, ...run }: Run, history: History, nominalBandwidthHz: number) {
  const start = Math.max(0, run.start - NOISE_CONTEXT_FRAMES);
  const context = { start, end: Math.min(history.powers.frameCount, run.end + NOISE_CONTEXT_FRAMES) };
  const { mixtureSpectrum, ...powers } = measurePowers(history.powers.read(context), history.mask.read(context), {
    start: run.start - start,
    end: run.end - start,
  });
  const samples = history.samples.read(run);
  const { hopSamples } = MEL_FRAMING;
  const exclusiveFrames = overlapPosteriors.flatMap((posterior, frame) =>
    posterior !== undefined ? [] : [samples.subarray(frame * hopSamples, (frame + 1) * hopSamples)],
  );
  return {
    start: run.start,
    end: run.end,
    ...powers,
    isNarrowband: isTelephone(estimateBandwidth(mixtureSpectrum, nominalBandwidthHz)),
    exclusiveFrameCount: exclusiveFrames.length,
    overlapPosterior: sumBy(overlapPosteriors, (posterior) => posterior ?? 0) / overlapPosteriors.length,
    samples: exclusiveFrames.length >= MIN_EXCLUSIVE_FRAMES ? concatenate(exclusiveFrames) : samples,
  };
}

/** A frame is decided once a window ends `decisionLagFrames` after it. This stage is the last to read `history`. */
export async function* extractSegments(
  batches: AsyncIterable<SegmentedBatch>,
  history: History,
  { decisionLagFrames }: { decisionLagFrames: number },
  nominalBandwidthHz: number,
): AsyncGenerator<SegmentBatch<{ samples: Float32Array }>> {
  const [stitcher, tracker] = [new WindowStitcher(), new RunTracker()];
  for await (const { windows, isLast } of batches) {
    const runs: Run[] = [];
    for (const window of windows) {
      stitcher.addWindow(window);
      const lagFrames = isLast && window === windows.at(-1) ? 0 : decisionLagFrames;
      const { posteriors, ...range } = stitcher.takePosteriors(window.end - lagFrames);
      const noiseFraction = measureNoiseFraction(history.powers.read(window), history.mask.read(window));
      for (const [frame, speechPosterior] of history.speechPosteriors.read(range).entries())
        runs.push(...tracker.pushFrame(posteriors.subarray(frame * COLUMN_COUNT), speechPosterior, noiseFraction));
    }
    if (isLast) runs.push(...tracker.end());
    const segments = runs.map((run) => readSegment(run, history, nominalBandwidthHz));
    history.dropBefore(tracker.firstOpenFrame - WINDOW_FRAMES);
    yield { segments, firstOpenFrame: isLast ? Number.POSITIVE_INFINITY : tracker.firstOpenFrame };
  }
}
