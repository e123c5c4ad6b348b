/** The STFT grid that both engines use. Frame `f` is centred on sample `f × hop`. */

export interface Framing {
  readonly windowSamples: number;
  readonly hopSamples: number;
}

/** The half-open range of frames `[start, end)`. */
export interface FrameRange {
  start: number;
  end: number;
}

export const ANALYSIS_RATE_HZ = 16_000;
/** 60 ms every 15 ms, at the analysis rate. */
export const ANALYSIS_FRAMING: Framing = { windowSamples: 960, hopSamples: 240 };
export const BIN_COUNT = ANALYSIS_FRAMING.windowSamples / 2 + 1;
export const BIN_HZ = ANALYSIS_RATE_HZ / ANALYSIS_FRAMING.windowSamples;
export const FRAME_SECONDS = ANALYSIS_FRAMING.hopSamples / ANALYSIS_RATE_HZ;

/** Returns the STFT frame count for `sampleCount` samples; 1 for an empty signal. */
export function countFrames(sampleCount: number, framing = ANALYSIS_FRAMING): number {
  return Math.floor(sampleCount / framing.hopSamples) + 1;
}

export function secondsToFrames(seconds: number): number {
  return Math.round(seconds / FRAME_SECONDS);
}
