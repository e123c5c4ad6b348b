/** Diarization of live audio: the clusters near each new segment are computed again whenever a turn may have ended. */
import { createLazy } from "../../compute/lazy.ts";
import { argmax, sumBy } from "../../compute/lists.ts";
import type { FrameRange } from "../../dsp/framing.ts";
import type { Turn } from "../../result/spans.ts";
import type { AnalysisOptions } from "../options.ts";
import { findSettledClusters } from "./clustering/speakers.ts";
import { MAX_TURN_PAUSE_FRAMES, type SpeakerTurn } from "./clustering/turns.ts";
import { clusterTurns, toIdentificationOptions, toResultTurn } from "./diarization.ts";
import type { EmbeddedSegment } from "./embedding/task.ts";
import { secondsToMelFrames } from "./features/mel-frames.ts";
import { createTurnIdentifier } from "./identification/assignment.ts";
import type { SpeakerGallery } from "./identification/gallery.ts";

/** About ten minutes of speech. An unknown speaker who is absent for longer gets a new label. */
const MAX_RETAINED_SEGMENTS = 256;
/** Of each speaker, this many of the latest emitted segments are retained. */
const MAX_CLUSTER_SEGMENTS = 16;
/** A longer turn is emitted in parts. */
const MAX_TURN_FRAMES = secondsToMelFrames(30);

function hasEnded({ start, end }: FrameRange, firstOpenFrame: number): boolean {
  return firstOpenFrame - end > MAX_TURN_PAUSE_FRAMES || end - start > MAX_TURN_FRAMES;
}

export class LiveDiarizer {
  readonly #gallery: SpeakerGallery;
  readonly #options: AnalysisOptions;
  /** For each emitted segment, the number in its `voice-N` label, or 0 if it was named. */
  readonly #emittedNumbers = new WeakMap<EmbeddedSegment, number>();
  #segments: EmbeddedSegment[] = [];
  readonly #unclustered: EmbeddedSegment[] = [];
  #unknownCount = 0;
  #turns: SpeakerTurn[] = [];
  /** The turns that had a pending segment when they were computed. */
  #recentTurns: SpeakerTurn[] = [];

  constructor(gallery: SpeakerGallery, options: AnalysisOptions) {
    [this.#gallery, this.#options] = [gallery, options];
  }

  /** Returns the turns that have ended, in order of their start. No later segment starts before `firstOpenFrame`. */
  *pushSegments(segments: readonly EmbeddedSegment[], firstOpenFrame: number): Generator<Turn> {
    this.#unclustered.push(...segments);
    if (this.#unclustered.length > 0) {
      // Clustering is postponed while it could emit nothing.
      const hasPending = this.#recentTurns.some((turn) => this.#hasPending(turn));
      if (!hasPending && this.#unclustered.length === 1 && !hasEnded(this.#unclustered[0]!, firstOpenFrame)) return;
      this.#updateTurns(this.#unclustered.splice(0));
    }
    const getIdentifier = createLazy(() =>
      createTurnIdentifier(this.#turns, this.#gallery, toIdentificationOptions(this.#options)),
    );
    const pendingParts = this.#recentTurns.flatMap((turn) => {
      const pending = turn.segments.filter((segment) => this.#isPending(segment));
      return pending.length > 0 ? [{ ...turn, start: pending[0]!.start, segments: pending, wholeTurn: turn }] : [];
    });
    for (const part of pendingParts.sort((first, second) => first.start - second.start)) {
      const isFollowed = pendingParts.some((other) => other.end > part.end && other.start > part.start);
      if (!isFollowed && !hasEnded(part, firstOpenFrame)) return;
      const identification = getIdentifier()(part.wholeTurn);
      const number = identification.name === null ? this.#findUnknownNumber(part.clusterIndex) : 0;
      for (const segment of part.segments) this.#emittedNumbers.set(segment, number);
      yield toResultTurn({ ...part, ...identification }, () => number);
    }
  }

  #isPending(segment: EmbeddedSegment): boolean {
    return !this.#emittedNumbers.has(segment);
  }

  #hasPending({ segments }: SpeakerTurn): boolean {
    return segments.some((segment) => this.#isPending(segment));
  }

  #updateTurns(newSegments: readonly EmbeddedSegment[]): void {
    const clusters = Array.from(Map.groupBy(this.#turns, ({ clusterIndex }) => clusterIndex).values(), (turns) =>
      turns.flatMap(({ segments }) => segments),
    );
    const dropped = new Set(
      clusters.flatMap((cluster) => cluster.filter((it) => !this.#isPending(it)).slice(0, -MAX_CLUSTER_SEGMENTS)),
    );
    this.#segments = [...this.#segments.filter((it) => !dropped.has(it)), ...newSegments].slice(-MAX_RETAINED_SEGMENTS);
    const retained = new Set(this.#segments);
    const retainedClusters = clusters.map((cluster) => cluster.filter((segment) => retained.has(segment)));
    this.#turns = clusterTurns(this.#segments, this.#options, findSettledClusters(retainedClusters, newSegments));
    this.#recentTurns = this.#turns.filter((turn) => this.#hasPending(turn));
  }

  /** The number that most of the cluster was emitted with, unless another cluster has more of it; else a new one. */
  #findUnknownNumber(clusterIndex: number): number {
    const emitted = this.#turns.flatMap((turn) =>
      turn.segments.map((segment) => ({
        number: this.#emittedNumbers.get(segment) ?? 0,
        balanceSeconds: turn.clusterIndex === clusterIndex ? segment.seconds : -segment.seconds,
      })),
    );
    const groups = [
      ...Map.groupBy(
        emitted.filter(({ number }) => number > 0),
        ({ number }) => number,
      ),
    ];
    const balances = groups.map(([, group]) => sumBy(group, ({ balanceSeconds }) => balanceSeconds));
    const best = argmax(balances);
    return (balances[best] ?? 0) > 0 ? groups[best]![0] : ++this.#unknownCount;
  }
}
