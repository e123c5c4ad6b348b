/**
 * Aligns decoded blocks with their timestamps, as a media player does: a gap becomes silence, and an overlap is
 * dropped. Only a drift that persists for `LOOKAHEAD_SECONDS` is corrected, so timestamp jitter changes no sample.
 */
import { createSilence, type DecodedBlock, getBlockSeconds } from "./decoding.ts";

const LOOKAHEAD_SECONDS = 1;
const TOLERANCE_SECONDS = 0.01;
/** Applies to the last blocks, for which jitter cannot be distinguished from a gap. */
const FINAL = { lookaheadSeconds: 0.25, toleranceSeconds: 0.1 };
/** A shorter gap is accumulated clock drift, not missing audio. */
const MIN_DAMAGE_SECONDS = 0.015;
/** A shorter gap before the first block is codec delay. */
const MIN_LEADING_DAMAGE_SECONDS = 0.2;
/** A larger step backwards is a discontinuity, as between concatenated files: the audio continues unchanged. */
const MAX_OVERLAP_SECONDS = 0.5;
/** A larger step forwards is a discontinuity too, unless it ends within the declared duration. */
const MAX_GAP_SECONDS = 3600;
/** The resolution of timestamps, with a margin. */
const TICK_SECONDS = 0.0015;

export interface TimelineOptions {
  /** The container's duration, if it is known. */
  declaredSeconds?: number | undefined;
  /** True if another track may start earlier, so that a late first block is not damage. */
  canStartLate?: boolean | undefined;
}

function dropSamples(block: DecodedBlock, count: number): DecodedBlock {
  return { ...block, channels: block.channels.map((samples) => samples.subarray(count)) };
}

export class Timeline {
  readonly #options: TimelineOptions;
  /** `driftSeconds` is the block's timestamp minus the duration of all earlier input. */
  readonly #pending: { block: DecodedBlock; driftSeconds: number }[] = [];
  #pendingSeconds = 0;
  #inputSeconds = 0;
  /** The drift that has been corrected, or excused by a discontinuity. */
  #correctedSeconds = 0;
  #hasOutput = false;
  /** The timestamp of the previous block, if it was a discontinuity. */
  #discontinuitySeconds = Number.NEGATIVE_INFINITY;

  constructor(options: TimelineOptions = {}) {
    this.#options = options;
  }

  /** Yields the aligned blocks that `block` completes. Samples before time 0, the encoder delay, are dropped. */
  *push(block: DecodedBlock, startSeconds: number): Generator<DecodedBlock> {
    if (this.#inputSeconds === 0 && startSeconds < 0) {
      const trimmed = dropSamples(block, Math.round(-startSeconds * block.sampleRateHz));
      if (trimmed.channels[0]!.length > 0) yield* this.push(trimmed, 0);
      return;
    }
    const driftSeconds = startSeconds - this.#inputSeconds;
    const isDiscontinuity = this.#isDiscontinuity(startSeconds, driftSeconds);
    this.#discontinuitySeconds = isDiscontinuity ? startSeconds : Number.NEGATIVE_INFINITY;
    if (isDiscontinuity) {
      while (this.#pending.length > 0) yield this.#dequeue();
      this.#correctedSeconds = driftSeconds;
    }
    this.#pending.push({ block, driftSeconds });
    this.#pendingSeconds += getBlockSeconds(block);
    this.#inputSeconds += getBlockSeconds(block);
    while (this.#pendingSeconds - getBlockSeconds(this.#pending[0]!.block) >= LOOKAHEAD_SECONDS) yield* this.#align();
  }

  /** Yields the remaining blocks. */
  *end(): Generator<DecodedBlock> {
    while (this.#pending.length > 0) yield* this.#align();
  }

  #isDiscontinuity(startSeconds: number, driftSeconds: number): boolean {
    // A muxer repeats its last timestamp for as long as its input's timestamps are lower.
    if (Math.abs(startSeconds - this.#discontinuitySeconds) < TICK_SECONDS) return true;
    const step =
      driftSeconds - this.#pending.reduce((max, entry) => Math.max(max, entry.driftSeconds), this.#correctedSeconds);
    return (
      step < -MAX_OVERLAP_SECONDS || (step > MAX_GAP_SECONDS && startSeconds > (this.#options.declaredSeconds ?? 0))
    );
  }

  #dequeue(): DecodedBlock {
    const { block } = this.#pending.shift()!;
    this.#pendingSeconds -= getBlockSeconds(block);
    this.#hasOutput = true;
    return block;
  }

  *#align(): Generator<DecodedBlock> {
    const drifts = this.#pending.map(({ driftSeconds }) => driftSeconds - this.#correctedSeconds);
    const [gapSeconds, overlapSeconds] = [Math.min(...drifts), -Math.max(...drifts)];
    const tolerance = this.#pendingSeconds < FINAL.lookaheadSeconds ? FINAL.toleranceSeconds : TOLERANCE_SECONDS;
    const isDamaged = this.#hasOutput
      ? gapSeconds >= MIN_DAMAGE_SECONDS
      : gapSeconds >= MIN_LEADING_DAMAGE_SECONDS && !this.#options.canStartLate;
    const block = this.#dequeue();
    const { sampleRateHz, channels } = block;
    const gapCount = gapSeconds > tolerance ? Math.round(gapSeconds * sampleRateHz) : 0;
    const overlapCount = Math.min(
      overlapSeconds > tolerance ? Math.round(overlapSeconds * sampleRateHz) : 0,
      channels[0]!.length,
    );
    this.#correctedSeconds += (gapCount - overlapCount) / sampleRateHz;
    yield* createSilence(block, gapCount, isDamaged);
    if (overlapCount < channels[0]!.length) yield overlapCount > 0 ? dropSamples(block, overlapCount) : block;
  }
}
