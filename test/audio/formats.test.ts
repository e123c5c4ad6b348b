import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { encodeAudio } from "../../src/audio/encode.ts";
import { openPcm } from "../../src/audio/open.ts";
import { readSamples, toRecording } from "../../src/audio/recording.ts";
import { createSuiteDirectory } from "../support/product.ts";
import { computeMaxDifference, createWhiteNoise } from "../support/signals.ts";
import { computeSignalToErrorDb, readAll, runFfmpeg } from "./support.ts";

const SECONDS = 4;
const directory = createSuiteDirectory();
const original = (await readAll("demo/scene.flac")).channels[0].subarray(0, SECONDS * 16_000);
const clean = writeFixture("clean.wav", encodeAudio("wav", [original], 16_000));

function writeFixture(name, ...parts) {
  writeFileSync(join(directory, name), Buffer.concat(parts.map((part) => Buffer.from(part))));
  return join(directory, name);
}

/** Encodes each `name` once, and caches it for all tests. */
const encodeFixture = (() => {
  const encodedNames = new Set();
  return (name, flags = "") => {
    if (!encodedNames.has(name)) runFfmpeg("-i", clean, ...flags.split(" ").filter(Boolean), join(directory, name));
    encodedNames.add(name);
    return join(directory, name);
  };
})();

const toAnalysisSamples = async ({ channels, format }) =>
  readSamples(toRecording(await openPcm({ channels, ...format })));
const getDuration = ({ sampleCount, format }) => sampleCount / format.sampleRateHz;
const reference = await toAnalysisSamples(await readAll(clean));

function hideFfmpeg() {
  vi.stubEnv("PATH", directory);
}
afterEach(() => vi.unstubAllEnvs());

describe("without ffmpeg", () => {
  test.each([
    ["u8.wav", "-c:a pcm_u8"],
    ["s24.wav", "-c:a pcm_s24le -ac 3 -ar 48000"],
    ["s32.wav", "-c:a pcm_s32le -write_bext 1 -metadata title=Zoë"],
    ["f32.wav", "-c:a pcm_f32le -rf64 always"],
    ["f64.wav", "-c:a pcm_f64le"],
    ["mu-law.wav", "-c:a pcm_mulaw -ar 8000"],
    ["a-law.wav", "-c:a pcm_alaw -ar 8000"],
    ["s8.aiff", "-c:a pcm_s8"],
    ["s24.aiff", "-c:a pcm_s24be -ac 2 -ar 44100"],
    ["little.aiff", "-c:a pcm_s16le"],
    ["f32.aiff", "-c:a pcm_f32be"],
    ["f64.aiff", "-c:a pcm_f64be"],
    ["fixed.flac", "-compression_level 0 -ar 11025"],
    ["long-lpc.flac", "-compression_level 12 -sample_fmt s32 -ar 22050"],
    ["left-side.flac", "-af pan=stereo|c0=c0|c1=0.7*c0 -ch_mode left_side"],
    ["right-side.flac", "-af pan=stereo|c0=c0|c1=0.7*c0 -ch_mode right_side"],
    ["mid-side.flac", "-af pan=stereo|c0=c0|c1=0.7*c0 -ch_mode mid_side"],
    ["wasted-bits.flac", "-af pan=5.1|FC=c0 -sample_fmt s32 -frame_size 1000"],
  ])("%s decodes to the same samples as with ffmpeg", async (name, flags) => {
    const expected = new Float32Array(
      new Uint8Array(runFfmpeg("-i", encodeFixture(name, flags), "-f", "f32le", "-")).buffer,
    );
    hideFfmpeg();
    const { channels, isTruncated } = await readAll(encodeFixture(name));
    const interleaved = new Float32Array(channels.length * channels[0].length).map(
      (_, index) => channels[index % channels.length][Math.floor(index / channels.length)],
    );
    expect(computeMaxDifference(interleaved, expected)).toBe(0);
    expect(isTruncated).toBe(false);
  });

  test.each([
    ["mono.mp3", "-b:a 64k", 1],
    ["mp3-with-wrong-extension.wav", "-ar 44100 -ac 2 -q:a 2 -f mp3", 2],
    ["vorbis.ogg", "-q:a 6", 1],
    ["note.opus", "-b:a 64k", 1],
  ])("%s has its true length and channels, and no delay", async (name, flags, channelCount) => {
    encodeFixture(name, flags);
    hideFfmpeg();
    const audio = await readAll(encodeFixture(name));
    expect([getDuration(audio), audio.format.channelCount, audio.isTruncated]).toEqual([SECONDS, channelCount, false]);
    expect(
      computeSignalToErrorDb(
        reference,
        (await toAnalysisSamples(audio)).map((value) => value / Math.sqrt(channelCount)),
      ),
    ).toBeGreaterThan(12);
  });

  test("AMR keeps its length across silence", async () => {
    execFileSync("sox", [clean, "-r", "8000", join(directory, "call.amr-nb"), "pad", "3", "3"]);
    hideFfmpeg();
    expect(getDuration(await readAll(join(directory, "call.amr-nb")))).toBeCloseTo(SECONDS + 6, 1);
  });

  test("a large ID3 tag before MP3 or FLAC is skipped", async () => {
    const tag = [Buffer.from("ID3\x03\0\0\0\x20\0\0", "latin1"), Buffer.alloc(0x20 * 128 * 128, 0xff)];
    const files = [readFileSync(encodeFixture("mono.mp3", "-b:a 64k")), readFileSync(encodeFixture("plain.flac"))];
    hideFfmpeg();
    for (const file of files) expect(getDuration(await readAll(writeFixture("tagged", ...tag, file)))).toBe(SECONDS);
  });

  test("cover art after MP3 adds no samples", async () => {
    const coverArt = createWhiteNoise(50_000).buffer;
    const audio = await readAll(
      writeFixture("pictured", readFileSync(encodeFixture("mono.mp3", "-b:a 64k")), "APETAGEX", coverArt),
    );
    expect([getDuration(audio), audio.isTruncated]).toEqual([SECONDS, false]);
  });

  test("big-endian WAV gives the same samples", async () => {
    execFileSync("sox", [clean, "-B", join(directory, "rifx.wav")]);
    expect(computeMaxDifference((await readAll(join(directory, "rifx.wav"))).channels[0], original)).toBe(0);
  });

  test("MP3 that starts mid-frame is decoded from the next frame", async () => {
    const bytes = readFileSync(encodeFixture("mono.mp3", "-b:a 64k"));
    hideFfmpeg();
    expect(getDuration(await readAll(writeFixture("broadcast", bytes.subarray(8_001))))).toBeCloseTo(SECONDS - 1, 0);
  });

  test.each([
    ["mono.mp3", "-b:a 64k"],
    ["vorbis.ogg", "-q:a 6"],
    ["note.opus", "-b:a 64k"],
  ])("two concatenated copies of %s are both decoded", async (name, flags) => {
    const bytes = readFileSync(encodeFixture(name, flags));
    hideFfmpeg();
    expect(Math.abs(getDuration(await readAll(writeFixture("joined", bytes, bytes))) - 2 * SECONDS)).toBeLessThan(0.25);
  });

  test.each([
    ["77", "16"],
    ["640", "32"],
  ])("free-format MP3 of %s kbit/s at %s kHz has its true length, and no delay", async (bitRate, rate) => {
    execFileSync("lame", [
      "--quiet",
      "--freeformat",
      "-b",
      bitRate,
      "--resample",
      rate,
      clean,
      join(directory, "free.mp3"),
    ]);
    hideFfmpeg();
    const audio = await readAll(join(directory, "free.mp3"));
    expect(getDuration(audio)).toBeCloseTo(SECONDS, 2);
    expect(audio).toMatchObject({ isTruncated: false, damaged: [] });
    expect(computeSignalToErrorDb(reference.subarray(0, 60_000), await toAnalysisSamples(audio))).toBeGreaterThan(12);
  });

  test.each(["16", "24"])("%s-bit AIFF that SoX wrote to a pipe is not truncated", async (bits) => {
    const input = readFileSync(clean).subarray(44);
    const flags = `-V1 -t s16 -r 16000 -c 1 - -b ${bits} -t aiff -`.split(" ");
    expect(await readAll(execFileSync("sox", flags, { input }))).toMatchObject({
      expectedSeconds: SECONDS,
      isTruncated: false,
    });
  });

  test("an unsupported format is rejected with the remedy", async () => {
    const path = encodeFixture("memo.m4a", "-movflags faststart");
    hideFfmpeg();
    await expect(readAll(path)).rejects.toThrow(/memo.m4a.*Install ffmpeg/);
  });
});

describe("with ffmpeg", () => {
  test.each([
    ["memo.m4a", "-movflags faststart"],
    ["-looks like a flag: Zoë.caf", ""],
    ["adpcm.wav", "-c:a adpcm_ima_wav"],
    ["flac.oga", ""],
    ["mp3-inside.mpg", "-c:a libmp3lame -ar 44100 -b:a 32k"],
    ["mp3-inside.mkv", "-c:a libmp3lame -b:a 64k"],
  ])("%s decodes to its full duration", async (name, flags) => {
    const source = await readAll(encodeFixture(name, flags));
    expect(Math.abs(getDuration(source) - SECONDS)).toBeLessThan(0.15);
    expect(source.isTruncated).toBe(false);
  });

  test.each([
    ["float.wv", "-sample_fmt fltp", 32],
    ["16-bit.wv", "", 16],
    ["24-bit.m4a", "-c:a alac -sample_fmt s32p", 24],
    ["memo.m4a", "-movflags faststart", 16],
  ])("%s (%s) has %i bits", async (name, flags, bitDepth) => {
    expect((await readAll(encodeFixture(name, flags))).format.bitDepth).toBe(bitDepth);
  });

  test("a video without an audio track is rejected with that cause", async () => {
    runFfmpeg("-f", "lavfi", "-i", "color=s=16x16:d=0.1", join(directory, "film.mp4"));
    await expect(readAll(join(directory, "film.mp4"))).rejects.toThrow(/film.mp4 has no audio track/);
  });

  test("a playlist cannot read other files", async () => {
    const path = writeFixture("list.m4a", "ffconcat version 1.0\nfile clean.wav\n");
    await expect(readAll(path)).rejects.toMatchObject({ code: "UNDECODABLE_AUDIO" });
  });
});

describe("corrupt files", () => {
  test.each([
    ["plain.wav", ""],
    ["plain.aiff", ""],
    ["plain.flac", ""],
    ["mono.mp3", "-b:a 64k"],
    ["vorbis.ogg", "-q:a 6"],
    ["note.opus", "-b:a 64k"],
    ["memo.m4a", "-movflags faststart"],
    ["browser.webm", ""],
    ["no-length.mp3", "-write_xing 0"],
  ])("truncated %s is decoded to its end, and flagged as truncated", async (name, flags) => {
    const bytes = readFileSync(encodeFixture(name, flags));
    const audio = await readAll(writeFixture("cut", bytes.subarray(0, Math.floor(0.7 * bytes.length) | 1)));
    expect(audio.isTruncated).toBe(true);
    expect(getDuration(audio)).toBeGreaterThan(0.45 * SECONDS);
    expect(getDuration(audio)).toBeLessThan(0.76 * SECONDS);
  });

  test("corrupt FLAC frames become silence, and preserve later timestamps", async () => {
    const [samples] = (await readAll(readFileSync(encodeFixture("plain.flac")).fill(7, 30_000, 50_000))).channels;
    expect(computeMaxDifference(samples.subarray(48_000), original.subarray(48_000))).toBe(0);
    expect(samples.every((value, index) => value === 0 || value === original[index])).toBe(true);
  });

  test.each([0, 7])("MP3 frames overwritten with %is preserve later timestamps", async (value) => {
    const bytes = readFileSync(encodeFixture("mono.mp3", "-b:a 64k"));
    const [intact] = (await readAll(bytes)).channels;
    const [samples] = (await readAll(Buffer.from(bytes).fill(value, 5000, 12_000))).channels;
    expect(samples.length).toBe(intact.length);
    expect(computeMaxDifference(samples.subarray(48_000), intact.subarray(48_000))).toBeLessThan(1e-4);
  });

  test("a header that declares terabytes is decoded to the actual length", async () => {
    const bytes = readFileSync(encodeFixture("f32.wav", "-c:a pcm_f32le -rf64 always"));
    bytes.writeBigUInt64LE(1n << 42n, 28);
    expect(await readAll(bytes)).toMatchObject({ expectedSeconds: SECONDS, isTruncated: true });
  });

  test.each([0, 0x7fff_f000, 0xffff_ffff])("a WAV with the placeholder size %i is decoded to the end", async (size) => {
    const bytes = readFileSync(clean);
    bytes.writeUInt32LE(size, 40);
    expect(await readAll(bytes)).toMatchObject({ expectedSeconds: SECONDS, isTruncated: false });
  });

  test.each([
    ["", "NO_AUDIO", /is empty/],
    [readFileSync(clean).subarray(0, 30), "UNDECODABLE_AUDIO", /header is truncated/],
    [readFileSync(clean).subarray(0, 44), "NO_AUDIO", /contains no samples/],
    ["<html>404 Not Found</html>", "UNDECODABLE_AUDIO", /is an HTML or XML document/],
    ["Notes from the interview", "UNDECODABLE_AUDIO", /not in a recognised audio or video format/],
  ])("a file without audio is rejected with its name and the cause (%#)", async (contents, code, cause) => {
    const error = await readAll(writeFixture("bad file.wav", contents)).catch((error) => error);
    expect(error.code).toBe(code);
    expect(error.message).toMatch(/^.*bad file\.wav .*$/);
    expect(error.message).toMatch(cause);
  });
});
