import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Arena } from "../../src/compute/matrix.ts";
import { computeBandPowers } from "../../src/engines/default/features/filterbank-stream.ts";
import { getMelFilterbank, MEL_FRAMING } from "../../src/engines/default/features/mel-frames.ts";
import { createModelLoader } from "../../src/engines/default/model-loader.ts";
import { COLUMN_COUNT, LOCAL_SPEAKER_COUNT } from "../../src/engines/default/segmentation/segmenter.ts";
import { readNpz } from "../../src/library/npz.ts";
import { computeMaxDifference } from "../support/signals.ts";

const FRAME_COUNT = 70;
const models = createModelLoader({});
const expected = readNpz(readFileSync("test/fixtures/pipeline-outputs.npz"));

/** The signal of `training/write_reference.py`. */
const samples = Float32Array.from({ length: FRAME_COUNT * MEL_FRAMING.hopSamples }, (_, index) => {
  const seconds = index / 16_000;
  const pulses = ((seconds * (110 + 20 * seconds)) % 1) ** 8 * Math.max(0, Math.sin(12 * seconds));
  return 0.3 * pulses + 0.01 * Math.sin(9e5 * seconds ** 2);
});

async function detectActivity(range = { start: 0, end: FRAME_COUNT }) {
  const network = await models.loadActivityNetwork();
  using arena = new Arena();
  const powers = computeBandPowers(arena, samples, MEL_FRAMING, getMelFilterbank()).slice(0, FRAME_COUNT);
  return network.detectActivity(powers.toArray(), range);
}

test.each(["mask", "speechPosteriors", "musicPosteriors"])(
  "the activity network's %s matches PyTorch",
  async (name) => {
    expect(computeMaxDifference((await detectActivity())[name], expected[name].values)).toBeLessThan(0.02);
  },
);

test("the activity of a range equals that part of the whole signal's", async () => {
  const whole = await detectActivity();
  await fc.assert(
    fc.asyncProperty(fc.nat(FRAME_COUNT - 1), fc.nat(FRAME_COUNT), async (start, length) => {
      const end = Math.min(FRAME_COUNT, start + 1 + length);
      const { mask, speechPosteriors } = await detectActivity({ start, end });
      expect(computeMaxDifference(mask, whole.mask.subarray(80 * start, 80 * end))).toBeLessThan(0.005);
      expect(computeMaxDifference(speechPosteriors, whole.speechPosteriors.subarray(start, end))).toBeLessThan(1e-4);
    }),
  );
});

test("the segmentation network matches PyTorch", async () => {
  const posteriors = await (await models.loadSegmenter()).segmentWindow({ samples, ...(await detectActivity()) });
  const localSpeakers = posteriors.filter((_, index) => index % COLUMN_COUNT < LOCAL_SPEAKER_COUNT);
  expect(computeMaxDifference(localSpeakers, expected.localSpeakers.values)).toBeLessThan(0.02);
});

test("the speaker model matches PyTorch", async () => {
  const embedding = await (await models.loadEmbedder()).extractEmbedding(samples, false);
  expect(computeMaxDifference(embedding, expected.embedding.values)).toBeLessThan(0.003);
});
