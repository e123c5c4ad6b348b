/** The evidence of a span under one gallery. It is cached, since live decoding meets a provisional boundary repeatedly. */
import { computeEmbedding, type NoiseEmbedding } from "./embedding.ts";
import { identifyNoise, type NoiseGallery } from "./gallery.ts";
import type { Statistics } from "./statistics.ts";

interface SpanEvidence {
  embedding: NoiseEmbedding;
  logEvidence: number;
}

export class EvidenceCache {
  readonly #gallery: NoiseGallery;
  /** By the end's statistics, and then the start's. */
  readonly #entries = new WeakMap<Statistics, WeakMap<Statistics, SpanEvidence>>();

  constructor(gallery: NoiseGallery) {
    this.#gallery = gallery;
  }

  getEvidence(start: Statistics, end: Statistics, bandwidthHz: number): SpanEvidence {
    const entries = this.#entries.getOrInsertComputed(end, () => new WeakMap());
    if (entries.get(start)?.embedding.bandwidthHz !== bandwidthHz) {
      const embedding = computeEmbedding(start, end, bandwidthHz);
      entries.set(start, { embedding, logEvidence: identifyNoise(embedding, this.#gallery.classes).logEvidence });
    }
    return entries.get(start)!;
  }
}
