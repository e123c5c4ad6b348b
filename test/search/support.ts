/** Synthetic embeddings, whose sources are known. */
import { Random } from "../../src/compute/random.ts";
import { FEATURE_COUNT } from "../../src/engines/default/backgrounds/statistics.ts";
import { toUnitVector } from "../../src/engines/default/vectors.ts";

const DIMENSION = 64;
const toTerms = (constant) => ({ constant, shortness: 0, noise: 0, narrowband: 0 });
const weights = { scale: toTerms(40), offset: toTerms(-20) };
export const MODEL = {
  id: "test",
  calibration: { modelSha256: "", acrossRecordings: weights, withinRecording: weights },
};

/** Two sessions of one `source` have a cosine of about 0.92. */
export function createSpeakerEmbedding(source, session, model = MODEL) {
  const [identity, random] = [new Random(source + 1), new Random(1e6 + session * 1009 + source)];
  const values = toUnitVector(
    Float32Array.from({ length: DIMENSION }, () => identity.normal() + 0.3 * random.normal()),
  );
  return { kind: "speaker", model, values, seconds: 10, noiseFraction: 0.1, narrowbandFraction: 0 };
}

export function createNoiseEmbedding(source, session) {
  const [identity, random] = [new Random(source + 1), new Random(1e6 + session * 1009 + source)];
  const values = new Float32Array(3 * FEATURE_COUNT).fill(0.05);
  for (let feature = 0; feature < FEATURE_COUNT; feature++) values[feature] = identity.normal() + 0.1 * random.normal();
  return { kind: "noise", model: MODEL, values, seconds: 10, bandwidthHz: 8000 };
}

export function createLabel(label, embedding, name = null) {
  return { label, name, seconds: 10, ranges: [{ startSeconds: 0, endSeconds: 10 }], embedding };
}

/** `speakers[recording]` lists the sources that speak in it. */
export function createRecordings(speakers, firstIndex = 0) {
  return speakers.map((sources, index) => ({
    file: `${firstIndex + index}.wav`,
    labels: sources.map((source, position) =>
      createLabel(`voice-${position + 1}`, createSpeakerEmbedding(source, 10 * (firstIndex + index) + position)),
    ),
  }));
}
