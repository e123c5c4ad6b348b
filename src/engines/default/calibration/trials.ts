/** Forms same-speaker and different-speaker trials from embedded recordings, and fits the calibration to them. */
import { sampleEvenly } from "../../../compute/lists.ts";
import { Random } from "../../../compute/random.ts";
import {
  type Calibration,
  type CalibrationWeights,
  computeLogLikelihoodRatio,
  computeQualityTerms,
} from "../embedding/calibration.ts";
import { poolEvidence, type SpeakerEvidence } from "../embedding/embedder.ts";
import { matchBandwidth } from "../identification/enrolment.ts";
import { computeDot } from "../vectors.ts";
import { fitComparisonCalibration } from "./comparison.ts";
import type { Trial } from "./logistic-regression.ts";
import type { EmbeddedRecording } from "./samples.ts";
import { createTrial, fitMarginScale, fitWeights } from "./weights.ts";

/** Each recording is compared with at most this many of other speakers, so that time is linear in their number. */
const MAX_IMPOSTOR_COUNT = 32;

function createPairTrial(first: SpeakerEvidence, second: SpeakerEvidence, isTarget: boolean): Trial {
  return createTrial(computeQualityTerms(first, second), computeDot(first.embedding, second.embedding), isTarget);
}

/** A recording's excerpts, singly and pooled. */
function listEvidence({ excerpts }: EmbeddedRecording): SpeakerEvidence[] {
  return excerpts.flatMap((clips) => [...clips, poolEvidence(clips)]);
}

/** An enrolment against the excerpts of another recording. */
function formAcrossTrials(enrolled: EmbeddedRecording, tested: EmbeddedRecording): Trial[] {
  return listEvidence(tested).map((evidence) => {
    const reference = matchBandwidth(enrolled.enrolment, evidence.narrowbandFraction);
    return createPairTrial(reference, evidence, enrolled.speaker === tested.speaker);
  });
}

/** For each excerpt: the margins of its speaker's enrolment from another recording over other speakers' enrolments. */
function formComparisons(recordings: readonly EmbeddedRecording[], weights: CalibrationWeights) {
  return recordings.flatMap((tested) => {
    const targets = recordings.filter((other) => other !== tested && other.speaker === tested.speaker);
    const impostors = sampleEvenly(
      recordings.filter(({ speaker }) => speaker !== tested.speaker),
      MAX_IMPOSTOR_COUNT,
    );
    return listEvidence(tested).flatMap((evidence, index) => {
      if (targets.length === 0) return [];
      const [target, ...others] = [targets[index % targets.length]!, ...impostors].map(({ enrolment }) =>
        matchBandwidth(enrolment, evidence.narrowbandFraction),
      );
      const [terms, targetLogRatio] = [
        computeQualityTerms(target!, evidence),
        computeLogLikelihoodRatio(weights, target!, evidence),
      ];
      return others.map((other) => ({
        terms,
        margin: targetLogRatio - computeLogLikelihoodRatio(weights, other, evidence),
      }));
    });
  });
}

/** Disjoint excerpts in the same channel, singly and pooled. */
function formWithinTrials(first: EmbeddedRecording, second: EmbeddedRecording): Trial[] {
  return first.excerpts.flatMap((excerpts, channel) => {
    const others = second.excerpts[channel]!;
    const pairs = excerpts.flatMap((excerpt, index) =>
      others.slice(index + 1).map((other) => [excerpt, other] as const),
    );
    pairs.push([poolEvidence(excerpts.slice(0, -1)), others.at(-1)!]);
    return pairs.map((pair) => createPairTrial(...pair, first === second));
  });
}

/** One speaker at least must have two recordings, and there must be four speakers. */
export function fitCalibration(recordings: readonly EmbeddedRecording[], modelSha256: string): Calibration {
  const random = new Random(0);
  const [acrossTrials, withinTrials] = [[] as Trial[], [] as Trial[]];
  for (const recording of recordings) {
    const others = random.permutation(recordings.length).map((index) => recordings[index]!);
    const impostors = others.filter(({ speaker }) => speaker !== recording.speaker).slice(0, MAX_IMPOSTOR_COUNT);
    const targets = others.filter((other) => other !== recording && other.speaker === recording.speaker);
    for (const other of [...targets.slice(0, MAX_IMPOSTOR_COUNT), ...impostors])
      acrossTrials.push(...formAcrossTrials(recording, other));
    for (const other of [recording, ...impostors]) withinTrials.push(...formWithinTrials(recording, other));
  }
  const samples = recordings.flatMap(({ speaker, excerpts }, recording) =>
    excerpts.flatMap((clips) => [clips[2]!, poolEvidence(clips)]).map((evidence) => ({ speaker, recording, evidence })),
  );
  const acrossRecordings = fitWeights(acrossTrials);
  return {
    modelSha256,
    acrossRecordings,
    amongEnrolled: fitMarginScale(formComparisons(recordings, acrossRecordings)),
    withinRecording: fitWeights(withinTrials),
    betweenRecordings: fitComparisonCalibration(samples),
  };
}
