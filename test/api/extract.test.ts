import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { encodeAudio } from "../../src/audio/encode.ts";
import { openAudio } from "../../src/audio/open.ts";
import { exportClips, extractClips } from "../../src/node/index.ts";
import { parseCsv } from "../../src/report/csv.ts";
import { createResult } from "../report/results.ts";
import { computeMaxDifference, createWhiteNoise } from "../support/signals.ts";

const TURNS = [
  [0.5, 4.25, "Ada L"],
  [4, 5, "voice-1"],
  [4.5, 10, "Ada L"],
];

function createSource(channels, sampleRateHz, input = {}) {
  const audio = encodeAudio("wav", channels, sampleRateHz);
  const result = createResult(TURNS, [], 10);
  Object.assign(result.input, { sha256: hash("sha256", audio), sampleRateHz, channelCount: channels.length }, input);
  return { audio, result };
}

async function decodeAudio(chunks) {
  await using source = await openAudio(new Blob(chunks), "clip");
  const blocks = await Array.fromAsync(source.readBlocks());
  const channels = blocks[0].map((_, channel) => Float32Array.from(blocks.flatMap((block) => [...block[channel]])));
  return { channels, sampleRateHz: source.format.sampleRateHz, isTruncated: source.isTruncated };
}

async function extractToMemory(sources, options) {
  const outputs = [];
  const createOutput = () => {
    const chunks = [];
    return new WritableStream({ write: (chunk) => void chunks.push(chunk), close: () => void outputs.push(chunks) });
  };
  const clips = await extractClips(sources, { label: "ada l", ...options, createOutput });
  return { clips, files: await Promise.all(outputs.map(decodeAudio)) };
}

const STEREO = createSource(
  [1, 2].map((seed) => createWhiteNoise(80_000, seed, 0.1)),
  8000,
);

test.each(["wav", "flac"])("each %s clip has exactly the recording's samples", async (format) => {
  const { channels } = await decodeAudio([STEREO.audio]);
  const { clips, files } = await extractToMemory([STEREO], { format });
  expect(clips).toMatchObject([
    { fileName: `ada_l.001.my_i_talk.${format}`, startSeconds: 0.5, endSeconds: 4.25, overlapSeconds: 0.25 },
    { fileName: `ada_l.002.my_i_talk.${format}`, startSeconds: 4.5, endSeconds: 10, overlapSeconds: 0.5 },
  ]);
  for (const [index, { startSeconds, endSeconds }] of clips.entries()) {
    expect(files[index]).toMatchObject({ sampleRateHz: 8000, isTruncated: false });
    for (const [channel, samples] of channels.entries()) {
      const expected = samples.subarray(startSeconds * 8000, endSeconds * 8000);
      expect(files[index].channels[channel]).toHaveLength(expected.length);
      expect(computeMaxDifference(files[index].channels[channel], expected)).toBe(0);
    }
  }
});

test("one channel's result gives that channel, and padding repeats no audio", async () => {
  const result = { ...STEREO.result, input: { ...STEREO.result.input, channel: 2 } };
  const { clips, files } = await extractToMemory([{ ...STEREO, result }], { padding: 1 });
  expect(clips).toMatchObject([
    { startSeconds: 0, endSeconds: 4.375 },
    { startSeconds: 4.375, endSeconds: 10 },
  ]);
  expect(files[0].channels).toHaveLength(1);
  expect(
    computeMaxDifference(files[0].channels[0], (await decodeAudio([STEREO.audio])).channels[1].slice(0, 35_000)),
  ).toBe(0);
});

test("a named channel's clips have that channel, and separated speech starts with the analysed range", async () => {
  const input = {
    ...STEREO.result.input,
    channelNames: ["agent", "caller"],
    range: { startSeconds: 20, endSeconds: 30 },
  };
  const result = { ...createResult([[21, 22, "caller", { name: "Ada L" }]], [], 30), input };
  const { files } = await extractToMemory([{ audio: STEREO.audio, result, isSeparated: true }]);
  const { channels } = await decodeAudio([STEREO.audio]);
  expect(files[0].channels).toEqual([channels[1].slice(8000, 16_000)]);
});

test("a joined file has the highest rate and channel count, with each clip at its offset in the table", async () => {
  const createTone = (rateHz, seconds, startSeconds = 0) =>
    Float32Array.from({ length: seconds * rateHz }, (_, index) => Math.sin(700 * (startSeconds + index / rateHz)) / 2);
  const sources = [
    createSource([createTone(12_000, 10)], 12_000),
    createSource(
      [0, 1].map(() => createTone(8000, 10)),
      8000,
    ),
  ];
  const { clips, files } = await extractToMemory(sources, { join: true });
  const [header, ...rows] = parseCsv(exportClips(clips));
  expect(rows.map((row) => row[header.indexOf("clip_start_seconds")])).toEqual([0, 4.25, 10.25, 14.5]);
  expect(files).toMatchObject([{ sampleRateHz: 12_000, isTruncated: false }]);
  expect(files[0].channels.map(({ length }) => length)).toEqual([240_000, 240_000]);
  for (const { offsetSeconds, startSeconds } of clips) {
    const samples = files[0].channels[1].subarray(offsetSeconds * 12_000, (offsetSeconds + 3) * 12_000);
    expect(computeMaxDifference(samples, createTone(12_000, 3, startSeconds))).toBeLessThan(1e-3);
  }
});

const SHORT_AUDIO = encodeAudio("wav", [new Float32Array(40_000)], 8000);

test.each([
  [[STEREO], { label: "bo" }, 'label is "bo"; no turn has it. Choose one of "Ada L", "voice-1".'],
  [[STEREO, STEREO], { label: "voice-1" }, "denotes an unrelated voice in each of 2 results"],
  [[{ ...STEREO, audio: SHORT_AUDIO }], {}, "is not the recording that was analysed"],
  [[{ ...STEREO, audio: SHORT_AUDIO, isSeparated: true }], {}, "ends at 5.000 s, before a turn's end at 10.000 s"],
])("invalid request %# is rejected", async (sources, options, message) => {
  await expect(extractToMemory(sources, options)).rejects.toThrow(message);
});
