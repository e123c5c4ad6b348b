/** Gives backgrounds an enrolled name, or a label that the backgrounds of one unknown class share. */
import { type Background, CANDIDATE_COUNT } from "../../../result/spans.ts";
import type { NoiseEmbedding } from "./embedding.ts";
import { identifyNoise, type NoiseClass, type NoiseGallery } from "./gallery.ts";

/** Bounds the time and memory of a long recording: the least recently observed unknown class is dropped. */
const MAX_UNKNOWN_CLASSES = 64;
const MIN_RECURRENCE_PROBABILITY = 0.5;
/** Repeating the previous background's label overrules a change that the HMM found, so it requires more. */
const MIN_REPETITION_PROBABILITY = 0.9;

export type Labeling = Pick<Background, "name" | "label" | "candidates">;

export class NoiseLabeler {
  readonly #gallery: NoiseGallery;
  readonly #minProbability: number;
  /** Least recently observed first. */
  #unknownClasses: NoiseClass[] = [];
  #labelCount = 0;
  #previousLabel: string | undefined;

  constructor(gallery: NoiseGallery, minProbability: number) {
    this.#gallery = gallery;
    this.#minProbability = minProbability;
  }

  /** Changes no state. */
  identify(embedding: NoiseEmbedding): Omit<Labeling, "label"> {
    const candidates = identifyNoise(embedding, this.#gallery.classes).candidates.slice(0, CANDIDATE_COUNT);
    const [best] = candidates;
    return { name: best && best.score >= this.#minProbability ? best.name : null, candidates };
  }

  /** Labels the next background. */
  assignLabel(embedding: NoiseEmbedding): Labeling {
    const { name, candidates } = this.identify(embedding);
    const label = name ?? this.#findRecurringLabel(embedding) ?? `place-${++this.#labelCount}`;
    if (name === null) this.updateUnknownClass(label, embedding);
    this.#previousLabel = label;
    return { name, label, candidates };
  }

  /** From now on, `embedding` represents `label`. */
  updateUnknownClass(label: string, embedding: NoiseEmbedding): void {
    const others = this.#unknownClasses.filter(({ name }) => name !== label);
    this.#unknownClasses = [...others, { name: label, embedding }].slice(-MAX_UNKNOWN_CLASSES);
  }

  #findRecurringLabel(embedding: NoiseEmbedding): string | undefined {
    const [best] = identifyNoise(embedding, this.#unknownClasses).candidates;
    const minProbability = best?.name === this.#previousLabel ? MIN_REPETITION_PROBABILITY : MIN_RECURRENCE_PROBABILITY;
    return best && best.score >= minProbability ? best.name : undefined;
  }
}
