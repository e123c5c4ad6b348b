import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { synthesizeNoise } from "../../scripts/demo/noises.ts";
import { concatenate } from "../../src/compute/concatenate.ts";
import { Random } from "../../src/compute/random.ts";
import { scoreEmbeddings } from "../../src/engines/default/backgrounds/embedding.ts";
import { learnNoiseProfile, NoiseGallery, toEmbedding } from "../../src/engines/default/backgrounds/gallery.ts";
import { BackgroundTracker } from "../../src/engines/default/backgrounds/tracker.ts";
import { MEL_BANDS, MEL_FRAME_SECONDS } from "../../src/engines/default/features/mel-frames.ts";
import { computeNoiseFrames } from "../../training/calibration/noise-frames.ts";
import {
  analyze,
  applyTelephoneBand,
  computePower,
  createSilence,
  getLabels,
  mixAtSnr,
  noises,
  RATE_HZ,
  scaleSamples,
  scene,
  sliceSeconds,
  speakers,
  truth,
} from "./support.ts";

/** A new realization of a demo noise, at an RMS of 0.05. */
function createNoise(name, seconds, seed = 100) {
  const samples = synthesizeNoise(name, seconds * RATE_HZ, new Random(seed));
  return scaleSamples(samples, 0.05 / Math.sqrt(computePower(samples)));
}

async function learnProfile(samples) {
  const frames = await computeNoiseFrames(samples);
  return learnNoiseProfile(frames, frames.bandwidthHz);
}

async function createGallery(samplesByName) {
  const entries = Object.entries(samplesByName);
  return new NoiseGallery(
    await Promise.all(entries.map(async ([name, samples]) => ({ name, arrays: await learnProfile(samples) }))),
  );
}

function sliceFrames({ powers, mask, speechPosteriors }, start, end) {
  return {
    powers: powers.subarray(start * MEL_BANDS, end * MEL_BANDS),
    mask: mask.subarray(start * MEL_BANDS, end * MEL_BANDS),
    speechPosteriors: speechPosteriors.subarray(start, end),
  };
}

const demoGallery = await createGallery(noises);
const emptyGallery = new NoiseGallery([]);
const sceneFrames = await computeNoiseFrames(scene);

/** Also returns the live events, each with the time at which it was taken. */
function trackFrames(frames, { gallery = demoGallery, minProbability = 0.5, blockFrames = Infinity } = {}) {
  const tracker = new BackgroundTracker(gallery, { minProbability });
  const frameCount = frames.speechPosteriors.length;
  const events = [];
  for (let start = 0; start < frameCount; start += blockFrames) {
    const end = Math.min(frameCount, start + blockFrames);
    tracker.push(sliceFrames(frames, start, end), frames.bandwidthHz);
    for (const event of tracker.takeLiveEvents(end === frameCount)) {
      events.push({ ...event, takenSeconds: end * MEL_FRAME_SECONDS });
    }
  }
  return { backgrounds: tracker.end(), embeddings: tracker.embeddings, events };
}

async function findBackgrounds(samples, options) {
  return trackFrames(await computeNoiseFrames(samples), options).backgrounds;
}

describe("segmentation", () => {
  test.each([
    ["with a library", demoGallery, ["street", "rain", "workshop", "place-1"]],
    ["without a library", emptyGallery, ["place-1", "place-2", "place-3", "place-4"]],
  ])("finds the demo's changes %s, and leaves no gap", (_, gallery, expectedLabels) => {
    const { backgrounds } = trackFrames(sceneFrames, { gallery });
    expect(getLabels(backgrounds)).toEqual(expectedLabels);
    for (const [index, { startSeconds }] of backgrounds.entries()) {
      expect(startSeconds).toBe(backgrounds[index - 1]?.endSeconds ?? 0);
      expect(Math.abs(startSeconds - truth.backgrounds[index].startSeconds)).toBeLessThan(0.06);
    }
    expect(backgrounds.at(-1).endSeconds).toBeCloseTo(scene.length / RATE_HZ, 1);
  });

  test("the block size does not change the result", async () => {
    const { backgrounds } = trackFrames(sceneFrames);
    await fc.assert(
      fc.property(fc.integer({ min: 1, max: 400 }), (blockFrames) => {
        expect(trackFrames(sceneFrames, { blockFrames }).backgrounds).toEqual(backgrounds);
      }),
    );
  });

  test("the gain does not change labels or times", async () => {
    const omitCandidates = (frames) => trackFrames(frames).backgrounds.map(({ candidates: _, ...span }) => span);
    await fc.assert(
      fc.property(fc.integer({ min: -80, max: 40 }), (gainDb) => {
        const powers = scaleSamples(sceneFrames.powers, 10 ** (gainDb / 10));
        expect(omitCandidates({ ...sceneFrames, powers })).toEqual(omitCandidates(sceneFrames));
      }),
    );
  });

  test("any sequence of enrolled classes is decoded", async () => {
    const segment = fc.record({ step: fc.integer({ min: 1, max: 2 }), seconds: fc.integer({ min: 4, max: 12 }) });
    await fc.assert(
      fc.asyncProperty(fc.array(segment, { minLength: 1, maxLength: 6 }), async (segments) => {
        let classIndex = 0;
        const names = segments.map(({ step }) => {
          classIndex += step;
          return Object.keys(noises)[classIndex % 3];
        });
        const clips = segments.map(({ seconds }, index) => createNoise(names[index], seconds, index));
        const backgrounds = await findBackgrounds(concatenate(clips));
        expect(getLabels(backgrounds)).toEqual(names);
        const lastChangeSeconds = concatenate(clips.slice(0, -1)).length / RATE_HZ;
        expect(Math.abs(backgrounds.at(-1).startSeconds - lastChangeSeconds)).toBeLessThan(0.06);
      }),
      { numRuns: 8 },
    );
  });

  test.each([
    ["rain", demoGallery],
    ["place-1", emptyGallery],
  ])("level drift of 6 dB either way leaves one background, %s", async (expectedLabel, gallery) => {
    const samples = createNoise("rain", 60).map((value, index) => value * 2 ** Math.sin(index / RATE_HZ / 2));
    expect(getLabels(await findBackgrounds(samples, { gallery }))).toEqual([expectedLabel]);
  });

  test("a crossfade under speech is one change", async () => {
    const [street, rain] = [createNoise("street", 16), createNoise("rain", 16)];
    const noise = street.map((value, index) => {
      const angle = (Math.min(1, Math.max(0, index / RATE_HZ - 7.5)) * Math.PI) / 2;
      return value * Math.cos(angle) + rain[index] * Math.sin(angle);
    });
    const speech = concatenate([speakers.ada, speakers.ben]).subarray(0, noise.length);
    const backgrounds = await findBackgrounds(mixAtSnr(speech, noise, 5));
    expect(getLabels(backgrounds)).toEqual(["street", "rain"]);
    expect(Math.abs(backgrounds[1].startSeconds - 8)).toBeLessThan(0.6);
  });

  test("an unknown class that recurs keeps its label", async () => {
    const samples = concatenate([createNoise("rain", 6, 1), createNoise("cabin", 6), createNoise("rain", 6, 2)]);
    const backgrounds = await findBackgrounds(samples, { gallery: emptyGallery });
    expect(getLabels(backgrounds)).toEqual(["place-1", "place-2", "place-1"]);
  });

  test.each([
    ["one sample", new Float32Array(1)],
    ["digital silence", createSilence(20)],
    ["clean speech", concatenate([sliceSeconds(speakers.ada, 0, 6), createSilence(2), speakers.ben, createSilence(4)])],
  ])("%s has one unknown background", async (_, samples) => {
    const backgrounds = await findBackgrounds(samples);
    expect(backgrounds).toMatchObject([{ startSeconds: 0, name: null, label: "place-1" }]);
    expect(backgrounds[0].candidates.map(({ score }) => Number.isFinite(score))).toEqual([true, true, true]);
  });

  test("arrays of different frame counts are rejected", () => {
    const tracker = new BackgroundTracker(demoGallery, { minProbability: 0.5 });
    expect(() => tracker.push({ ...sliceFrames(sceneFrames, 0, 2), mask: new Float32Array(80) }, 8000)).toThrow(
      "powers and mask have 160 and 80 values",
    );
  });
});

describe("identification", () => {
  /** Shares the street's spectrum at low frequencies, as a station does. */
  const createStreetLikeNoise = (seed) =>
    mixAtSnr(createNoise("street", 12, seed), createNoise("cabin", 12, seed + 1), 6);

  test("candidates are probabilities, best first", () => {
    for (const { candidates } of trackFrames(sceneFrames).backgrounds) {
      const scores = candidates.map(({ score }) => score);
      expect(scores).toHaveLength(3);
      expect(scores).toEqual(scores.toSorted((first, second) => second - first));
      expect(scores[0] + scores[1] + scores[2]).toBeLessThan(1);
    }
  });

  test("a name below minProbability is only a candidate", () => {
    const [first] = trackFrames(sceneFrames, { minProbability: 1 }).backgrounds;
    expect([first.name, first.label, first.candidates[0].name]).toEqual([null, "place-1", "street"]);
  });

  test("a class that resembles the street gets its own name", async () => {
    const gallery = await createGallery({ ...noises, station: createStreetLikeNoise(1) });
    const [background] = await findBackgrounds(createStreetLikeNoise(3), { gallery });
    expect(background.name).toBe("station");
    expect(background.candidates.find(({ name }) => name === "street").score).toBeLessThan(0.05);
  });

  test("a library of one class names that class and no other", async () => {
    const gallery = await createGallery({ street: noises.street });
    const others = [createStreetLikeNoise(3), ...["rain", "workshop", "cabin"].map((name) => createNoise(name, 12))];
    for (const samples of others) expect(getLabels(await findBackgrounds(samples, { gallery }))).toEqual(["place-1"]);
    expect(getLabels(await findBackgrounds(createNoise("street", 12), { gallery }))).toEqual(["street"]);
  });

  test("wideband enrollments match in the telephone band", async () => {
    const backgrounds = await findBackgrounds(applyTelephoneBand(scene));
    expect(getLabels(backgrounds)).toEqual(["street", "rain", "workshop", "place-1"]);
  });

  test("two enrollments of one noise are an alike pair", async () => {
    const gallery = await createGallery({ ...noises, shower: createNoise("rain", 10) });
    expect(gallery.findConfusablePairs()).toEqual([["rain", "shower"]]);
    expect(demoGallery.findConfusablePairs()).toEqual([]);
  });

  test("a profile of another shape is rejected", () => {
    const arrays = { embedding: { shape: [2], values: new Float32Array(2) } };
    expect(() => new NoiseGallery([{ name: "rain", arrays }])).toThrow("embedding has shape [2]");
  });
});

describe("embeddings", () => {
  test("backgrounds match across bandwidths, symmetrically", async () => {
    const { embeddings: wideband } = trackFrames(sceneFrames);
    for (const [index, name] of ["street", "rain", "workshop", "cabin"].entries()) {
      const telephone = toEmbedding(await learnProfile(applyTelephoneBand(createNoise(name, 10))));
      const scores = wideband.map((embedding) => scoreEmbeddings(embedding, telephone));
      expect(scores.map((score) => score > 0)).toEqual(wideband.map((_, other) => other === index));
      expect(scoreEmbeddings(telephone, wideband[index])).toBeCloseTo(scores[index], 9);
    }
  });

  test("silence is no evidence", async () => {
    const silence = toEmbedding(await learnProfile(createSilence(10)));
    expect(scoreEmbeddings(silence, silence)).toBeCloseTo(0, 1);
    expect(scoreEmbeddings(silence, demoGallery.classes[0].embedding)).toBeCloseTo(0, 1);
  });
});

describe("live events", () => {
  test("each background is announced within 3 s", () => {
    const { events } = trackFrames(sceneFrames, { blockFrames: 8 });
    expect(getLabels(events)).toEqual(["street", "rain", "workshop", "place-1"]);
    for (const [index, { startSeconds, takenSeconds }] of events.entries()) {
      expect(Math.abs(startSeconds - truth.backgrounds[index].startSeconds)).toBeLessThan(0.1);
      expect(takenSeconds - startSeconds).toBeLessThan(3);
    }
  });

  test("one long block announces every background in it", () => {
    const { events, backgrounds } = trackFrames(sceneFrames);
    expect(events).toMatchObject(backgrounds.map(({ startSeconds, label }) => ({ startSeconds, label })));
  });
});

describe("in the engine", () => {
  test.each([
    ["with a library", undefined, ["street", "rain", "workshop", "place-1"]],
    ["without one", [], ["place-1", "place-2", "place-3", "place-4"]],
  ])("backgrounds are found %s, and cover the recording", async (_, sources, expected) => {
    const { backgrounds } = await analyze(scene, { sources });
    expect(getLabels(backgrounds)).toEqual(expected);
    backgrounds.forEach(({ startSeconds }, index) => {
      expect(startSeconds).toBe(backgrounds[index - 1]?.endSeconds ?? 0);
      expect(Math.abs(startSeconds - truth.backgrounds[index].startSeconds)).toBeLessThan(0.06);
    });
  });

  test("a recurring unknown noise gets the same label", async () => {
    const samples = concatenate([sliceSeconds(noises.rain, 0, 5), noises.workshop, sliceSeconds(noises.rain, 5, 10)]);
    expect(getLabels((await analyze(samples, { sources: [] })).backgrounds)).toEqual(["place-1", "place-2", "place-1"]);
  });

  test("a noise with a varying level is one background", async () => {
    const samples = concatenate(Array(8).fill(noises.rain)).map(
      (value, index) => value * 2 ** Math.sin(index / RATE_HZ / 2),
    );
    expect(getLabels((await analyze(samples)).backgrounds)).toEqual(["rain"]);
  });

  test("change points do not drift in a long recording", async () => {
    const order = ["rain", "street", "workshop", "street", "rain", "workshop", "rain"];
    const { backgrounds } = await analyze(concatenate(order.flatMap((name) => [noises[name], noises[name]])));
    expect(getLabels(backgrounds)).toEqual(order);
    expect(Math.abs(backgrounds.at(-1).startSeconds - (12 * noises.rain.length) / RATE_HZ)).toBeLessThan(0.06);
  });

  test("noise classes are identified in telephone audio", async () => {
    const { backgrounds } = await analyze(applyTelephoneBand(scene));
    expect(backgrounds.slice(0, 3).map(({ candidates }) => candidates[0].name)).toEqual(["street", "rain", "workshop"]);
  });

  test("clean speech has one background, which matches no enrolled noise class", async () => {
    const samples = concatenate([
      sliceSeconds(speakers.ada, 0, 6),
      createSilence(2),
      scaleSamples(sliceSeconds(speakers.ben, 0, 6), 0.5),
      createSilence(1),
    ]);
    expect(getLabels((await analyze(samples)).backgrounds)).toEqual(["place-1"]);
  });
});
