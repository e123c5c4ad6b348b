/** The enrolled speakers, and open-set identification against them by Bayes' rule. */
import { argmax, sum } from "../../../compute/lists.ts";
import type { FloatArray } from "../../../library/source.ts";
import {
  type Calibration,
  computeLogLikelihoodRatio,
  computeQualityTerms,
  weighTerms,
} from "../embedding/calibration.ts";
import type { SpeakerEvidence } from "../embedding/embedder.ts";
import { type Enrolment, matchBandwidth } from "./enrolment.ts";
import { type SpeakerProfile, toEnrolment } from "./profile.ts";

/** The prior counts unknown speakers as this many enrolled ones, so a library of `n` has `n / (n + this)` of it. */
const UNKNOWN_SPEAKER_WEIGHT = 3;
/** In a small library unknown speakers count for more, so that no enrolled one has a higher prior than this. */
const MAX_SPEAKER_PRIOR = 1 / 6;
/** Two enrolments that would be identified as each other with these odds are reported as confusable. */
const MIN_CONFUSION_ODDS = 4;

export interface EnrolledSpeaker extends Enrolment {
  name: string;
  atoms: FloatArray;
}

/** Posteriors from `[speaker]` odds against "unknown", which has the remainder of 1. */
export function toPosteriors(odds: readonly number[], isClosedSet: boolean): number[] {
  const totalOdds = sum(odds) + (isClosedSet ? Number.MIN_VALUE : 1);
  return odds.map((value) => value / totalOdds);
}

export class SpeakerGallery {
  readonly speakers: readonly EnrolledSpeaker[];
  readonly calibration: Calibration;

  constructor(sources: readonly { name: string; profile: SpeakerProfile }[], calibration: Calibration) {
    this.speakers = sources.map(({ name, profile }) => ({ name, atoms: profile.atoms, ...toEnrolment(profile) }));
    this.calibration = calibration;
  }

  /** `[speaker]`: the posterior odds of each enrolled speaker against an unknown one. There must be one at least. */
  computeOdds(evidence: SpeakerEvidence): number[] {
    const references = this.speakers.map((speaker) => matchBandwidth(speaker, evidence.narrowbandFraction));
    const logRatios = references.map((reference) => this.#computeLogRatio(reference, evidence));
    const best = argmax(logRatios);
    const sharpness = Math.max(
      1,
      weighTerms(this.calibration.amongEnrolled, computeQualityTerms(references[best]!, evidence)),
    );
    const weights = logRatios.map((logRatio) => Math.exp(sharpness * (logRatio - logRatios[best]!)));
    const scale = sum(logRatios.map(Math.exp)) / this.#getUnknownWeight() / sum(weights);
    return weights.map((weight) => weight * scale);
  }

  findConfusablePairs(): [string, string][] {
    const minLogRatio = Math.log(MIN_CONFUSION_ODDS * this.#getUnknownWeight());
    return this.speakers.flatMap((speaker, index) => {
      const evidence = matchBandwidth(speaker, Number(speaker.isNarrowband));
      return this.speakers
        .slice(index + 1)
        .filter(
          (other) => this.#computeLogRatio(matchBandwidth(other, evidence.narrowbandFraction), evidence) >= minLogRatio,
        )
        .map((other): [string, string] => [speaker.name, other.name]);
    });
  }

  #computeLogRatio(reference: SpeakerEvidence, evidence: SpeakerEvidence): number {
    return computeLogLikelihoodRatio(this.calibration.acrossRecordings, reference, evidence);
  }

  #getUnknownWeight(): number {
    return Math.max(UNKNOWN_SPEAKER_WEIGHT, 1 / MAX_SPEAKER_PRIOR - this.speakers.length);
  }
}
