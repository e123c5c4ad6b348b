/** The noise model of live audio, learnt again at intervals from its recent pauses. */
import { createLazy } from "../../compute/lazy.ts";
import { Arena } from "../../compute/matrix.ts";
import * as activityModel from "../../generated/activity-model.ts";
import { decodeWeights } from "../../inference/weights.ts";
import { ActivityNetwork } from "./activity/network.ts";
import { learnNoise, type NoiseModel } from "./enhancement/noise-model.ts";
import { BandwidthEstimator } from "./features/bandwidth.ts";
import { FilterbankStream } from "./features/filterbank-stream.ts";
import type { FrameBuffer } from "./features/frame-buffer.ts";
import { getMelFilterbank, MEL_BANDS, MEL_FRAMING } from "./features/mel-frames.ts";

/** The noise is learnt from this many mel frames, 9.6 s. */
export const NOISE_HISTORY_MEL_FRAMES = 320;
/** The model is learnt again after this many mel frames, 0.48 s. */
const UPDATE_MEL_FRAMES = 16;
/** The latest posteriors had little look-ahead, so this many are computed again at the next update. */
const REVISED_MEL_FRAMES = 16;
/** A pause has no higher speech posterior within `PAUSE_CONTEXT_MEL_FRAMES`. */
const MAX_PAUSE_POSTERIOR = 0.5;
const PAUSE_CONTEXT_MEL_FRAMES = 4;

const getActivityNetwork = createLazy(() => new ActivityNetwork(new Arena(), decodeWeights(activityModel)));

export class LiveNoiseTracker {
  readonly #network = getActivityNetwork();
  readonly #filterbank = new FilterbankStream(MEL_FRAMING, getMelFilterbank());
  readonly #bandwidth: BandwidthEstimator;
  /** The speech posteriors of the latest mel frames, up to `#updateFrame`. */
  #posteriors: number[] = [];
  #updateFrame = 0;
  #arena = new Arena();
  #model: NoiseModel | undefined;

  constructor(nominalBandwidthHz: number) {
    this.#bandwidth = new BandwidthEstimator(nominalBandwidthHz);
  }

  get bandwidthHz(): number {
    return this.#bandwidth.bandwidthHz;
  }

  push(samples: Float32Array): void {
    this.#filterbank.push(samples);
  }

  end(): void {
    this.#filterbank.end();
  }

  /** `finePowers` is `[frame][fine band]`, of the same samples. The model is valid until the next call. */
  getModel(finePowers: FrameBuffer): NoiseModel {
    const { end } = this.#filterbank.powers;
    // The interval is shorter at the start, where each new frame changes the model more.
    if (this.#model && end - this.#updateFrame < Math.min(UPDATE_MEL_FRAMES, end / 4)) return this.#model;
    this.#detectSpeech();
    const start = 2 * (end - this.#posteriors.length);
    const powers = finePowers.slice(start, finePowers.end);
    const pauses = this.#findPauses()
      .flatMap((melFrame) => [2 * melFrame, 2 * melFrame + 1])
      .filter((frame) => frame < powers.rows);
    this.#arena[Symbol.dispose]();
    this.#arena = new Arena();
    this.#model = learnNoise(this.#arena, powers, pauses);
    return this.#model;
  }

  [Symbol.dispose](): void {
    this.#filterbank[Symbol.dispose]();
    this.#arena[Symbol.dispose]();
  }

  #detectSpeech(): void {
    const { powers } = this.#filterbank;
    const start = Math.max(0, this.#updateFrame - REVISED_MEL_FRAMES);
    const range = { start: start - powers.start, end: powers.end - powers.start };
    const activity = this.#network.detectActivity(powers.slice(powers.start, powers.end).toArray(), range);
    this.#bandwidth.addPowers(activity.powers.subarray((this.#updateFrame - start) * MEL_BANDS));
    const finalPosteriors = this.#posteriors.slice(0, this.#posteriors.length - (this.#updateFrame - start));
    this.#posteriors = [...finalPosteriors, ...activity.speechPosteriors].slice(-NOISE_HISTORY_MEL_FRAMES);
    this.#updateFrame = powers.end;
    powers.dropBefore(powers.end - REVISED_MEL_FRAMES - this.#network.contextFrames);
  }

  /** Indices into `#posteriors`. */
  #findPauses(): number[] {
    const posteriors = this.#posteriors;
    return [...posteriors.keys()].filter((frame) =>
      posteriors
        .slice(Math.max(0, frame - PAUSE_CONTEXT_MEL_FRAMES), frame + PAUSE_CONTEXT_MEL_FRAMES + 1)
        .every((posterior) => posterior <= MAX_PAUSE_POSTERIOR),
    );
  }
}
