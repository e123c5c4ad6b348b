import * as fc from "fast-check";
import { completeResult } from "../../src/result/result.ts";

export const SPECIAL_CHARACTER_NAME = '=Zoë "<b>"';

export function createResult(turns, backgrounds, durationSeconds = 20, music = []) {
  const createSpan = ([startSeconds, endSeconds, label, overrides]) => ({
    startSeconds,
    endSeconds,
    label,
    name: /^(voice|place)-/.test(label) ? null : label,
    candidates: [
      { name: SPECIAL_CHARACTER_NAME, score: 0.91 },
      { name: "bo", score: 0.05 },
    ],
    ...overrides,
  });
  return completeResult({
    formatVersion: 1,
    voxsceneVersion: "1.2.3",
    engine: "default",
    options: { confidence: 0.7, strength: 1 },
    input: {
      name: "my <i>talk.wav",
      sha256: "ab".repeat(32),
      durationSeconds,
      sampleRateHz: 16_000,
      channelCount: 1,
      channel: null,
      truncated: false,
      damaged: [],
    },
    library: { sha256: "cd".repeat(32), speakerCount: 2, noiseCount: 1 },
    turns: turns.map((turn) => ({ snrDb: -3.5, ...createSpan(turn) })),
    backgrounds: backgrounds.map(createSpan),
    music: music.map(([startSeconds, endSeconds]) => ({ startSeconds, endSeconds })),
  });
}

export const RESULT = createResult(
  [
    [0, 2.5, SPECIAL_CHARACTER_NAME],
    [2.5, 6.0004, "voice-1"],
    [8, 11, "bo", { corrected: ["name", "end"] }],
    [15.25, 20, SPECIAL_CHARACTER_NAME],
  ],
  [
    [0, 9.6, "R&D --> lab"],
    [9.6, 20, "place-1", { corrected: ["start"] }],
  ],
);

/** 14 s of speech, of which 3 s are overlapped, and 6 s of music. One noise class is named "music". */
export const CONVERSATION = createResult(
  [
    [1, 9, "ada"],
    [3, 4, "voice-1"],
    [7, 12, "bo"],
    [15, 18, "ada"],
  ],
  [
    [0, 10, "cafe"],
    [10, 20, "music"],
  ],
  20,
  [
    [0, 2],
    [16, 20],
  ],
);

/** Results of 40 s with music, and turns at integer seconds that overlap only those of other labels. */
export const anyConversation = fc
  .array(fc.array(fc.tuple(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 6 })), { maxLength: 4 }), {
    minLength: 2,
    maxLength: 5,
  })
  .map((lanes) => {
    const [music, ...speakers] = lanes.map((steps, laneIndex) => {
      let position = 0;
      return steps.map(([pause, length]) => {
        position += pause + length;
        return [position - length, position, `voice-${laneIndex}`];
      });
    });
    const turns = speakers.flat().sort(([first], [second]) => first - second);
    return createResult(turns, [[0, 40, "cafe"]], 40, music);
  })
  .filter(({ turns }) => turns.length > 0);

/** Results of up to 11 hours with disjoint turns at integer milliseconds. */
export const anyResult = fc
  .array(
    fc.tuple(
      fc.integer({ min: 1, max: 4_000_000 }),
      fc.integer({ min: 1, max: 9000 }),
      fc.constantFrom(SPECIAL_CHARACTER_NAME, "voice-1", "Ada L", "a&amp;b", "李 🎙", "12", "x;;y", "!"),
      fc.boolean(),
    ),
    { minLength: 1, maxLength: 10 },
  )
  .map((rows) => {
    let position = 0;
    const turns = rows.map(([pause, length, label, isCorrected]) => {
      position += pause + length;
      return [(position - length) / 1000, position / 1000, label, isCorrected && { corrected: ["end"] }];
    });
    return createResult(turns, [[0, position / 1000, "cafe"]], position / 1000);
  });

/** `rows` are `[startSeconds, endSeconds, text]`. */
export function createTranscript(rows) {
  return {
    name: "talk.srt",
    words: rows.map(([startSeconds, endSeconds, text]) => ({ startSeconds, endSeconds, text })),
  };
}

/** Transcripts of up to 40 s whose words are distinct, in any time order, and may have no duration. */
export const anyTranscript = fc
  .array(fc.tuple(fc.integer({ min: 0, max: 160 }), fc.integer({ min: 0, max: 12 })), { maxLength: 40 })
  .map((rows) =>
    createTranscript(rows.map(([start, length], index) => [start / 4, (start + length) / 4, `w${index}`])),
  );
