/**
 * The paper's six test cases on one scene, with a common spectrogram, segmentation and separation cache. Sources are
 * identified by corpus index; an unknown source is excluded from the candidates.
 */
import { argmax } from "../compute/lists.ts";
import { Arena } from "../compute/matrix.ts";
import { pickRows, type Spectra, viewRows } from "../dictionary/spectra.ts";
import { FRAME_SECONDS, type FrameRange } from "../dsp/framing.ts";
import {
  computeNoiseSimilarities,
  labelFrames,
  type Segment,
  segmentNoise,
  sumQuietSimilarities,
} from "../engines/paper/backgrounds.ts";
import { computeSplit, estimateParts, sumActivations } from "../engines/paper/fitting.ts";
import {
  type FacRule,
  LOUD_FRACTIONS,
  selectLoudFrames,
  selectSpeechFrames,
  sumSpeakerActivations,
} from "../engines/paper/speakers.ts";
import { collectUpdateFrames } from "../engines/paper/update.ts";
import type { JobContext } from "../engines/task.ts";
import type { Side } from "./scenes.ts";
import { type Estimate, findPeakFrames, getFramesAround, getFramesWithin, type Scorer } from "./scorer.ts";
import type { Illustration, Outcome } from "./trial.ts";

const RANKED_COUNT = 3;

export interface Dictionaries {
  speakers: Spectra[];
  noises: Spectra[];
}

type Split = Estimate & { literalGains: Float32Array };

export class PaperTrial {
  readonly #scorer: Scorer;
  readonly #dictionaries: Dictionaries;
  readonly #context: JobContext;
  readonly #similarities: Spectra;
  readonly #segments: Segment[];
  /** Each frame's most similar noise among those that are not in the scene. */
  readonly #unknownNoiseLabels: number[];
  readonly #splits: { speaker: Spectra; noise: Spectra; range: FrameRange; split: Split }[] = [];
  /** The complete case's estimate for each side. */
  readonly #estimates: Estimate[] = [];

  constructor(scorer: Scorer, dictionaries: Dictionaries, context: JobContext) {
    const { spectra, energies } = scorer.mixture;
    this.#scorer = scorer;
    this.#dictionaries = dictionaries;
    this.#context = context;
    this.#similarities = computeNoiseSimilarities(spectra, dictionaries.noises);
    this.#segments = segmentNoise(labelFrames(this.#similarities, energies), energies, 2);
    const { bins, values } = this.#similarities;
    const sceneNoises = scorer.scene.sides.map((side) => side.noise);
    const maskedSimilarities = values.map((value, index) => (sceneNoises.includes(index % bins) ? -1 : value));
    this.#unknownNoiseLabels = labelFrames({ bins, values: maskedSimilarities }, energies);
  }

  /** Runs only Algorithm 2, with the scene's noises known and then unknown. */
  scoreNoises(side: Side, index: number): Outcome[] {
    const scoreChange = (segments: Segment[]) =>
      this.#scorer.scoreChange(
        side,
        segments.slice(1).map(({ start }) => start * FRAME_SECONDS),
      );
    return [
      { case: "complete", side: index, namedNoise: this.#findSegment(side).noise, ...scoreChange(this.#segments) },
      {
        case: "unknown-noise",
        side: index,
        ...scoreChange(segmentNoise(this.#unknownNoiseLabels, this.#scorer.mixture.energies, 2)),
      },
    ];
  }

  /** `learn` is the learner, and `updateSpectra` another utterance of this side's speaker. */
  async scoreCases(
    side: Side,
    index: number,
    updateSpectra: Spectra,
    learn: (frames: Spectra) => Promise<Spectra>,
  ): Promise<Outcome[]> {
    const scorer = this.#scorer;
    const { speakers, noises } = this.#dictionaries;
    const segment = this.#findSegment(side);
    const utterance = getFramesAround(side.turn);
    const fullRange = { start: Math.min(segment.start, utterance.start), end: Math.max(segment.end, utterance.end) };
    const scoreSplit = (speaker: Spectra, noise: Spectra, range: FrameRange) => {
      const split = this.#computeSplit(speaker, noise, range);
      return {
        side: index,
        ...scorer.scoreSeparation(side, split),
        ...(range === fullRange && scorer.scoreDetection(side, split)),
      };
    };
    const allSpeakers = [...speakers.keys()];
    const others = allSpeakers.filter((speaker) => !scorer.scene.sides.some((other) => other.speaker === speaker));

    const noise = noises[segment.noise]!;
    const complete = await this.#sumActivations(allSpeakers, noise, segment, LOUD_FRACTIONS.paper);
    const ranked = complete.rank("mean");
    const split = this.#computeSplit(speakers[ranked[0]!]!, noise, fullRange);
    this.#estimates.push(split);

    const substituteNoise = noises[this.#findSubstituteNoise(segment)]!;
    const rankedWithSubstitute = (
      await this.#sumActivations(allSpeakers, substituteNoise, segment, LOUD_FRACTIONS.paper)
    ).rank("mean");
    const updatedNoise = await learn(collectUpdateFrames(substituteNoise, this.#extractPauses(side)));
    const rankedWithUpdate = (
      await this.#sumActivations(allSpeakers, updatedNoise, segment, LOUD_FRACTIONS.paper)
    ).rank("mean");

    const substituteSpeaker =
      speakers[(await this.#sumActivations(others, noise, segment, LOUD_FRACTIONS.paper)).rank("mean")[0]!]!;
    const updatedSpeaker = await learn(collectUpdateFrames(substituteSpeaker, updateSpectra));

    const [known, unknown] = this.scoreNoises(side, index) as [Outcome, Outcome];
    return [
      {
        ...known,
        ...scoreSplit(speakers[ranked[0]!]!, noise, fullRange),
        rankedSpeakers: ranked,
        speakerBySum: complete.rank("sum")[0],
        speakerByAllFrames: complete.rank("none")[0],
        keptShare: complete.keptShare,
        literalSdrDb: scorer.computeSdrDb(side, { start: split.start, gains: split.literalGains }),
      },
      { case: "ground-truth", ...scoreSplit(speakers[side.speaker]!, noises[side.noise]!, fullRange) },
      {
        ...unknown,
        rankedSpeakers: rankedWithSubstitute,
        ...scoreSplit(speakers[rankedWithSubstitute[0]!]!, substituteNoise, fullRange),
      },
      { case: "unknown-speaker", ...scoreSplit(substituteSpeaker, noise, fullRange) },
      {
        case: "updated-noise",
        rankedSpeakers: rankedWithUpdate,
        ...scoreSplit(speakers[rankedWithUpdate[0]!]!, updatedNoise, utterance),
      },
      { case: "updated-speaker", ...scoreSplit(updatedSpeaker, noise, utterance) },
    ];
  }

  /** Runs the poster's method, which receives only the utterance's frames. */
  async scorePoster(side: Side, index: number): Promise<Outcome> {
    const { speakers, noises } = this.#dictionaries;
    const { start, end } = getFramesWithin(side.turn);
    const energies = this.#scorer.mixture.energies.subarray(start, end);
    const namedNoise = argmax(sumQuietSimilarities(viewRows(this.#similarities, start, end), energies));
    const activations = await this.#sumActivations(
      [...speakers.keys()],
      noises[namedNoise]!,
      { start, end },
      LOUD_FRACTIONS.poster,
    );
    return { case: "poster", side: index, namedNoise, rankedSpeakers: activations.rank("none") };
  }

  /** Returns the plot data of the complete case. Call it after `scoreCases` for both sides. */
  createIllustration(): Illustration {
    const { mixture, speechEnergies } = this.#scorer;
    const estimate = new Float32Array(speechEnergies.length);
    for (const part of this.#estimates) estimate.set(part.speechEnergies, part.start);
    const [first, second] = this.#estimates.map(findPeakFrames);
    return {
      mixture: [...mixture.energies],
      speech: [...speechEnergies],
      estimate: [...estimate],
      peaks: first!.map((frames, index) => [...frames, ...second![index]!]),
      changeFrames: this.#segments.slice(1).map(({ start }) => start),
    };
  }

  /** Returns the segment that contains the midpoint of the utterance. */
  #findSegment(side: Side): Segment {
    const { start, end } = getFramesWithin(side.turn);
    return this.#segments.find((segment) => segment.end > (start + end) / 2)!;
  }

  #findSubstituteNoise({ start, end }: FrameRange): number {
    const energies = this.#scorer.mixture.energies.subarray(start, end);
    return segmentNoise(this.#unknownNoiseLabels.slice(start, end), energies, 1)[0]!.noise;
  }

  /** Returns the speech-free frames of the side's background, from the ground truth as in the paper. */
  #extractPauses(side: Side): Spectra {
    const { start, end } = getFramesWithin(side.background);
    const speech = getFramesAround(side.turn);
    const frames = Array.from({ length: end - start }, (_, index) => start + index);
    return pickRows(
      this.#scorer.mixture.spectra,
      frames.filter((frame) => frame < speech.start || frame >= speech.end),
    );
  }

  /** Computes Algorithm 3's activation sums, from which `rank` orders the candidates under each `FacRule`. */
  async #sumActivations(
    candidates: readonly number[],
    noise: Spectra,
    { start, end }: FrameRange,
    loudFraction: number,
  ) {
    const { spectra, energies } = this.#scorer.mixture;
    const frames = pickRows(
      viewRows(spectra, start, end),
      selectLoudFrames(energies.subarray(start, end), loudFraction),
    );
    const dictionaries = [...candidates.map((speaker) => this.#dictionaries.speakers[speaker]!), noise];
    const weights = (await sumActivations(this.#context, [{ dictionaries, frames }]))[0]!;
    return {
      keptShare: selectSpeechFrames(weights, "mean").length / weights.length,
      rank(rule: FacRule): number[] {
        const totals = sumSpeakerActivations(selectSpeechFrames(weights, rule), candidates.length);
        const order = [...totals.keys()].sort((first, second) => totals[second]! - totals[first]!);
        return order.slice(0, RANKED_COUNT).map((index) => candidates[index]!);
      },
    };
  }

  #computeSplit(speaker: Spectra, noise: Spectra, range: FrameRange): Split {
    const cached = this.#splits.find(
      (other) => other.speaker === speaker && other.noise === noise && other.range === range,
    );
    if (cached) return cached.split;
    const frames = viewRows(this.#scorer.mixture.spectra, range.start, range.end);
    using arena = new Arena();
    const parts = estimateParts(arena, { dictionaries: [speaker, noise], frames });
    const { mask, ...energies } = computeSplit(parts);
    const literalGains = parts.speech.toArray();
    for (let index = 0; index < literalGains.length; index++)
      literalGains[index] = frames.values[index]! && literalGains[index]! / frames.values[index]!;
    const split = { start: range.start, gains: mask, literalGains, ...energies };
    this.#splits.push({ speaker, noise, range, split });
    return split;
  }
}
