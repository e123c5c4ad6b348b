/** Enrolled noise classes, and open-set identification against them. */
import type { FloatArray } from "../../../library/source.ts";
import type { Candidate } from "../../../result/spans.ts";
import { CellStream, type NoiseFrames } from "./cells.ts";
import { computeEmbedding, EMBEDDING_SHAPE, type NoiseEmbedding, scoreEmbeddings } from "./embedding.ts";
import { accumulateCell, createStatistics } from "./statistics.ts";

/** A class outside the gallery is this many times as probable a priori as each class in it. */
const UNKNOWN_PRIOR_WEIGHT = 2;
/** Two classes are alike if one, were it not enrolled, would be identified as the other with this probability. */
const ALIKE_PROBABILITY = 0.8;

export type NoiseProfile = {
  /** `NoiseEmbedding.values` */
  embedding: FloatArray;
  /** `[1]` */
  bandwidthHz: FloatArray;
};

/** `frames` cover a class's enrollment audio, and `bandwidthHz` is its measured bandwidth. */
export function learnNoiseProfile(frames: NoiseFrames, bandwidthHz: number): NoiseProfile {
  const statistics = createStatistics();
  for (const cell of new CellStream().push(frames)) accumulateCell(statistics, cell);
  const { values } = computeEmbedding(createStatistics(), statistics, bandwidthHz);
  return {
    embedding: { shape: [...EMBEDDING_SHAPE], values },
    bandwidthHz: { shape: [1], values: Float32Array.of(bandwidthHz) },
  };
}

/** @throws RangeError if `arrays` are not those of `learnNoiseProfile`. */
export function toEmbedding({ embedding, bandwidthHz }: Record<string, FloatArray>): NoiseEmbedding {
  if (!embedding || !bandwidthHz || embedding.values.length !== EMBEDDING_SHAPE[0] * EMBEDDING_SHAPE[1]) {
    throw new RangeError(
      `The noise profile's embedding has shape [${embedding?.shape ?? ""}]; it requires [${EMBEDDING_SHAPE}] and a bandwidthHz. Enroll the class again.`,
    );
  }
  return { values: embedding.values, bandwidthHz: bandwidthHz.values[0]! };
}

export interface NoiseClass {
  name: string;
  embedding: NoiseEmbedding;
}

export interface Identification {
  /** Posterior probabilities, best first. What they leave of 1 is that of an unknown class. */
  candidates: Candidate[];
  /** Log likelihood ratio of the audio with these classes against without them. */
  logEvidence: number;
}

export function identifyNoise(embedding: NoiseEmbedding, classes: readonly NoiseClass[]): Identification {
  const ratios = classes.map((noiseClass) => Math.exp(scoreEmbeddings(embedding, noiseClass.embedding)));
  const total = ratios.reduce((sum, ratio) => sum + ratio, UNKNOWN_PRIOR_WEIGHT);
  return {
    candidates: classes
      .map(({ name }, index) => ({ name, score: ratios[index]! / total }))
      .sort((first, second) => second.score - first.score),
    logEvidence: Math.log(total / (classes.length + UNKNOWN_PRIOR_WEIGHT)),
  };
}

export class NoiseGallery {
  readonly classes: readonly NoiseClass[];

  constructor(sources: readonly { name: string; arrays: Record<string, FloatArray> }[]) {
    this.classes = sources.map(({ name, arrays }) => ({ name, embedding: toEmbedding(arrays) }));
  }

  /** Each pair once, in the gallery's order. */
  findConfusablePairs(): [string, string][] {
    const nearestNames = this.classes.map(({ embedding }, index) => {
      const [best] = identifyNoise(embedding, this.classes.toSpliced(index, 1)).candidates;
      return best && best.score >= ALIKE_PROBABILITY ? best.name : null;
    });
    return this.classes.flatMap(({ name }, index) =>
      this.classes
        .filter((other, otherIndex) => {
          return otherIndex > index && (nearestNames[index] === other.name || nearestNames[otherIndex] === name);
        })
        .map((other): [string, string] => [name, other.name]),
    );
  }
}
