/** Scene simulation as in the paper's section IV-B. Positions are in samples at the analysis rate. */
import { Random } from "../compute/random.ts";
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import { VoxsceneError } from "../errors.ts";
import type { TimeRange } from "../result/ranges.ts";
import type { Corpus } from "./corpus.ts";
import { computeEnergy } from "./metrics.ts";

export const PAPER_SNRS_DB = [-10, 0, 10, 20];
const SCENE_SECONDS = 20;
const MIN_CHANGE_SECONDS = 9;
/** The minimum distance from an utterance to either end of its background, so utterances are at least 2 s apart. */
const MARGIN_SECONDS = 1;
export const MAX_BACKGROUND_SECONDS = SCENE_SECONDS - MIN_CHANGE_SECONDS;
export const MAX_UTTERANCE_SECONDS = MIN_CHANGE_SECONDS - 2 * MARGIN_SECONDS;
/** The peak amplitude of a scene and its components. */
const PEAK = 0.5;

export interface SampleRange {
  start: number;
  end: number;
}

/** One noise, with one utterance in it. */
export interface Side {
  speaker: number;
  utterance: number;
  turn: SampleRange;
  noise: number;
  /** The background's offset in the noise's test audio. */
  noiseOffset: number;
  background: SampleRange;
}

/** The mixture is the sum of the two parts. */
export interface Scene {
  sides: readonly Side[];
  speech: Float32Array;
  noise: Float32Array;
  mixture: Float32Array;
}

export function toTimeRange({ start, end }: SampleRange): TimeRange {
  return { startSeconds: start / ANALYSIS_RATE_HZ, endSeconds: end / ANALYSIS_RATE_HZ };
}

/** Returns the first and second speakers' groups: male and female if known, otherwise random halves. */
function groupSpeakers({ speakers }: Corpus, random: Random): number[][] {
  const order = random.permutation(speakers.length);
  if (speakers[0]!.sex) return ["male", "female"].map((sex) => order.filter((index) => speakers[index]!.sex === sex));
  return [order.slice(0, Math.ceil(order.length / 2)), order.slice(Math.floor((order.length + 1) / 2) % order.length)];
}

/**
 * Plans the sides of `count` scenes. By default, `count` pairs every speaker pair with every noise on each side. A
 * scene is independent of `count`, and the first few scenes already cover all sources.
 */
export function planScenes(corpus: Corpus, seed: number, count?: number): Side[][] {
  const random = new Random(seed);
  const groups = groupSpeakers(corpus, random);
  const pairCount = Math.max(...groups.map((group) => group.length));
  const noises = random.permutation(corpus.noises.length);
  const noiseSteps = Array.from({ length: pairCount }, () => 1 + random.index(noises.length - 1));
  const length = SCENE_SECONDS * ANALYSIS_RATE_HZ;
  const margin = MARGIN_SECONDS * ANALYSIS_RATE_HZ;
  return Array.from({ length: count ?? pairCount * noises.length }, (_, index) => {
    const pair = index % pairCount;
    const round = Math.floor(index / pairCount);
    const change = Math.floor(random.uniform(MIN_CHANGE_SECONDS, MAX_BACKGROUND_SECONDS) * ANALYSIS_RATE_HZ);
    return groups.map((group, side) => {
      const background = side === 0 ? { start: 0, end: change } : { start: change, end: length };
      const backgroundSamples = background.end - background.start;
      const speaker = group[pair % group.length]!;
      const { utterances } = corpus.speakers[speaker]!;
      const utterance = (round + pair) % utterances.length;
      const utteranceSamples = utterances[utterance]!.test.length;
      const start = background.start + margin + random.index(backgroundSamples - 2 * margin - utteranceSamples + 1);
      const noise = noises[(pair + round + side * noiseSteps[pair]!) % noises.length]!;
      const noiseOffset = random.index(corpus.noises[noise]!.test.length - backgroundSamples + 1);
      return { speaker, utterance, turn: { start, end: start + utteranceSamples }, noise, noiseOffset, background };
    });
  });
}

/** Mixes both utterances at equal power, each at `snrDb` over its noise, measured across the utterance. */
export function mixScene(corpus: Corpus, sides: readonly Side[], snrDb: number): Scene {
  const speech = new Float32Array(sides.at(-1)!.background.end);
  const noise = new Float32Array(speech.length);
  const scale = (part: Float32Array, gain: number) => {
    for (let index = 0; index < part.length; index++) part[index]! *= gain;
  };
  for (const { turn, background, noiseOffset, ...side } of sides) {
    const { name, test } = corpus.noises[side.noise]!;
    speech.set(corpus.speakers[side.speaker]!.utterances[side.utterance]!.test, turn.start);
    noise.set(test.subarray(noiseOffset, noiseOffset + background.end - background.start), background.start);
    const computeRms = (part: Float32Array) =>
      Math.sqrt(computeEnergy(part.subarray(turn.start, turn.end)) / (turn.end - turn.start));
    if (computeRms(noise) === 0) {
      throw new VoxsceneError(
        "EMPTY_SOURCE",
        `The noise "${name}" is silent for a whole utterance, so the SNR is undefined. Remove the silence from its test audio.`,
      );
    }
    scale(speech.subarray(turn.start, turn.end), 1 / computeRms(speech));
    scale(noise.subarray(background.start, background.end), 10 ** (-snrDb / 20) / computeRms(noise));
  }
  let peak = 0;
  for (let index = 0; index < speech.length; index++)
    peak = Math.max(peak, Math.abs(speech[index]!) + Math.abs(noise[index]!));
  for (const part of [speech, noise]) scale(part, PEAK / peak);
  return { sides, speech, noise, mixture: speech.map((sample, index) => sample + noise[index]!) };
}

/** Returns the poster's scene: one side of `scene`, cropped to its utterance. */
export function toPosterScene(scene: Scene, side: Side): Scene {
  const { start, end } = side.turn;
  const fullRange = { start: 0, end: end - start };
  return {
    sides: [
      {
        ...side,
        turn: fullRange,
        background: fullRange,
        noiseOffset: side.noiseOffset + start - side.background.start,
      },
    ],
    speech: scene.speech.slice(start, end),
    noise: scene.noise.slice(start, end),
    mixture: scene.mixture.slice(start, end),
  };
}
