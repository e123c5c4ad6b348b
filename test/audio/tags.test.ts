import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createBlobByteSource, joinBytes } from "../../src/audio/bytes.ts";
import { createEncoder } from "../../src/audio/encode.ts";
import { sliceMetadata } from "../../src/audio/metadata.ts";
import { readTags } from "../../src/audio/tags/read.ts";
import { createTestDirectory, RATE_HZ, SCENE } from "../support/product.ts";

const FORMAT = { sampleRateHz: RATE_HZ, channelCount: 1, bitDepth: 16 };
const MARKERS = [
  { startSeconds: 0.25, endSeconds: 0.25, label: "Zoë = 話" },
  { startSeconds: 0.5, endSeconds: 0.75, label: "answer", note: "check this" },
];

const readBytesTags = (bytes) => readTags(createBlobByteSource(new Blob([bytes]), "The audio"));

function encodeWithMetadata(container, metadata) {
  const encoder = createEncoder(container, FORMAT, RATE_HZ, metadata);
  return joinBytes([encoder.header, encoder.push([new Float32Array(RATE_HZ)]), encoder.end()]);
}

function probeMetadata(bytes) {
  const path = join(createTestDirectory(), "audio");
  writeFileSync(path, bytes);
  return JSON.parse(execFileSync("ffprobe", ["-v", "error", "-of", "json", "-show_format", "-show_chapters", path]));
}

test.each(["wav", "flac", "mp3", "ogg", "m4a"])("the tags that ffmpeg writes to %s are read", async (extension) => {
  const path = join(createTestDirectory(), `a.${extension}`);
  const tags = ["title=Zoë 話", "artist=Ada", "date=2026"].flatMap((tag) => ["-metadata", tag]);
  execFileSync("ffmpeg", ["-v", "error", "-i", SCENE, "-t", "1", ...tags, path]);
  const { fields } = await readBytesTags(readFileSync(path));
  expect(Object.fromEntries(fields)).toEqual({ TITLE: "Zoë 話", ARTIST: "Ada", DATE: "2026" });
});

test.each(["wav", "flac"])("ffprobe reads the tags and markers that are written to %s", (container) => {
  const metadata = { fields: [["TITLE", "Zoë 話"]], markers: MARKERS };
  const { format, chapters } = probeMetadata(encodeWithMetadata(container, metadata));
  expect(format.tags.title ?? format.tags.TITLE).toBe("Zoë 話");
  expect(Number(format.duration)).toBe(1);
  expect(chapters.map(({ start_time, tags }) => [Number(start_time), tags.title])).toEqual([
    [0.25, "Zoë = 話"],
    [0.5, "answer"],
  ]);
});

test("WAV keeps regions, notes and the broadcast description; FLAC keeps the starts", async () => {
  const broadcastHeader = new Uint8Array(338).fill(65, 0, 5);
  const metadata = { fields: [["IENG", "Ben"]], markers: MARKERS, broadcastHeader };
  expect(await readBytesTags(encodeWithMetadata("wav", { ...metadata, timeReference: 1 }))).toEqual(metadata);
  const { markers } = await readBytesTags(encodeWithMetadata("flac", metadata));
  expect(markers).toEqual(
    MARKERS.map(({ startSeconds, label }) => ({ startSeconds, endSeconds: startSeconds, label })),
  );
});

test("a WAV tag in Windows-1252 is decoded", async () => {
  const bytes = encodeWithMetadata("wav", { fields: [["TITLE", "Zo?"]] });
  bytes[Buffer.from(bytes).indexOf("Zo?") + 2] = 0xeb;
  expect((await readBytesTags(bytes)).fields).toEqual([["TITLE", "Zoë"]]);
});

test("corrupt tags give a result that can be written, and no error", async () => {
  const changes = fc.array(fc.tuple(fc.nat(260), fc.nat(255)), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom("wav", "flac"), changes, async (container, byteChanges) => {
      const bytes = encodeWithMetadata(container, { fields: [["TITLE", "a"]], markers: MARKERS });
      for (const [offset, value] of byteChanges) bytes[offset] = value;
      const metadata = sliceMetadata(await readBytesTags(bytes), FORMAT, 0, 1);
      const { markers } = await readBytesTags(encodeWithMetadata("flac", metadata));
      expect(markers).toHaveLength(metadata.markers.length);
    }),
  );
});

test("a range keeps the markers that it intersects, with times from its start", () => {
  expect(sliceMetadata({ markers: MARKERS, timeReference: 10 }, FORMAT, 0.625, 2)).toEqual({
    markers: [{ ...MARKERS[1], startSeconds: 0, endSeconds: 0.125 }],
    timeReference: 10_010,
  });
});
