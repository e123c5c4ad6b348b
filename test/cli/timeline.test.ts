import { expect, test } from "vitest";
import { formatTimeline } from "../../src/cli/timeline.ts";
import { CONVERSATION, RESULT } from "../report/results.ts";

test("the timeline shows overlap, music and each speaker's totals", () => {
  expect(formatTimeline("a.wav", CONVERSATION).join("\n")).toMatchInlineSnapshot(`
    "a.wav  0:20.0 · 3 voices · 4 turns · 2 places

      ada      ··██████████████████·············███████····  0:11.0  79%  2 turns
      voice-1  ·······██···································  0:01.0   7%  1 turn
      bo       ···············███████████··················  0:05.0  36%  1 turn
      cafe     ▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒······················  0:10.0
      music    ······················▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒  0:10.0
      (music)  ░░░░·······························░░░░░░░░░  0:06.0

      Speech 0:14.0 · overlapped 0:03.0 · music 0:06.0

      0:00.0 – 0:10.0  place  cafe     unknown (=Zoë "<b>"? 91%)
      0:00.0 – 0:02.0  music
      0:01.0 – 0:09.0  voice  ada      unknown (=Zoë "<b>"? 91%)  SNR −3 dB  overlapped 0:03.0
      0:03.0 – 0:04.0  voice  voice-1  unknown (=Zoë "<b>"? 91%)  SNR −3 dB  overlapped 0:01.0
      0:07.0 – 0:12.0  voice  bo       5%                         SNR −3 dB  overlapped 0:02.0
      0:10.0 – 0:20.0  place  music    unknown (=Zoë "<b>"? 91%)
      0:15.0 – 0:18.0  voice  ada      unknown (=Zoë "<b>"? 91%)  SNR −3 dB
      0:16.0 – 0:20.0  music
    "
  `);
});

test("the timeline omits overlap and music where there is none", () => {
  expect(formatTimeline("a.wav", RESULT).join("\n")).not.toMatch(/music|overlap/);
});

test("the timeline shows damage and the track", () => {
  const input = { ...RESULT.input, damaged: [{ startSeconds: 5, endSeconds: 10 }], track: 2, trackCount: 3 };
  const text = formatTimeline("a.mkv", { ...RESULT, input }).join("\n");
  expect(text).toContain("track 2 of 3");
  expect(text).toMatch(/damage +·{11}×{11}·{22} +0:05.0/);
  expect(text).toMatch(/0:05.0 – 0:10.0 +damage/);
});
