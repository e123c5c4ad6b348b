import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../src/compute/random.ts";
import { embedInCascade } from "../../src/engines/default/embedding/cascade.ts";
import { computeDot, toUnitVector } from "../../src/engines/default/vectors.ts";
import { INLINE_CONTEXT } from "../../src/engines/task.ts";
import { createDispatchingContext } from "../support/context.ts";

const DIMENSION = 16;
const BATCH_SEGMENT_COUNT = 6;
const createTerms = (constant) => ({ constant, shortness: 0, noise: 0, narrowband: 0 });
const calibration = { scale: createTerms(20), offset: createTerms(-12) };

/** A vector near the axis of `speaker`. */
function createEmbedding(speaker, seed) {
  const random = new Random(seed);
  return toUnitVector(
    Float32Array.from({ length: DIMENSION }, (_, axis) => +(axis === speaker) + 0.05 * random.normal()),
  );
}

/** `speakers` has the speaker of each segment. The built-in model perceives `getBuiltInSpeaker(speaker)`. */
async function runCascade(speakers, context = INLINE_CONTEXT, getBuiltInSpeaker = (speaker) => speaker) {
  let pretrainedCount = 0;
  const task = {
    name: "embedding",
    run: async ({ segments, firstOpenFrame, isBuiltIn }) => ({
      firstOpenFrame,
      segments: segments.map(({ start }) => {
        pretrainedCount += +!isBuiltIn;
        const embedding = createEmbedding(isBuiltIn ? getBuiltInSpeaker(speakers[start]) : speakers[start], start);
        return { start, embedding, seconds: 3, noiseFraction: 0, narrowbandFraction: 0 };
      }),
    }),
  };
  async function* readBatches() {
    const groups = Map.groupBy(speakers.keys(), (index) => Math.floor(index / BATCH_SEGMENT_COUNT));
    for (const starts of groups.values()) yield { segments: starts.map((start) => ({ start })), firstOpenFrame: 0 };
  }
  const outputs = embedInCascade(context, task, readBatches(), { builtIn: calibration, pretrained: calibration });
  const segments = (await Array.fromAsync(outputs)).flatMap((batch) => batch.segments);
  return { segments, pretrainedCount };
}

function createConversation(length, speakerCount) {
  const random = new Random(1);
  return Array.from({ length }, () => random.index(speakerCount));
}

test("every segment keeps its order and its speaker, with any dispatching of tasks", async () => {
  await fc.assert(
    fc.asyncProperty(fc.nat(200), fc.integer({ min: 1, max: DIMENSION }), async (length, speakerCount) => {
      const speakers = createConversation(length, speakerCount);
      const { segments } = await runCascade(speakers);
      expect(segments.map(({ start }) => start)).toEqual([...speakers.keys()]);
      for (const { start, embedding } of segments)
        expect(computeDot(embedding, createEmbedding(speakers[start], start))).toBeGreaterThan(0.8);
      expect((await runCascade(speakers, createDispatchingContext(new Random(length)))).segments).toEqual(segments);
    }),
    { numRuns: 20 },
  );
});

test("the pretrained model embeds all of a short recording, and under half of a long one", async () => {
  expect((await runCascade(createConversation(60, 4))).pretrainedCount).toBe(60);
  expect((await runCascade(createConversation(600, 4))).pretrainedCount).toBeLessThan(300);
});

test("the pretrained model embeds more segments of speakers that the built-in one confuses", async () => {
  const speakers = createConversation(600, 4);
  const [distinct, confused] = [await runCascade(speakers), await runCascade(speakers, INLINE_CONTEXT, () => 0)];
  expect(confused.pretrainedCount).toBeGreaterThan(1.5 * distinct.pretrainedCount);
});
