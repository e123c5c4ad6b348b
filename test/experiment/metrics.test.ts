import { expect, test } from "vitest";
import { getPublishedValue } from "../../src/experiment/published.ts";
import { summarizeSamples } from "../../src/experiment/statistics.ts";
import { changeErrorSeconds, falseAlarmRate, missRate, sdrDb, snrErrorDb } from "../../src/index.ts";

test("SDR is not scale-invariant", () => {
  expect(sdrDb([1, -2], [0.9, -1.8])).toBeCloseTo(20, 9);
  expect(sdrDb([1, -2], [0, 0])).toBe(0);
  expect(() => sdrDb([1, 2], [1])).toThrow(/2 samples and estimate has 1/);
});

test("the SNR error is the true SNR minus the estimate", () => {
  expect(snrErrorDb({ speech: [10], noise: [1] }, { speech: [3, 4], noise: [5, 0] })).toBeCloseTo(20, 9);
});

test("misses count utterances, and false alarms count detections", () => {
  const utterances = [
    { startSeconds: 1, endSeconds: 2 },
    { startSeconds: 5, endSeconds: 6 },
  ];
  expect(missRate(utterances, [1.2, 1.4, 1.6, 3])).toBe(0.5);
  expect(falseAlarmRate(utterances, [1.2, 1.4, 1.6, 3])).toBe(0.25);
  expect(falseAlarmRate(utterances, [])).toBeNaN();
});

test("the change error is the signed distance to the nearest change", () => {
  expect(changeErrorSeconds(10, [3, 9.5, 12])).toBe(-0.5);
  expect(changeErrorSeconds(10, [])).toBeNaN();
});

test("with one value per cluster, the interval is Student's t interval", () => {
  const { value, low, high } = summarizeSamples(
    [1, 2, 3, 4, 5].map((value) => ({ value, cluster: value })),
    "mean",
  );
  expect([value, low, high].map((number) => number.toFixed(2))).toEqual(["3.00", "1.03", "4.97"]);
});

test("repeating the values of each cluster does not narrow the interval", () => {
  const samples = [1, 2, 4, 8].map((value) => ({ value, cluster: value }));
  expect(summarizeSamples([...samples, ...samples, ...samples], "mean").low).toBeCloseTo(
    summarizeSamples(samples, "mean").low,
    9,
  );
});

test("ten correct out of ten gives the Wilson interval", () => {
  const figure = summarizeSamples(
    Array.from({ length: 10 }, (_, cluster) => ({ value: 100, cluster })),
    "percentage",
  );
  expect([figure.value, Math.round(figure.low), Math.round(figure.high)]).toEqual([100, 72, 100]);
});

test("a published value is found by learner, case, SNR and sex", () => {
  const query = { measure: "speaker-accuracy", learner: "tdcs-0.8", case: "complete", snrDb: 20 };
  expect(["male", "female", undefined].map((sex) => getPublishedValue({ ...query, sex }))).toEqual([100, 88, 94]);
  expect(getPublishedValue({ ...query, measure: "change-error-mean-absolute", learner: "tdcs-0.9", snrDb: -10 })).toBe(
    0.16,
  );
  expect(getPublishedValue({ ...query, learner: "default" })).toBeUndefined();
});
