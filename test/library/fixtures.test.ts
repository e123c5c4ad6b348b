/** Files that released versions wrote. They are never rewritten: a new format adds new ones. */
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createAnalyzer, exportResult, parseResult, readLibrary } from "../../src/node/index.ts";
import { withLibraryFile } from "../../src/node/library-file.ts";
import { EXPORT_FORMATS } from "../../src/report/exports.ts";
import { readAudioSamples, SCENE, toPcm } from "../support/product.ts";

test.each(["default", "paper"])("a library of format 1 works with the %s engine", async (engine) => {
  const library = await readLibrary("test/fixtures/library-1.npz");
  expect(library.sources).toEqual([
    { kind: "speaker", name: "Zoë", seconds: 5 },
    { kind: "noise", name: "street", seconds: 2 },
  ]);
  const analyzer = await createAnalyzer({ library, engine, threads: 1 });
  onTestFinished(() => analyzer.dispose());
  const { turns, backgrounds } = await analyzer.analyze(toPcm(await readAudioSamples(SCENE, 0, 6)));
  expect([turns[0].name, backgrounds[0].name]).toEqual(["Zoë", "street"]);
});

test("a result of format 1 is parsed losslessly, and can be exported", () => {
  const json = readFileSync("test/fixtures/result-1.json", "utf8");
  const result = parseResult(json);
  expect(result).toEqual({
    ...JSON.parse(json),
    input: { ...JSON.parse(json).input, damaged: [] },
    music: [],
    speakers: [
      { label: "Zoë", name: "Zoë", talkSeconds: 3.75, turnCount: 1 },
      { label: "voice-1", name: null, talkSeconds: 3.84, turnCount: 1 },
    ],
  });
  expect(exportResult(result, "rttm")).toMatch(/^SPEAKER scene 1 [\d. ]+ <NA> <NA> Zoë /);
  for (const format of EXPORT_FORMATS)
    expect(exportResult(JSON.parse(json), format)).toBe(exportResult(result, format));
});

test("a library that is read on demand has the sources, audio and bytes of one that is read whole", async () => {
  const path = "test/fixtures/library-1.npz";
  const readContents = async (library) => ({
    sources: library.contents.sources.map(({ name, readClips }) => ({ name, clips: readClips() })),
    bytes: Buffer.concat([...library.iterateSlices()]).toString("hex"),
  });
  const actual = await withLibraryFile(path, readContents);
  expect(actual).toEqual(await readContents(await readLibrary(path)));
  expect(actual.bytes).toBe(readFileSync(path, "hex"));
});
