/** Chromium's decoders give the same times, damage and track as ffmpeg. */
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { WORKER_BUILD_OPTIONS } from "../../scripts/worker-build-options.ts";
import {
  createGapFlags,
  encodeMedia,
  expectTimes,
  findOnsets,
  getDamageTimes,
  overwriteRange,
  TWO_TRACKS,
  VIDEO,
  writeFixture,
} from "../audio/media.ts";
import { readAll } from "../audio/support.ts";
import { launchChromium } from "./browser.ts";

const SCRIPT = `
import { openAudio } from "./src/audio/open.ts";
import { concatenate } from "./src/compute/concatenate.ts";
import { loadKernels } from "./src/compute/kernels.ts";
globalThis.decode = async (base64) => {
  await loadKernels();
  const source = await openAudio(Uint8Array.fromBase64(base64));
  const samples = concatenate((await Array.fromAsync(source.readBlocks())).map(([first]) => first));
  return { ...source, samples: new Uint8Array(samples.buffer).toBase64() };
};`;

const browser = await launchChromium();
afterAll(() => browser.close());
const page = await browser.newPage();
// WebCodecs requires a secure context, which a file is.
await page.goto(pathToFileURL(writeFixture("blank.html", "")).href);
const { outputFiles } = await build({ ...WORKER_BUILD_OPTIONS, stdin: { contents: SCRIPT, resolveDir: "." } });
await page.addScriptTag({ content: outputFiles[0].text });

const truncateBytes = (bytes) => bytes.subarray(0, Math.round(0.6 * bytes.length));
const corruptBytes = (bytes) => overwriteRange(bytes, 0.4, 0.6, 0);
const LATE = `${VIDEO} -itsoffset 3 -i IN -ar 48000`;
const SECOND_IS_DEFAULT = `${TWO_TRACKS} -ar 48000 -b:a:0 128k -disposition:0 0 -disposition:1`;

test.each([
  ["late audio in MP4", () => encodeMedia("late.mp4", LATE), {}],
  ["late Vorbis in Matroska", () => encodeMedia("late.mkv", LATE), {}],
  ["late PCM in MOV", () => encodeMedia("late.mov", `${LATE} -c:a pcm_s24be`), { format: { bitDepth: 24 } }],
  ["a gap in WebM", () => encodeMedia("gap.webm", createGapFlags(2.9)), { damaged: [{}] }],
  ["a short gap in M4A", () => encodeMedia("gap.m4a", createGapFlags(0.05)), { damaged: [{}] }],
  ["corrupt M4A", () => corruptBytes(encodeMedia("a.m4a", "-movflags faststart")), { damaged: [{}] }],
  ["corrupt AAC", () => corruptBytes(encodeMedia("a.aac", "-ar 44100")), { damaged: [{}] }],
  ["AAC of two rates", () => Buffer.concat([encodeMedia("a.aac", "-ar 44100"), encodeMedia("b.aac", "-ar 22050")]), {}],
  ["truncated M4A", () => truncateBytes(encodeMedia("a.m4a", "-movflags faststart")), { isTruncated: true }],
  ["truncated Matroska", () => truncateBytes(encodeMedia("a.mkv", "-cluster_time_limit 100")), { isTruncated: true }],
  ["a default second track", () => encodeMedia("two.mp4", `${SECOND_IS_DEFAULT} default`), { tracks: { track: 2 } }],
  ["no default track", () => encodeMedia("two.mkv", `${SECOND_IS_DEFAULT} 0`), { tracks: { track: 1 } }],
])("%s", async (_, createBytes, expected) => {
  const bytes = createBytes();
  const reference = await readAll(writeFixture("input", bytes));
  const audio = await page.evaluate((base64) => globalThis.decode(base64), bytes.toBase64());
  audio.channels = [new Float32Array(Uint8Array.fromBase64(audio.samples).buffer)];
  for (const { damaged, isTruncated, tracks, format } of [reference, audio])
    expect({ damaged, isTruncated, tracks, format }).toMatchObject({ damaged: [], isTruncated: false, ...expected });
  expectTimes(findOnsets(audio), findOnsets(reference), 0.015);
  expectTimes(
    [audio.expectedSeconds, ...getDamageTimes(audio)],
    [reference.expectedSeconds, ...getDamageTimes(reference)],
    0.15,
  );
});
