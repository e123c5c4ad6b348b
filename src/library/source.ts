/** An enrolled speaker or noise class. */

export type SourceKind = "speaker" | "noise";

/** An excerpt of enrolment audio: mono, at the analysis rate, level-normalised. */
export interface Clip {
  samples: Int16Array;
  /** Half the original sample rate, at most 8,000: the clip has no energy above it. */
  bandwidthHz: number;
  /** Identifies the recording and channel that the clip is from. Version 0.1.0 stored none. */
  recording?: string | undefined;
}

/** Row-major values with their shape. */
export interface FloatArray {
  shape: number[];
  values: Float32Array;
}

/** What one engine learnt from a source's clips. */
export interface Learnt {
  /** Identifies the models and options that produced `arrays`. If it does not match, the source is learnt again. */
  recipe: string;
  arrays: Record<string, FloatArray>;
}

export const ENGINE_NAMES = ["default", "paper"] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

/** Audio and arrays are read lazily from the library file, so reading them may throw `DAMAGED_LIBRARY`. */
export interface Source {
  kind: SourceKind;
  name: string;
  sampleCount: number;
  /** The CRC-32 of the audio. */
  checksum: number;
  readClips(): Clip[];
  learnt: Partial<Record<EngineName, { recipe: string; readArrays(): Learnt["arrays"] }>>;
}

/** A clip's samples as floats, −1 to 1. */
export function toFloatSamples(clip: Clip): Float32Array {
  const samples = new Float32Array(clip.samples.length);
  for (let index = 0; index < samples.length; index++) samples[index] = clip.samples[index]! / 32_768;
  return samples;
}
