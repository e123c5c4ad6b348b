/** The audio of an experiment: mono, at the analysis rate, in disjoint enrolment and test sets. */
import type { Clip } from "../library/source.ts";

export type Sex = "male" | "female";

export interface CorpusSource {
  name: string;
  /** The enrolment audio. */
  clips: Clip[];
}

export interface CorpusSpeaker extends CorpusSource {
  /** Defined for every speaker of a corpus, or for none. */
  sex: Sex | undefined;
  /** Each test utterance, paired with another utterance for the dictionary update. */
  utterances: { test: Float32Array; update: Clip }[];
}

export interface CorpusNoise extends CorpusSource {
  test: Float32Array;
}

/** Sources are sorted by name; other modules refer to them by index. */
export interface Corpus {
  speakers: CorpusSpeaker[];
  noises: CorpusNoise[];
}
