/** Turns the decoder's provisional backgrounds into announcements, which cannot be withdrawn. */
import type { NoiseEmbedding } from "./embedding.ts";
import type { Labeling, NoiseLabeler } from "./labeler.ts";

/** A background is announced once it has lasted this long: 2.4 s. */
const DELAY_FRAMES = 80;
/** A change whose log odds are below this is announced only after three times that delay. */
const MIN_CHANGE_LOG_ODDS = 3;
/** An announced name is replaced by another of at least this probability. */
const MIN_CORRECTION_PROBABILITY = 0.85;

export interface ProvisionalSpan {
  startFrame: number;
  endFrame: number;
  embedding: NoiseEmbedding;
}

export type Announcement = Labeling & { startFrame: number };

export class LiveAnnouncer {
  readonly #labeler: NoiseLabeler;
  #current: Announcement | undefined;

  constructor(labeler: NoiseLabeler) {
    this.#labeler = labeler;
  }

  /** Of the current background. */
  get startFrame(): number {
    return this.#current?.startFrame ?? 0;
  }

  /** `spans` run from the one that holds `startFrame` to the latest frame. Returns each change of label, in order. */
  update(spans: readonly ProvisionalSpan[], lastChangeLogOdds: number, isLast: boolean): Announcement[] {
    const delayFrames = lastChangeLogOdds >= MIN_CHANGE_LOG_ODDS ? DELAY_FRAMES : 3 * DELAY_FRAMES;
    const announcements: Announcement[] = [];
    for (const span of spans) {
      const isOpen = span === spans.at(-1);
      if (isOpen && !isLast && span.endFrame - span.startFrame < delayFrames) break;
      const previous = this.#current;
      // More audio may move a boundary slightly; that is not a new background.
      if (!previous || span.startFrame >= previous.startFrame + DELAY_FRAMES / 2) {
        this.#current = { startFrame: span.startFrame, ...this.#labeler.assignLabel(span.embedding) };
      } else if (isOpen) {
        this.#current = this.#reviseName(previous, span);
      }
      if (this.#current && this.#current.label !== previous?.label) announcements.push(this.#current);
    }
    return announcements;
  }

  #reviseName(current: Announcement, { endFrame, embedding }: ProvisionalSpan): Announcement {
    const { name, candidates } = this.#labeler.identify(embedding);
    const isCorrection = current.name === null || candidates[0]!.score >= MIN_CORRECTION_PROBABILITY;
    if (name !== null && name !== current.name && isCorrection) {
      return { startFrame: Math.max(current.startFrame + 1, endFrame - DELAY_FRAMES), name, label: name, candidates };
    }
    if (current.name === null) this.#labeler.updateUnknownClass(current.label, embedding);
    return current;
  }
}
