/** Embeds an enrolment as it would sound in several channels, since speech is best compared with its like. */
import { sampleEvenly } from "../../../compute/lists.ts";
import { Random } from "../../../compute/random.ts";
import { ANALYSIS_RATE_HZ } from "../../../dsp/framing.ts";
import { applyChannel, synthesizeNoise } from "../embedding/augmentation.ts";
import { type Embedder, embedClip, poolEvidence, type SpeakerEvidence } from "../embedding/embedder.ts";
import { addScaled, toUnitVector } from "../vectors.ts";

const CLIP_SECONDS = 3.5;
const MAX_CLIP_COUNT = 20;
/** For each bandwidth, each clip is embedded in noise at the next of these ratios; at its native bandwidth, clean too. */
const SNRS_DB = { native: [12, 5], telephone: [40, 20, 8] };

export interface Enrolment {
  wideband: Float32Array;
  narrowband: Float32Array;
  seconds: number;
  /** True if the audio itself has a telephone's bandwidth; the two embeddings are then equal. */
  isNarrowband: boolean;
}

/** Splits `samples` into clips of equal length, near `CLIP_SECONDS`. */
export function splitClips(samples: Float32Array): Float32Array[] {
  const clipCount = Math.max(1, Math.round(samples.length / ANALYSIS_RATE_HZ / CLIP_SECONDS));
  const length = Math.floor(samples.length / clipCount);
  return Array.from({ length: clipCount }, (_, index) => samples.subarray(index * length, (index + 1) * length));
}

/** `speech` should hold one speaker, with few pauses and little noise. */
export async function embedEnrolment(
  embedder: Embedder,
  speech: Float32Array,
  isNarrowband: boolean,
): Promise<Enrolment> {
  const random = new Random(1);
  const clips = sampleEvenly(splitClips(speech), MAX_CLIP_COUNT);
  function embedClips(versions: readonly Float32Array[], isBandLimited: boolean): Promise<SpeakerEvidence[]> {
    return Array.fromAsync(versions, async (samples, index) => ({
      embedding: await embedClip(embedder, samples, isBandLimited),
      seconds: clips[index]!.length / ANALYSIS_RATE_HZ,
      noiseFraction: 0,
      narrowbandFraction: 0,
    }));
  }
  function degradeClips(snrsDb: readonly number[], isTelephoneLine: boolean): Float32Array[] {
    return clips.map((clip, index) => {
      const channel = { rt60Seconds: 0, snrDb: snrsDb[index % snrsDb.length]!, isNarrowband: isTelephoneLine };
      return applyChannel(clip, synthesizeNoise(clip.length, random), channel, random);
    });
  }
  const clean = await embedClips(clips, isNarrowband);
  const noisy = await embedClips(degradeClips(SNRS_DB.native, false), isNarrowband);
  const wideband = poolEvidence([...clean, ...noisy]).embedding;
  const narrowband = isNarrowband
    ? wideband
    : poolEvidence(await embedClips(degradeClips(SNRS_DB.telephone, true), true)).embedding;
  return { wideband, narrowband, seconds: poolEvidence(clean).seconds, isNarrowband };
}

/** The enrolment as evidence to compare with speech of that narrow-band fraction. */
export function matchBandwidth(enrolment: Enrolment, narrowbandFraction: number): SpeakerEvidence {
  const { wideband, narrowband, seconds, isNarrowband } = enrolment;
  const conditions = { seconds, noiseFraction: 0, narrowbandFraction: Number(isNarrowband) };
  if (narrowbandFraction === 0) return { ...conditions, embedding: wideband };
  const blend = addScaled(
    wideband.map((value) => value * (1 - narrowbandFraction)),
    narrowband,
    narrowbandFraction,
  );
  return { ...conditions, embedding: toUnitVector(blend) };
}
