import { expect, test } from "vitest";
import { excludeOwnSpeech, labelByChannel, subtractBleed } from "../../src/jobs/channel-results.ts";

const toRanges = (...pairs) => pairs.map(([startSeconds, endSeconds]) => ({ startSeconds, endSeconds }));

test("bleed removes a short turn and a long part of a turn, but no brief part of a channel's own turn", () => {
  const turns = toRanges([1, 1.5], [3, 9], [11, 16]);
  const bleed = excludeOwnSpeech(toRanges([0.75, 1.75], [5, 5.5], [14, 17]), turns);
  expect(subtractBleed(turns, bleed)).toEqual(toRanges([3, 9], [11, 14]));
});

test("a channel's turns keep a name only if they all have it", () => {
  const getNames = (...names) =>
    labelByChannel(
      names.map((name) => ({ name })),
      "agent",
    ).map(({ name }) => name);
  expect(getNames("Ada", "Ada")).toEqual(["Ada", "Ada"]);
  expect(getNames("Ada", null)).toEqual([null, null]);
});
