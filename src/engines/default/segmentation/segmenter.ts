/** Local speaker activity in one window, from a powerset model (Plaquet and Bredin, 2023). */

/** Speaker indices are local to a window. */
export const LOCAL_SPEAKER_COUNT = 3;
/** The columns of a segmentation after the local speakers': the posteriors of one speaker or more, and of two. */
export const SPEECH_COLUMN = 3;
export const OVERLAP_COLUMN = 4;
export const COLUMN_COUNT = 5;

/** The speakers of each powerset class. */
export const POWERSET = [[], [0], [1], [2], [0, 1], [0, 2], [1, 2]] as const;

export interface SegmentationWindow {
  /** `hopSamples` for each mel frame; empty for the built-in model, which does not read them. */
  samples: Float32Array;
  /** `[mel frame][band]` */
  powers: Float32Array;
  mask: Float32Array;
}

export interface Segmenter {
  /** `[mel frame][column]` posteriors. */
  segmentWindow(window: SegmentationWindow): Promise<Float32Array>;
}

/** Marginalises the class logits of each mel frame into `[mel frame][column]` posteriors. */
export function decodePowerset(frameCount: number, getLogits: (frame: number) => Float32Array): Float32Array {
  const posteriors = new Float32Array(frameCount * COLUMN_COUNT);
  const odds = new Float64Array(POWERSET.length);
  for (let frame = 0; frame < frameCount; frame++) {
    const logits = getLogits(frame);
    let totalOdds = 0;
    for (let index = 0; index < odds.length; index++) totalOdds += odds[index] = Math.exp(logits[index]!);
    const offset = frame * COLUMN_COUNT;
    for (let index = 1; index < odds.length; index++) {
      const [speakers, posterior] = [POWERSET[index]!, odds[index]! / totalOdds];
      for (const speaker of speakers) posteriors[offset + speaker]! += posterior;
      posteriors[offset + SPEECH_COLUMN]! += posterior;
      if (speakers.length > 1) posteriors[offset + OVERLAP_COLUMN]! += posterior;
    }
  }
  return posteriors;
}
