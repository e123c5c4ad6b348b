import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../src/compute/random.ts";
import { fitLogLikelihoodRatio } from "../../src/engines/default/calibration/logistic-regression.ts";
import { diarizeSegments, labelTurns } from "../../src/engines/default/diarization.ts";
import { SpeakerGallery } from "../../src/engines/default/identification/gallery.ts";
import { LiveDiarizer } from "../../src/engines/default/live-diarization.ts";
import { toUnitVector } from "../../src/engines/default/vectors.ts";
import { analysisOptions } from "../../src/engines/options.ts";

const DIMENSIONS = 192;
const zeroTerms = { shortness: 0, noise: 0, narrowband: 0 };
const weights = { scale: { ...zeroTerms, constant: 30 }, offset: { ...zeroTerms, constant: -13 } };
const calibration = {
  modelSha256: "",
  acrossRecordings: weights,
  amongEnrolled: { ...zeroTerms, constant: 2 },
  withinRecording: weights,
};

function createEmbedding(speaker, random) {
  const identity = new Random(speaker + 1);
  return toUnitVector(Float32Array.from({ length: DIMENSIONS }, () => identity.normal() + 0.6 * random.normal()));
}

/** One 3 s segment for each entry of `speakers`, far enough apart to be separate turns. */
function createSegments(speakers, seed = 0) {
  const random = new Random(1000 + seed);
  return speakers.map((speaker, index) => ({
    ...{ start: 200 * index, end: 200 * index + 100, speechPower: 10, noisePower: 1 },
    ...{ embedding: createEmbedding(speaker, random), seconds: 3, noiseFraction: 0, narrowbandFraction: 0 },
  }));
}

function diarize(segments, enrolledSpeakers = [], options = {}) {
  const sources = enrolledSpeakers.map((speaker) => {
    const embedding = createEmbedding(speaker, new Random(999));
    const embeddings = { shape: [2, DIMENSIONS], values: Float32Array.from([...embedding, ...embedding]) };
    return { name: `s${speaker}`, profile: { embeddings, conditions: { values: [30, 8000] } } };
  });
  return labelTurns(
    diarizeSegments(segments, new SpeakerGallery(sources, calibration), analysisOptions.parse(options)),
  );
}

const countLabels = (turns) => new Set(turns.map(({ label }) => label)).size;
const cycleSpeakers = (speakerCount, length) => Array.from({ length }, (_, index) => index % speakerCount);
const speakerLists = fc.array(fc.nat(7), { minLength: 1, maxLength: 40 });

test("labels number the speakers in order of first appearance", async () => {
  await fc.assert(
    fc.property(speakerLists, fc.nat(99), (speakers, seed) => {
      const expected = speakers.map((speaker) => `voice-${[...new Set(speakers)].indexOf(speaker) + 1}`);
      expect(diarize(createSegments(speakers, seed)).map(({ label }) => label)).toEqual(expected);
    }),
  );
});

test("200 speakers over 3,000 segments keep their labels", () => {
  const speakers = cycleSpeakers(200, 3000);
  expect(diarize(createSegments(speakers)).map(({ label }) => label)).toEqual(speakers.map((it) => `voice-${it + 1}`));
});

test("live labels equal those of the whole recording, however many clusters stay settled", async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(19), { minLength: 1, maxLength: 80, size: "max" }), fc.nat(99), (speakers, seed) => {
      const segments = createSegments(speakers, seed);
      const diarizer = new LiveDiarizer(new SpeakerGallery([], calibration), analysisOptions.parse({}));
      const turns = segments.flatMap((segment) => [...diarizer.pushSegments([segment], segment.end)]);
      turns.push(...diarizer.pushSegments([], Number.POSITIVE_INFINITY));
      expect(turns).toEqual(diarize(segments));
    }),
    { numRuns: 20 },
  );
});

test("speakers gives exactly that many labels, with or without a library", async () => {
  await fc.assert(
    fc.property(
      speakerLists,
      fc.nat(39),
      fc.subarray([0, 1, 2]),
      fc.boolean(),
      (speakers, seed, enrolled, closedSet) => {
        const count = 1 + (seed % (2 * speakers.length));
        const options = { speakers: count, closedSet: closedSet && enrolled.length > 0 };
        expect(countLabels(diarize(createSegments(speakers, seed), enrolled, options))).toBe(count);
      },
    ),
  );
});

test("minSpeakers and maxSpeakers clamp the count", () => {
  const segments = createSegments(cycleSpeakers(4, 20));
  const bounds = [{ minSpeakers: 6 }, { maxSpeakers: 2 }, { minSpeakers: 2, maxSpeakers: 9 }];
  expect(bounds.map((options) => countLabels(diarize(segments, [], options)))).toEqual([6, 2, 4]);
});

test.each([
  [{ speakers: 60 }, /at least 60, but the recording has speech for only 48/],
  [{ minSpeakers: 3, maxSpeakers: 2 }, /at least 3 speakers and at most 2/],
  [{ speakers: 2, minSpeakers: 3 }, /at least 3 speakers and at most 2/],
])("the impossible count %o is rejected", (options, message) => {
  expect(() => diarize(createSegments([0, 1, 2]), [], options)).toThrow(message);
});

test.each([4, 36])("every enrolled speaker is named among %d", (speakerCount) => {
  const speakers = cycleSpeakers(speakerCount, 72);
  const names = diarize(createSegments(speakers), cycleSpeakers(4, 4)).map(({ name }) => name);
  expect(names).toEqual(speakers.map((speaker) => (speaker < 4 ? `s${speaker}` : null)));
});

test("a library of one does not name a speaker on a likelihood ratio of 10", () => {
  const embeddings = { shape: [2, 1], values: Float32Array.of(1, 1) };
  const gallery = new SpeakerGallery(
    [{ name: "a", profile: { embeddings, conditions: { values: [30, 8000] } } }],
    calibration,
  );
  const embedding = Float32Array.of((13 + Math.log(10)) / 30);
  const [odds] = gallery.computeOdds({ embedding, seconds: 3, noiseFraction: 0, narrowbandFraction: 0 });
  expect(odds / (1 + odds)).toBeCloseTo(2 / 3, 4);
});

test("scores sum to at most 1, and to 1 in a closed set", () => {
  const sumScores = ({ candidates }) => candidates.reduce((total, { score }) => total + score, 0);
  const segments = createSegments([5]);
  expect(sumScores(diarize(segments, [0, 1, 2])[0])).toBeLessThan(0.01);
  expect(sumScores(diarize(segments, [0, 1, 2], { closedSet: true })[0])).toBeCloseTo(1, 6);
});

test("overlapping segments of two speakers give overlapping turns, and those of one name are joined", () => {
  const overlap = (segments) => segments.map((it, index) => ({ ...it, start: 60 * index, end: 60 * index + 100 }));
  const [first, second] = diarize(overlap(createSegments([0, 1])), [0, 1]);
  expect([first.name, second.name]).toEqual(["s0", "s1"]);
  expect(second.startSeconds).toBeLessThan(first.endSeconds - 1);
  expect(diarize(overlap(createSegments([0, 0])), [0, 1]).filter(({ name }) => name === "s0")).toHaveLength(1);
});

test.each([
  [0.9, ["voice-1", "voice-2", "voice-1", "voice-2"]],
  [0.1, ["voice-1", "voice-2", "voice-1"]],
])("a remark inside a turn, with an overlap posterior of %d, gives the labels %j", (overlapPosterior, expected) => {
  // The remark's audio is mostly the other speaker's, and so is its embedding.
  const [remark, ...segments] = createSegments([0, 1, 0, 0]).toReversed();
  segments.push({ ...remark, start: 430, end: 450, seconds: 0.06, overlapPosterior });
  expect(diarize(segments).map(({ label }) => label)).toEqual(expected);
});

test("logistic regression recovers the log likelihood ratio of two Gaussians", () => {
  const random = new Random(1);
  const trials = Array.from({ length: 20_000 }, (_, index) => {
    const isTarget = index % 4 === 0;
    return { features: [1, random.normal() + (isTarget ? 2 : 0)], isTarget };
  });
  const [offset, scale] = fitLogLikelihoodRatio(trials, 0.1);
  expect(offset).toBeCloseTo(-2, 0.6);
  expect(scale).toBeCloseTo(2, 0.6);
});

test("amongEnrolled changes how the enrolled speakers share their odds, and not the sum", () => {
  const createSource = (cosine) => {
    const embeddings = { shape: [2, 1], values: Float32Array.of(cosine, cosine) };
    return { name: `${cosine}`, profile: { embeddings, conditions: { values: [30, 8000] } } };
  };
  const computeOdds = (constant) =>
    new SpeakerGallery([0.5, 0.4].map(createSource), {
      ...calibration,
      amongEnrolled: { ...zeroTerms, constant },
    }).computeOdds({ embedding: Float32Array.of(1), seconds: 3, noiseFraction: 0, narrowbandFraction: 0 });
  const [plain, sharp] = [1, 2].map(computeOdds);
  expect(sharp[0] + sharp[1]).toBeCloseTo(plain[0] + plain[1], 6);
  expect(Math.log(plain[0] / plain[1])).toBeCloseTo(3, 4);
  expect(Math.log(sharp[0] / sharp[1])).toBeCloseTo(6, 4);
});

test("an hour of two speakers who repeat eight utterances each gets two labels", () => {
  const utterances = createSegments(cycleSpeakers(2, 16));
  const segments = createSegments(cycleSpeakers(2, 1200)).map((segment, index) => ({
    ...segment,
    embedding: utterances[index % utterances.length].embedding,
  }));
  expect(countLabels(diarize(segments))).toBe(2);
});

test("a recording without speech has no turns, whatever the speaker count", () => {
  expect(diarize([], [], { speakers: 2 })).toEqual([]);
});

test("twelve speakers keep their labels in a long loop of one conversation", () => {
  const utterances = createSegments(cycleSpeakers(12, 48));
  const segments = createSegments(cycleSpeakers(12, 2400)).map((segment, index) => ({
    ...segment,
    embedding: utterances[index % utterances.length].embedding,
  }));
  expect(countLabels(diarize(segments))).toBe(12);
});

test("twenty similar speakers in a long recording get twenty labels, give or take one", () => {
  const speakers = cycleSpeakers(20, 1000);
  const [common, random] = [createEmbedding(99, new Random(1)), new Random(2)];
  // As for the built-in model: a cosine of 0.55 within a speaker, and of 0.33 between two.
  const segments = createSegments(speakers).map((segment) => {
    const getValue = (value, index) => 0.55 * value + 0.57 * common[index] + 0.044 * random.normal();
    return { ...segment, seconds: 2, embedding: toUnitVector(segment.embedding.map(getValue)) };
  });
  expect(Math.abs(countLabels(diarize(segments)) - 20)).toBeLessThanOrEqual(1);
});
