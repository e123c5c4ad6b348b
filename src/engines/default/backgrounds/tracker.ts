/** The backgrounds stage: mel frames in, labeled spans out. Memory grows only with the number of changes. */
import type { Background, LiveEvent } from "../../../result/spans.ts";
import { MEL_FRAME_SECONDS } from "../features/mel-frames.ts";
import { type Boundary, BoundaryDetector } from "./boundaries.ts";
import { CellStream, type NoiseFrames } from "./cells.ts";
import { computeEmbedding, type NoiseEmbedding } from "./embedding.ts";
import { EvidenceCache } from "./evidence.ts";
import type { NoiseGallery } from "./gallery.ts";
import { advanceBeam, backtrack, computeLastChangeLogOdds, createBeam } from "./hmm.ts";
import { type Labeling, NoiseLabeler } from "./labeler.ts";
import { LiveAnnouncer } from "./live.ts";

export type BackgroundEvent = Extract<LiveEvent, { type: "background" }>;

interface Range {
  start: Boundary;
  end: Boundary;
}

/** A mel frame is centered on its time, so a boundary lies half a frame earlier. */
function toSeconds(frame: number): number {
  return Math.max(0, frame - 0.5) * MEL_FRAME_SECONDS;
}

export class BackgroundTracker {
  /** One for each background that `end` returned. */
  embeddings: NoiseEmbedding[] = [];
  readonly #gallery: NoiseGallery;
  readonly #evidenceCache: EvidenceCache;
  readonly #minProbability: number;
  readonly #cells = new CellStream();
  readonly #detector = new BoundaryDetector();
  readonly #announcer: LiveAnnouncer;
  #beam = createBeam();
  #bandwidthHz = 0;

  /** A background gets an enrolled name whose probability is at least `minProbability`. */
  constructor(gallery: NoiseGallery, { minProbability }: { minProbability: number }) {
    this.#gallery = gallery;
    this.#evidenceCache = new EvidenceCache(gallery);
    this.#minProbability = minProbability;
    this.#announcer = new LiveAnnouncer(new NoiseLabeler(gallery, minProbability));
  }

  /** Takes any number of frames. `bandwidthHz` is the estimate for the recording so far. */
  push(frames: NoiseFrames, bandwidthHz: number): void {
    this.#bandwidthHz = bandwidthHz;
    for (const cell of this.#cells.push(frames)) {
      const boundary = this.#detector.push(cell, bandwidthHz);
      if (boundary) this.#beam = advanceBeam(this.#beam, boundary, this.#evidenceCache, bandwidthHz);
    }
  }

  /** At least one background, from 0 to the end of the last mel frame's hop. Neighbors have different labels. */
  end(): Background[] {
    const labeler = new NoiseLabeler(this.#gallery, this.#minProbability);
    const spans: (Range & Labeling)[] = [];
    for (const range of this.#decode(0).ranges) {
      const labeling = labeler.assignLabel(this.#embed(range));
      const previous = spans.at(-1);
      if (previous?.label !== labeling.label) {
        spans.push({ ...range, ...labeling });
        continue;
      }
      previous.end = range.end;
      const embedding = this.#embed(previous);
      const { name, candidates } = labeler.identify(embedding);
      if (name === previous.name) previous.candidates = candidates;
      if (previous.name === null) labeler.updateUnknownClass(previous.label, embedding);
    }
    this.embeddings = spans.map((span) => this.#embed(span));
    return spans.map(({ start, end, ...labeling }, index) => ({
      startSeconds: toSeconds(start.frame),
      endSeconds: index === spans.length - 1 ? end.frame * MEL_FRAME_SECONDS : toSeconds(end.frame),
      ...labeling,
    }));
  }

  /** The changes of label since the last call, in order. They are provisional, and do not affect `end`. */
  takeLiveEvents(isLast: boolean): BackgroundEvent[] {
    const { ranges, lastChangeLogOdds } = this.#decode(this.#announcer.startFrame);
    const spans = ranges.map((range) => ({
      startFrame: range.start.frame,
      endFrame: range.end.frame,
      embedding: this.#embed(range),
    }));
    return this.#announcer
      .update(spans, lastChangeLogOdds, isLast)
      .map(({ startFrame, ...labeling }) => ({ type: "background", startSeconds: toSeconds(startFrame), ...labeling }));
  }

  /** The best path's backgrounds from the one that holds `fromFrame`, if the recording ended now. */
  #decode(fromFrame: number): { ranges: Range[]; lastChangeLogOdds: number } {
    const end = { frame: this.#cells.frameCount, statistics: this.#detector.statistics, logOdds: 0 };
    let beam = this.#beam;
    for (const boundary of [...this.#detector.peek(this.#bandwidthHz), end]) {
      beam = advanceBeam(beam, boundary, this.#evidenceCache, this.#bandwidthHz);
    }
    const starts = backtrack(beam, fromFrame);
    const ranges = starts.map((start, index) => ({ start, end: starts[index + 1] ?? end }));
    return { ranges, lastChangeLogOdds: computeLastChangeLogOdds(beam) };
  }

  #embed({ start, end }: Range): NoiseEmbedding {
    return computeEmbedding(start.statistics, end.statistics, this.#bandwidthHz);
  }
}
