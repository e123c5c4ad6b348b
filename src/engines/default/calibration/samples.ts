/** Embeds excerpts of each calibration recording in a fixed set of simulated channels. */
import { Random } from "../../../compute/random.ts";
import { ANALYSIS_RATE_HZ } from "../../../dsp/framing.ts";
import { applyChannel, type Channel, synthesizeNoise } from "../embedding/augmentation.ts";
import { type Embedder, embedClip, type SpeakerEvidence } from "../embedding/embedder.ts";
import { type Enrolment, embedEnrolment } from "../identification/enrolment.ts";
import { addScaled, computeDot } from "../vectors.ts";

export interface CalibrationRecording {
  speaker: string;
  /** At the analysis rate, without long pauses, and at least `MIN_SPEECH_SECONDS` long. */
  speech: Float32Array;
  isNarrowband: boolean;
}

export interface EmbeddedRecording {
  speaker: string;
  enrolment: Enrolment;
  /** `[channel][excerpt]`; the excerpts of one channel do not overlap. */
  excerpts: SpeakerEvidence[][];
}

/** The range of each excerpt's duration. */
const EXCERPT_SECONDS = [
  [0.4, 1],
  [1, 2],
  [2, 3.5],
  [3, 5],
] as const;
export const MIN_SPEECH_SECONDS = 12;
const ENROLMENT_SECONDS = 30;
const BABBLE_SPEAKER_COUNT = 8;

/** Every second channel has babble, and the others stationary noise. */
const CHANNELS: Channel[] = [
  { snrDb: 35, rt60Seconds: 0, isNarrowband: false },
  { snrDb: 20, rt60Seconds: 0.5, isNarrowband: false },
  { snrDb: 8, rt60Seconds: 0.8, isNarrowband: false },
  { snrDb: 12, rt60Seconds: 0, isNarrowband: false },
  { snrDb: 0, rt60Seconds: 0, isNarrowband: false },
  { snrDb: 3, rt60Seconds: 0, isNarrowband: false },
  { snrDb: -10, rt60Seconds: 0, isNarrowband: false },
  { snrDb: -5, rt60Seconds: 0, isNarrowband: false },
  { snrDb: -3, rt60Seconds: 0, isNarrowband: true },
  { snrDb: 8, rt60Seconds: 0, isNarrowband: true },
  { snrDb: 25, rt60Seconds: 0, isNarrowband: true },
];

function synthesizeBabble(talkers: readonly CalibrationRecording[], sampleCount: number, random: Random): Float32Array {
  const babble = new Float32Array(sampleCount);
  for (let talker = 0; talker < BABBLE_SPEAKER_COUNT; talker++) {
    const { speech } = talkers[random.index(talkers.length)]!;
    const excerpt = speech.subarray(random.index(speech.length - sampleCount)).subarray(0, sampleCount);
    addScaled(babble, excerpt, (computeDot(excerpt, excerpt) || 1) ** -0.5);
  }
  return babble;
}

/** Embeds `recordings[index]`; the other speakers' recordings make its babble. */
export async function embedRecording(
  embedder: Embedder,
  recordings: readonly CalibrationRecording[],
  index: number,
): Promise<EmbeddedRecording> {
  const { speaker, speech, isNarrowband: isTelephone } = recordings[index]!;
  const talkers = recordings.filter((other) => other.speaker !== speaker);
  const random = new Random(index);
  const excerpts = await Array.fromAsync(CHANNELS, (channel, channelIndex) => {
    const lengths = EXCERPT_SECONDS.map(([min, max]) => Math.round(random.uniform(min, max) * ANALYSIS_RATE_HZ));
    const gap = random.index(
      Math.floor((speech.length - lengths.reduce((total, length) => total + length)) / lengths.length),
    );
    const isNarrowband = isTelephone || channel.isNarrowband;
    let end = 0;
    return Array.fromAsync(lengths, async (length) => {
      end += gap + length;
      // A channel has one room and one noise spectrum for all speakers, as a recording does.
      const noise =
        channelIndex % 2
          ? synthesizeBabble(talkers, length, random)
          : synthesizeNoise(length, new Random(channelIndex));
      const mixture = applyChannel(speech.subarray(end - length, end), noise, channel, new Random(channelIndex));
      return {
        embedding: await embedClip(embedder, mixture, isNarrowband),
        seconds: length / ANALYSIS_RATE_HZ,
        noiseFraction: 1 / (1 + 10 ** (channel.snrDb / 10)),
        narrowbandFraction: Number(isNarrowband),
      };
    });
  });
  const enrolment = await embedEnrolment(
    embedder,
    speech.subarray(0, ENROLMENT_SECONDS * ANALYSIS_RATE_HZ),
    isTelephone,
  );
  return { speaker, enrolment, excerpts };
}
