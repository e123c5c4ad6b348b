/** How much audio each stage buffers before it decides, in mel frames. */
import { secondsToMelFrames } from "./features/mel-frames.ts";
import { WINDOW_FRAMES, type WindowSchedule } from "./segmentation/windows.ts";

export interface LatencyConfig extends WindowSchedule {
  /** The activity network runs on `chunkFrames` at a time, once `lookAheadFrames` more have arrived. */
  chunkFrames: number;
  lookAheadFrames: number;
  /** A frame's speakers are decided once a window ends this far after it. */
  decisionLagFrames: number;
  /** Whether a pretrained speaker model runs in a cascade, which buffers minutes of speech. */
  allowsCascade: boolean;
}

const FILE_STEP_FRAMES = 252;
const LIVE_STEP_FRAMES = 40;

export const FILE_LATENCY: LatencyConfig = {
  chunkFrames: 3 * WINDOW_FRAMES,
  lookAheadFrames: secondsToMelFrames(6),
  windowFrames: WINDOW_FRAMES,
  firstWindowFrames: WINDOW_FRAMES,
  windowStepFrames: FILE_STEP_FRAMES,
  decisionLagFrames: WINDOW_FRAMES,
  allowsCascade: true,
};

/** With the pause that ends a turn, the delays add up to less than 3 s. */
export const LIVE_LATENCY: LatencyConfig = {
  chunkFrames: LIVE_STEP_FRAMES,
  lookAheadFrames: 8,
  windowFrames: 84,
  firstWindowFrames: LIVE_STEP_FRAMES,
  windowStepFrames: LIVE_STEP_FRAMES,
  decisionLagFrames: 8,
  allowsCascade: false,
};

/** The pretrained segmentation model is less accurate in the shorter window. */
export const PRETRAINED_LIVE_LATENCY: LatencyConfig = { ...LIVE_LATENCY, windowFrames: 140 };
