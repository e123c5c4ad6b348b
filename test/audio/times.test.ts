/** Decoded times are those that a media player shows. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { encodeAudio } from "../../src/audio/encode.ts";
import { createWhiteNoise } from "../support/signals.ts";
import {
  createGapFlags,
  directory,
  encodeMedia,
  expectTimes,
  findOnsets,
  getDamageTimes,
  MARKED,
  ONSET_SECONDS,
  overwriteRange,
  SECONDS,
  TWO_TRACKS,
  VIDEO,
  writeFixture,
} from "./media.ts";
import { readAll } from "./support.ts";

const readParts = (...parts) => readAll(writeFixture("input", ...parts));
const encodeAmr = (...effects) =>
  execFileSync("sox", [MARKED, "-r", "8000", "-C", "7", "-t", "amr-nb", "-", ...effects]);

/** SoX's encoder would replace the steady noise by silence frames. These are all of one size. */
function createConstantRateAmr() {
  const frames = encodeAmr();
  const FRAME_BYTES = 32;
  const [quiet, loud] = [frames.subarray(6, 6 + FRAME_BYTES), frames.subarray(-50 * FRAME_BYTES)];
  return Buffer.concat([frames.subarray(0, 6), ...Array(50 * ONSET_SECONDS).fill(quiet), loud]);
}

describe("timestamps", () => {
  test.each(["mp4", "mkv", "mov", "ts"])(
    "audio that starts 3 s into a video in %s is 3 s late, and not damaged",
    async (format) => {
      const audio = await readParts(encodeMedia(`late.${format}`, `${VIDEO} -itsoffset 3 -i IN -ar 48000`));
      expectTimes(findOnsets(audio), [3 + ONSET_SECONDS], 0.03);
      expect([audio.damaged, audio.isTruncated]).toEqual([[], false]);
    },
  );

  test.each([
    ["mkv", 0.05, "-c:a flac"],
    ["m4a", 0.08, ""],
    ["ts", 12, "-pes_payload_size 0"],
  ])("in %s, a gap of %f s is silence, and is listed as damage", async (format, seconds, flags) => {
    const audio = await readParts(encodeMedia(`gap.${format}`, `${createGapFlags(seconds)} ${flags}`));
    expectTimes(findOnsets(audio), [ONSET_SECONDS + seconds], format === "ts" ? 0.05 : 0.01);
    const [start, end] = getDamageTimes(audio);
    expectTimes([start], [2], 0.2);
    expectTimes([end - start], [seconds], 0.005);
  });

  test("timestamp jitter changes no sample", async () => {
    const flags = "-af asetnsamples=1600,asetpts=PTS+0.03*sin(N)/TB -c:a pcm_s16le";
    const [audio, original] = [await readParts(encodeMedia("jitter.mkv", flags)), await readAll(MARKED)];
    expect(Buffer.from(audio.channels[0].buffer).equals(Buffer.from(original.channels[0].buffer))).toBe(true);
    expect(audio.damaged).toEqual([]);
  });

  test("AMR in 3GP keeps its silences, which are not damage", async () => {
    const amr = writeFixture("call.amr", encodeAmr("pad", "2", "2"));
    const bytes = encodeMedia("call.3gp", `-i ${amr} -c copy`);
    for (const audio of [await readParts(bytes), await readAll(bytes)]) {
      expectTimes([...findOnsets(audio), audio.expectedSeconds], [2 + ONSET_SECONDS, SECONDS + 4], 0.05);
      expect([audio.damaged, audio.isTruncated]).toEqual([[], false]);
    }
  });
});

describe("concatenated files", () => {
  test.each([
    ["a.ogg", "-q:a 1", "b.ogg", "-q:a 8"],
    ["a.ogg", "-q:a 1", "c.ogg", "-ar 44100 -ac 2"],
    ["a.opus", "", "a.ogg", "-q:a 1"],
    ["a.aac", "-ar 44100", "b.aac", "-ar 22050"],
    ["a.flac", "", "b.flac", "-ar 22050"],
    ["a.flac", "", "c.flac", "-sample_fmt s32"],
    ["d.flac", "-ac 2", "a.flac", ""],
    ["a.wav", "", "a.wav", ""],
    ["a.wav", "", "b.wav", "-ar 8000 -c:a pcm_s24le"],
    ["a.aiff", "", "a.aiff", ""],
    ["a.wav", "", "a.mp3", ""],
    ["a.mp3", "", "a.flac", ""],
    ["a.flac", "", "a.opus", ""],
    ["a.ts", "", "a.ts", ""],
  ])("%s (%s), then %s (%s), are decoded in sequence", async (firstName, firstFlags, secondName, secondFlags) => {
    const parts = [encodeMedia(firstName, firstFlags), encodeMedia(secondName, secondFlags)];
    const [first, second, joined] = [await readParts(parts[0]), await readParts(parts[1]), await readParts(...parts)];
    const expected = [...findOnsets(first), first.expectedSeconds + findOnsets(second)[0]];
    expectTimes(expected, [ONSET_SECONDS, SECONDS + ONSET_SECONDS], 0.1);
    expectTimes(findOnsets(joined), expected, 0.005);
    expectTimes([joined.expectedSeconds], [first.expectedSeconds + second.expectedSeconds], 0.005);
    expect([joined.damaged, joined.isTruncated]).toEqual([[], false]);
  });

  test("WAV files without a length are split at the second header", async () => {
    const parts = [encodeMedia("a.wav"), encodeMedia("b.wav", "-ar 8000 -c:a pcm_s24le")].map((bytes) => {
      const copy = Buffer.from(bytes);
      copy.writeUInt32LE(0xffff_ffff, copy.indexOf("data") + 4);
      return copy;
    });
    expect((await readParts(...parts)).expectedSeconds).toBe(2 * SECONDS);
  });

  test.each([
    ["a.m4a", ""],
    ["a.mka", ""],
    ["adpcm.wav", "-c:a adpcm_ima_wav"],
  ])("two of %s, of which ffmpeg would read one, are rejected", async (name, flags) => {
    const bytes = encodeMedia(name, flags);
    await expect(readParts(bytes, bytes)).rejects.toThrow(`continues with another file at byte ${bytes.length},`);
  });

  test("a change between two layouts of several channels is rejected", async () => {
    const joined = readParts(encodeMedia("d.flac", "-ac 2"), encodeMedia("e.flac", "-ac 6"));
    await expect(joined).rejects.toThrow(/changes from 2 to 6 channels near 6 s/);
  });

  test.each([
    ["b.flac", "-ar 22050", "1 × 16 bits at 22050 Hz"],
    ["c.flac", "-sample_fmt s32", "1 × 24 bits at 16000 Hz"],
    ["d.flac", "-ac 2", "2 × 16 bits at 16000 Hz"],
  ])("FLAC frames of %s (%s) under another header are rejected", async (name, flags, format) => {
    const bytes = encodeMedia(name, flags);
    const frames = bytes.subarray(bytes.indexOf(Buffer.of(0xff, 0xf8), 42));
    await expect(readParts(encodeMedia("a.flac"), frames)).rejects.toThrow(`to ${format} near 6 s`);
  });
});

describe("data after the declared samples of a WAV file", () => {
  const wav = readFileSync(MARKED);
  const createChunk = (tag, size) => [tag, Uint32Array.of(size).buffer, new Uint8Array(size + (size % 2)).fill(0x31)];

  test.each([32_000, 32_001, 2])("samples after a stale size of %i bytes are decoded", async (size) => {
    const stale = Buffer.from(wav).fill(0, 44 + 32_000, 44 + 64_000);
    const { channels } = await readParts(stale);
    stale.writeUInt32LE(size + 36, 4);
    stale.writeUInt32LE(size, 40);
    const audio = await readParts(stale);
    expect(Buffer.from(audio.channels[0].buffer).equals(Buffer.from(channels[0].buffer))).toBe(true);
  });

  test("compressed samples after a stale size are rejected, and trailing chunks are not", async () => {
    const bytes = Buffer.from(encodeMedia("adpcm.wav", "-c:a adpcm_ima_wav"));
    expect((await readParts(bytes, ...createChunk("LIST", 4001))).expectedSeconds).toBeCloseTo(SECONDS, 0);
    bytes.writeUInt32LE(8192, bytes.indexOf("data") + 4);
    await expect(readParts(bytes)).rejects.toThrow(/compressed audio after the length .* -ignore_length 1/);
  });

  test.each([
    ["chunks", [...createChunk("LIST", 4001), ...createChunk("abcd", 50_000)]],
    ["an unpadded chunk", ["cue ", Uint32Array.of(3).buffer, "xyz", ...createChunk("smpl", 9000)]],
    ["a truncated chunk", ["LIST", Uint32Array.of(9000).buffer, new Uint8Array(4000).fill(9)]],
    ["zero padding", [new Uint8Array(40_000)]],
    ["ID3 tags", [Buffer.from("ID3\x03\0\0\0\0\x20\0", "latin1"), new Uint8Array(4096).fill(9), "TAG".padEnd(128)]],
  ])("no samples are decoded from %s", async (_, parts) => {
    expect(await readParts(wav, ...parts)).toMatchObject({ expectedSeconds: SECONDS, isTruncated: false });
  });
});

describe("damage", () => {
  test.each([
    ["vorbis.ogg", "-page_duration 200000", 0.002],
    ["note.opus", "-page_duration 200000 -vbr off", 0.002],
    ["a.flac", "", 0.002],
    ["constant.mp3", "-b:a 64k", 0.002],
    ["variable.mp3", "-q:a 2", 0.002],
    ["a.aac", "-ar 44100", 0.1],
    ["a.m4a", "", 0.002],
    ["a.webm", "-vbr off -cluster_time_limit 200", 0.01],
  ])("in %s, it is listed, and later times are unchanged", async (name, flags, toleranceSeconds) => {
    const bytes = encodeMedia(name, flags);
    const [intact, audio] = [await readParts(bytes), await readParts(overwriteRange(bytes, 0.4, 0.6, 0))];
    expectTimes(findOnsets(audio), findOnsets(intact), toleranceSeconds);
    expectTimes(getDamageTimes(audio), [0.4 * SECONDS, 0.6 * SECONDS], 0.9);
    expect([intact.damaged, audio.isTruncated]).toEqual([[], false]);
  });

  test("in the first audio page of Ogg, it does not shift time 0", async () => {
    const audio = await readParts(overwriteRange(encodeMedia("a.opus"), 0.05, 0.06, 0));
    expectTimes([...findOnsets(audio), ...getDamageTimes(audio)], [ONSET_SECONDS, 0, 1], 0.01);
  });

  test.each([0, 0xff, undefined])(
    "in AMR overwritten with %s, it is listed, and later times are unchanged",
    async (value) => {
      const audio = await readParts(overwriteRange(createConstantRateAmr(), 0.2, 0.6, value));
      expectTimes([audio.expectedSeconds, ...getDamageTimes(audio)], [SECONDS, 0.2 * SECONDS, 0.6 * SECONDS], 0.07);
    },
  );

  test("in AMR with silence frames, its length is unknown, so the file is rejected", async () => {
    const damaged = overwriteRange(encodeAmr("pad", "4", "4"), 0.3, 0.6, 0);
    await expect(readParts(damaged)).rejects.toThrow(
      /corrupt bytes from about .* s, a variable bit rate .* times are unknown/,
    );
  });

  test("non-finite samples are listed", async () => {
    const samples = createWhiteNoise(32_000).fill(Number.NaN, 8000, 12_000);
    expect(getDamageTimes(await readAll(encodeAudio("wav", [samples], 16_000, 32)))).toEqual([0.5, 0.75]);
  });

  test("MP3 whose end is zero fill is truncated", async () => {
    const bytes = encodeMedia("plain.mp3", "-b:a 64k -write_xing 0");
    expect((await readParts(overwriteRange(bytes, 0.5, 1, 0))).isTruncated).toBe(true);
  });
});

describe("tracks", () => {
  test.each([
    ["two.mkv", "-disposition:0 0 -disposition:1 default", 2],
    ["two.mp4", "-disposition:0 0 -disposition:1 default", 2],
    ["two.ogg", "", 1],
    ["two.opus", "", 1],
  ])("of %s, the default is read unless another is requested", async (name, flags, defaultTrack) => {
    encodeMedia(name, `${TWO_TRACKS} ${flags}`);
    for (const requested of [undefined, 3 - defaultTrack]) {
      const audio = await readAll(join(directory, name), requested);
      const track = requested ?? defaultTrack;
      expectTimes(findOnsets(audio), [ONSET_SECONDS + 1 - track], 0.03);
      expect(audio).toMatchObject({ tracks: { track, defaultTrack, trackCount: 2 }, damaged: [], isTruncated: false });
    }
    await expect(readAll(join(directory, name), 3)).rejects.toThrow(/track is 3; .* has audio tracks 1 to 2/);
  });

  test("a file with one track has no second", async () => {
    expect((await readAll(MARKED, 1)).tracks).toBeUndefined();
    await expect(readAll(MARKED, 2)).rejects.toThrow(/track is 2; .*marked.wav has one audio track/);
  });
});
