import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findMusicSpans } from "../../src/engines/default/activity/music.ts";
import { PosteriorTrack } from "../../src/engines/default/activity/posterior-track.ts";
import { createPretrainedSegmenter } from "../../src/engines/default/segmentation/pretrained.ts";
import { RunTracker } from "../../src/engines/default/segmentation/runs.ts";
import { COLUMN_COUNT, decodePowerset, POWERSET } from "../../src/engines/default/segmentation/segmenter.ts";
import { WindowStitcher } from "../../src/engines/default/segmentation/stitcher.ts";

/** Certain posteriors for frames `start` up to `end`, from each speaker's ranges. */
function createPosteriors(rangesBySpeaker, start, end) {
  return decodePowerset(end - start, (index) => {
    const frame = start + index;
    const active = [0, 1, 2].filter((speaker) =>
      rangesBySpeaker[speaker].some(([from, to]) => frame >= from && frame < to),
    );
    return Float32Array.from(POWERSET, (speakers) => (speakers.join() === active.join() ? 0 : -30));
  });
}

function trackRuns(posteriors) {
  const tracker = new RunTracker();
  const runs = [];
  for (let offset = 0; offset < posteriors.length; offset += COLUMN_COUNT)
    runs.push(...tracker.pushFrame(posteriors.subarray(offset), posteriors[offset + 3], 0));
  return [...runs, ...tracker.end()].sort((first, second) => first.start - second.start);
}

test("stitching restores the speakers, however each window numbers them", async () => {
  const ranges = [
    [
      [0, 200],
      [400, 600],
    ],
    [[180, 420]],
    [[610, 672]],
  ];
  const expected = createPosteriors(ranges, 0, 672);
  await fc.assert(
    fc.property(
      fc.array(fc.shuffledSubarray([0, 1, 2], { minLength: 3 }), { minLength: 2, maxLength: 2 }),
      (orders) => {
        const stitcher = new WindowStitcher();
        for (const [index, order] of [[0, 1, 2], ...orders].entries()) {
          const [start, end] = [168 * index, 168 * index + 336];
          stitcher.addWindow({
            start,
            end,
            posteriors: createPosteriors(
              order.map((speaker) => ranges[speaker]),
              start,
              end,
            ),
          });
        }
        expect(stitcher.takePosteriors(672).posteriors.map(Math.round)).toEqual(expected.map(Math.round));
      },
    ),
  );
});

test("two speakers at once give overlapping runs, each with its shared frames marked", () => {
  const runs = trackRuns(createPosteriors([[[10, 70]], [[50, 100]], []], 0, 120));
  expect(runs.map(({ start, end }) => [start, end])).toEqual([
    [10, 70],
    [50, 100],
  ]);
  expect(runs.map(({ overlapPosteriors }) => overlapPosteriors.filter((it) => it > 0.99).length)).toEqual([20, 20]);
});

test("a long run is split where the speaker's posterior dips", () => {
  const runs = trackRuns(
    createPosteriors(
      [
        [
          [0, 60],
          [64, 120],
        ],
        [],
        [],
      ],
      0,
      140,
    ),
  );
  expect(runs.map(({ start, end }) => [start, end])).toEqual([
    [0, 60],
    [60, 120],
  ]);
});

test("a run of any length is split into adjacent runs of bounded length", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 20, max: 3000 }), (frameCount) => {
      const runs = trackRuns(createPosteriors([[[0, frameCount]], [], []], 0, frameCount));
      expect([...runs.map(({ start }) => start), frameCount]).toEqual([0, ...runs.map(({ end }) => end)]);
      for (const { start, end, overlapPosteriors } of runs) {
        expect(overlapPosteriors).toHaveLength(end - start);
        expect(end - start).toBeLessThanOrEqual(200);
      }
    }),
  );
});

test("music spans bridge short gaps, and omit short bursts", () => {
  const track = new PosteriorTrack();
  const isMusic = (frame) =>
    frame < 300 || (frame >= 320 && frame < 500) || (frame >= 800 && frame < 820) || frame >= 1100;
  track.append(Float32Array.from({ length: 1300 }, (_, frame) => Number(isMusic(frame))));
  const spans = findMusicSpans(track).map(({ startSeconds, endSeconds }) => [startSeconds, endSeconds].map(Math.round));
  expect(spans).toEqual([
    [0, 15],
    [33, 39],
  ]);
});

test.each([
  ["raises quiet speech", 1, [3, 10]],
  ["leaves quiet noise as it is", 0, [0.99, 1.01]],
])("the pretrained model's gain control %s", async (_, maskValue, [minGain, maxGain]) => {
  const [frameCount, bandCount, hopSamples] = [200, 80, 480];
  const fillHalves = (size, first, second) => new Float32Array(frameCount * size).fill(first).fill(second, 100 * size);
  const window = {
    samples: fillHalves(hopSamples, 1, 0.01),
    powers: fillHalves(bandCount, 1, 1e-4),
    mask: fillHalves(bandCount, 1, maskValue),
  };
  let input = new Float32Array(0);
  async function run(values) {
    input = values;
    return { values: new Float32Array(POWERSET.length), shape: [1, 1, POWERSET.length] };
  }
  await createPretrainedSegmenter({ run }).segmentWindow(window);
  expect(input.at(-1) / 0.01).toBeGreaterThan(minGain);
  expect(input.at(-1) / 0.01).toBeLessThan(maxGain);
});
