/** Collects what the second pass needs from the activity of every frame: the pauses and the bandwidth. */
import type { AnalysisSpans } from "../../../result/spans.ts";
import type { Activity } from "../activity/network.ts";
import { PosteriorTrack } from "../activity/posterior-track.ts";
import { BandwidthEstimator } from "../features/bandwidth.ts";
import { EnhancementPlan, type SpeakerDictionary } from "./plan.ts";

export class EnhancementPlanner {
  readonly #bandwidth: BandwidthEstimator;
  readonly #speechPosteriors = new PosteriorTrack();

  constructor(nominalBandwidthHz: number) {
    this.#bandwidth = new BandwidthEstimator(nominalBandwidthHz);
  }

  /** Estimated from all frames so far. */
  get bandwidthHz(): number {
    return this.#bandwidth.bandwidthHz;
  }

  push({ powers, speechPosteriors }: Activity): void {
    this.#bandwidth.addPowers(powers);
    this.#speechPosteriors.append(speechPosteriors);
  }

  createPlan({ turns, backgrounds }: AnalysisSpans, speakers: readonly SpeakerDictionary[]): EnhancementPlan {
    const firstPass = { turns, backgrounds, speechPosteriors: this.#speechPosteriors, bandwidthHz: this.bandwidthHz };
    return new EnhancementPlan(firstPass, speakers);
  }
}
