import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { Random } from "../../src/compute/random.ts";
import { computeCoveredSeconds, computeSharedSeconds } from "../../src/result/ranges.ts";
import { createWhiteNoise } from "../support/signals.ts";
import {
  analyze,
  applyTelephoneBand,
  createSilence,
  getLabels,
  learnSource,
  library,
  mixAtSnr,
  noises,
  RATE_HZ,
  scaleSamples,
  scene,
  sliceSeconds,
  speakers,
  truth,
} from "./support.ts";

const getNames = (spans) => spans.map(({ name }) => name);
const getTurnSamples = (index) =>
  sliceSeconds(scene, truth.turns[index].startSeconds + 0.1, truth.turns[index].endSeconds - 0.1);

/** `filter` is an ffmpeg filter graph. */
function applyFilter(samples, filter) {
  const format = ["-f", "f32le", "-ar", `${RATE_HZ}`, "-ac", "1"];
  const bytes = execFileSync("ffmpeg", ["-v", "error", ...format, "-i", "-", "-af", filter, ...format, "-"], {
    input: samples,
  });
  return new Float32Array(new Uint8Array(bytes).buffer);
}

describe("identification", () => {
  test("enrolled speakers are identified and the unknown one is not, with correct times and SNR", async () => {
    const { turns } = await analyze(scene);
    expect(getLabels(turns)).toEqual(["ada", "ben", "callum", "voice-1", "ada", "ben"]);
    turns.forEach((turn, index) => {
      expect(Math.abs(turn.startSeconds - truth.turns[index].startSeconds)).toBeLessThan(0.25);
      expect(Math.abs(turn.endSeconds - truth.turns[index].endSeconds)).toBeLessThan(0.25);
      expect(Math.abs(turn.snrDb - truth.turns[index].snrDb)).toBeLessThan(1.5);
      const scores = turn.candidates.map(({ score }) => score);
      expect(scores).toHaveLength(3);
      expect(scores).toEqual(scores.toSorted((first, second) => second - first));
      expect(scores.reduce((sum, score) => sum + score)).toBeLessThanOrEqual(1);
    });
  });

  test.each(["ada", "ben", "callum"])("a library with only %s identifies no other speaker", async (only) => {
    const { turns } = await analyze(scene, { sources: library.filter(({ name }) => name === only) });
    expect(getNames(turns)).toEqual(truth.turns.map(({ name }) => (name === only ? only : null)));
  });

  test("a confidence of 1 identifies no speaker, and keeps the candidates", async () => {
    const { turns } = await analyze(scene, { confidence: 1 });
    expect(new Set(getNames(turns))).toEqual(new Set([null]));
    expect(turns[0].candidates[0].name).toBe("ada");
  });

  test("a speaker enrolled twice splits the probability", async () => {
    const { turns } = await analyze(scene, { sources: [...library, { ...library[0], name: "twin" }] });
    expect(turns[0].name).toBeNull();
    expect(turns[0].candidates[0].score).toBeLessThanOrEqual(0.5);
  });

  test("the score decreases where two speakers overlap", async () => {
    const [alone, both] = [
      await analyze(getTurnSamples(0)),
      await analyze(mixAtSnr(getTurnSamples(0), getTurnSamples(1), 0)),
    ];
    expect(both.turns).not.toEqual([]);
    expect(Math.max(...both.turns.map(({ candidates }) => candidates[0].score))).toBeLessThan(
      alone.turns[0].candidates[0].score - 0.05,
    );
  });

  test.each([0.84, 1.19])("a speaker at %d times the pitch is still the first candidate", async (ratio) => {
    for (const index of [0, 1, 2]) {
      const samples = applyFilter(getTurnSamples(index), `rubberband=pitch=${ratio}:formant=preserved`);
      expect((await analyze(samples)).turns[0].candidates[0].name).toBe(truth.turns[index].name);
    }
  });

  test("telephone audio that was upsampled without a filter keeps its score", async () => {
    const filtered = applyTelephoneBand(sliceSeconds(speakers.ben, 0, 10));
    const repeated = filtered.map((_, index) => filtered[index & ~1]);
    const [expected, actual] = await Array.fromAsync(
      [filtered, repeated],
      async (samples) => (await analyze(samples)).turns[0].candidates[0],
    );
    expect(actual.name).toBe("ben");
    expect(actual.score).toBeGreaterThan(expected.score - 0.1);
  });

  test("telephone audio matches a wide-band library, and the reverse", async () => {
    const getTopCandidates = (spans) =>
      spans.filter((_, index) => truth.turns[index].name).map(({ candidates }) => candidates[0].name);
    const expected = getNames(truth.turns).filter(Boolean);
    expect(getTopCandidates((await analyze(applyTelephoneBand(scene))).turns)).toEqual(expected);
    const sources = await Array.fromAsync(Object.entries(speakers), ([name, samples]) =>
      learnSource("speaker", name, applyTelephoneBand(samples), 4000),
    );
    expect(getTopCandidates((await analyze(scene, { sources })).turns)).toEqual(expected);
  });
});

describe("diarization", () => {
  test("a speaker who moves away keeps one label", async () => {
    const far = applyFilter(
      sliceSeconds(speakers.ben, 10, 20),
      "aecho=1:1:11|23|37|53|79|113:0.6|0.5|0.4|0.3|0.2|0.1,volume=0.1",
    );
    const { turns } = await analyze(concatenate([sliceSeconds(speakers.ben, 0, 10), far]), { sources: [] });
    expect(new Set(getLabels(turns))).toEqual(new Set(["voice-1"]));
  });

  test("a shift of 10 ms keeps the labels, and changes under 5 % of the time", async () => {
    const [plain, shifted] = await Array.fromAsync(
      [scene, concatenate([createSilence(0.01), scene])],
      async (samples) => (await analyze(samples, { sources: [] })).turns,
    );
    expect(getLabels(shifted)).toEqual(getLabels(plain));
    expect(computeSharedSeconds(plain, shifted) / computeCoveredSeconds([...plain, ...shifted])).toBeGreaterThan(0.95);
  });

  test("without a library, one speaker's turns have the same label", async () => {
    const turnLabels = getLabels((await analyze(scene, { sources: [] })).turns);
    expect(turnLabels).toHaveLength(6);
    expect([turnLabels[4], turnLabels[5]]).toEqual([turnLabels[0], turnLabels[1]]);
    expect(turnLabels[0]).not.toBe(turnLabels[1]);
  });

  test("a speaker change without a pause splits the turn", async () => {
    const { turns } = await analyze(concatenate([getTurnSamples(0), getTurnSamples(1)]));
    expect(getNames(turns)).toEqual(["ada", "ben"]);
    expect(Math.abs(turns[1].startSeconds - getTurnSamples(0).length / RATE_HZ)).toBeLessThan(0.3);
  });

  test("two speakers' turns around a short pause do not overlap", async () => {
    const [first, second] = (await analyze(concatenate([getTurnSamples(0), createSilence(0.4), getTurnSamples(1)])))
      .turns;
    expect(second.startSeconds).toBeGreaterThanOrEqual(first.endSeconds);
  });

  test("a low-level speaker next to a high-level one is detected", async () => {
    const speech = concatenate([
      sliceSeconds(speakers.ada, 0, 3),
      createSilence(0.6),
      scaleSamples(sliceSeconds(speakers.ben, 0, 3), 0.04),
      createSilence(0.6),
    ]);
    expect(getNames((await analyze(mixAtSnr(speech, noises.rain, 45))).turns)).toEqual(["ada", "ben"]);
  });

  test("two speakers that alternate for ten minutes get two labels", async () => {
    const random = new Random(1);
    const parts = Array.from({ length: 170 }, (_, index) => {
      const start = random.uniform(0, 15);
      return [sliceSeconds(index % 2 ? speakers.ben : speakers.ada, start, start + 3), createSilence(0.55)];
    });
    const { turns } = await analyze(mixAtSnr(concatenate(parts.flat()), noises.street, 15), { sources: [] });
    expect(new Set(getLabels(turns))).toEqual(new Set(["voice-1", "voice-2"]));
    expect(Math.abs(turns.length - 170)).toBeLessThan(10);
  });

  const createTone = (getFrequencyHz) => {
    let phase = 0;
    return Float32Array.from({ length: 8 * RATE_HZ }, (_, index) => {
      phase += (2 * Math.PI * getFrequencyHz(index / RATE_HZ)) / RATE_HZ;
      return (
        getFrequencyHz(index / RATE_HZ) &&
        0.2 * (Math.sin(phase) + 0.5 * Math.sin(2 * phase) + 0.3 * Math.sin(3 * phase))
      );
    });
  };
  const gusts = createWhiteNoise(8 * RATE_HZ, 2, 0.02).map((value, index) => value * (1.1 + Math.sin(index / 5000)));
  for (let index = 1; index < gusts.length; index++) gusts[index] += 0.97 * gusts[index - 1];

  test.each([
    ["silence", createSilence(5)],
    ["a steady tone", createTone(() => 220)],
    ["beeps", createTone((seconds) => (seconds % 1 < 0.4 ? 1000 : 0))],
    ["a tune", createTone((seconds) => 196 * 2 ** ([0, 4, 7, 12, 9, 5, 2, 7][Math.floor(seconds * 3) % 8] / 12))],
    ["wind", gusts],
    ...Object.entries(noises),
  ])("%s is not speech", async (_, samples) => {
    expect((await analyze(samples)).turns).toEqual([]);
  });
});
