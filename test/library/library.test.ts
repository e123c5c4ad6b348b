import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { countSamples, createSource, toClips } from "../../src/library/clips.ts";
import { encodeLibrary } from "../../src/library/format.ts";
import { Library } from "../../src/library/library.ts";
import { readNpz, writeNpz } from "../../src/library/npz.ts";
import { createWhiteNoise } from "../support/signals.ts";

function createTestSource(kind, name, seed) {
  const arrays = { atoms: { shape: [2, 2], values: createWhiteNoise(4, seed) } };
  const clips = [...toClips([createWhiteNoise(50, seed)], 8000), ...toClips([createWhiteNoise(30, seed + 1)], 4000)];
  return { ...createSource(kind, name, clips), learnt: { paper: { recipe: "one", readArrays: () => arrays } } };
}

const library = Library.empty().with([
  createTestSource("noise", "café", 1),
  createTestSource("speaker", '=Zoë "<b>"/🙂', 2),
]);
const bytes = library.toBytes();

function readContents({ contents }) {
  return contents.sources.map(({ readClips, learnt, ...metadata }) => [
    metadata,
    readClips(),
    learnt.paper?.readArrays(),
  ]);
}

function withManifest(change) {
  const arrays = readNpz(bytes);
  const manifest = change(JSON.parse(new TextDecoder().decode(arrays.manifest.values)));
  const values = new TextEncoder().encode(JSON.stringify(manifest));
  return writeNpz({ ...arrays, manifest: { shape: [values.length], values } });
}

/** Expects `file` to open with its original contents, or to be rejected with a library error code. */
async function expectIntactOrRejected(file, expectIntact = (read) => expect(read).toEqual(readContents(library))) {
  let read: unknown[];
  try {
    read = readContents(await Library.fromBytes(file));
  } catch (error) {
    expect(["DAMAGED_LIBRARY", "LIMIT_EXCEEDED", "NEWER_LIBRARY"]).toContain(error.code);
    return;
  }
  expectIntact(read);
}

test("a library round-trips through its bytes, and equal libraries have equal bytes", async () => {
  const opened = await Library.fromBytes(bytes);
  expect(readContents(opened)).toEqual(readContents(library));
  expect(opened.rename("noise", "café", "x").rename("noise", "x", "café").toBytes()).toEqual(bytes);
});

test("NumPy reads the manifest and the audio", () => {
  const script = `import io, json, sys, numpy as np
library = np.load(io.BytesIO(sys.stdin.buffer.read()), allow_pickle=False)
print(json.dumps([json.loads(library["manifest"].tobytes())["sources"][0]["name"], len(library["0/audio"])]))`;
  expect(JSON.parse(execFileSync("/usr/bin/python3", ["-c", script], { input: bytes }))).toEqual(['=Zoë "<b>"/🙂', 80]);
});

test("rename and remove return a new library, and match names in any Unicode normalisation", () => {
  expect(library.rename("noise", "cafe\u0301", " bar ").sources[1]).toEqual({
    kind: "noise",
    name: "bar",
    seconds: 0.005,
  });
  expect(library.remove("noise", "café").sources).toHaveLength(1);
  expect(library.sources).toHaveLength(2);
  const two = library.with([createTestSource("noise", "bar", 3)]);
  expect(() => two.rename("noise", "café", "bar")).toThrow(expect.objectContaining({ code: "SOURCE_EXISTS" }));
  expect(() => two.remove("speaker", "bar")).toThrow(expect.objectContaining({ code: "SOURCE_NOT_FOUND" }));
  for (const name of ["", "a\nb", "\u001b[2J", "x".repeat(101), "\u200b", "\u3164", "\u200d"]) {
    expect(() => two.rename("noise", "bar", name)).toThrow(expect.objectContaining({ code: "INVALID_INPUT" }));
  }
});

test("a newer format and an oversized array are rejected with the cause", async () => {
  await expect(
    Library.fromBytes(withManifest(() => ({ format: "voxscene-library", formatVersion: 2 }))),
  ).rejects.toThrow("newer format 2");
  const bomb = Buffer.from(bytes);
  bomb.writeUInt32LE(4e9, bomb.indexOf("PK\x01\x02") + 24);
  await expect(Library.fromBytes(bomb, "big.npz")).rejects.toThrow("big.npz unpacks to 4001 MB");
});

test("a modified or truncated file is read intact or rejected", async () => {
  const offset = fc.nat(bytes.length - 1);
  const changed = fc.array(fc.tuple(offset, fc.nat(255)), { minLength: 1, maxLength: 4 });
  const files = fc.oneof(
    changed.map((changes) => changes.reduce((file, [index, byte]) => file.with(index, byte), bytes)),
    offset.map((length) => bytes.slice(0, length)),
    fc.uint8Array(),
  );
  await fc.assert(
    fc.asyncProperty(files, (file) => expectIntactOrRejected(file)),
    { numRuns: 1500 },
  );
});

test("a manifest with any value in any field is opened or rejected", async () => {
  const first = ["kind", "name", "checksum", "clips", "clips.0.sampleCount", "learnt.paper", "learnt.paper.arrays.0"];
  const paths = ["format", "formatVersion", "learning", "sources", ...first.map((path) => `sources.0.${path}`)];
  const property = fc.asyncProperty(
    fc.constantFrom(...paths),
    fc.oneof(fc.jsonValue(), fc.integer()),
    (path, value) => {
      const keys = path.split(".");
      const file = withManifest((manifest) => {
        keys.slice(0, -1).reduce((part, key) => part[key], manifest)[keys.at(-1)] = value;
        return manifest;
      });
      return expectIntactOrRejected(file, (read) => {
        for (const [metadata, clips] of read) expect(countSamples(clips)).toBe(metadata.sampleCount);
      });
    },
  );
  await fc.assert(property, { numRuns: 300 });
});

test.each(["Café", "caf\u200de\u0301", "ｃａｆé"])("the name %j is rejected beside café", (name) => {
  const two = library.with([createTestSource("noise", "bar", 3)]);
  expect(() => two.rename("noise", "bar", name)).toThrow(expect.objectContaining({ code: "SOURCE_EXISTS" }));
  expect(library.rename("noise", "café", name).sources[1].name).toBe(name.normalize());
});

test("a stored library with confusable or invisible names opens, and each can be renamed", async () => {
  const names = ["Anna", "anna", "An\u200bna", "\u200b"];
  const stored = Library.empty().with(names.map((name, index) => createTestSource("speaker", name, index)));
  const opened = await Library.fromBytes(stored.toBytes());
  const renamed = names.reduce((current, name, index) => current.rename("speaker", name, `${index}`), opened);
  expect(renamed.contents.sources.map(({ checksum }) => checksum)).toEqual(
    names.map((name) => opened.find("speaker", name).checksum),
  );
});

test("encoding yields each source's bytes before it reads the next source", () => {
  const sources = library.contents.sources.map((source) => ({ ...source, readClips: vi.fn(source.readClips) }));
  encodeLibrary({ sources, learning: {} }).next();
  expect(sources.map(({ readClips }) => readClips.mock.calls.length)).toEqual([1, 0]);
});
