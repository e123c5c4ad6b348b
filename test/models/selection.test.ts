/** The API's `models` option. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadModels } from "../../src/api/models.ts";
import { checkLibrary, createAnalyzer, enroll, Library, parseResult } from "../../src/node/index.ts";
import { CATALOG } from "../../src/node/models/catalog.ts";
import { computeHash, createSpeakerModel } from "../support/onnx-models.ts";
import { createTestDirectory, DEMO, readAudioSamples, SCENE, toPcm } from "../support/product.ts";

const SPEAKER_MODEL = createSpeakerModel({ dimension: 192 });
const MODEL_BYTES = { speaker: SPEAKER_MODEL, speakerConfig: { preset: "campplus" } };

function stubEnvironment(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test("with an empty cache, auto selects the built-in models and accurate names the remedy", async () => {
  stubEnvironment({ VOXSCENE_CACHE: createTestDirectory(), VOXSCENE_MODELS: undefined });
  expect(await loadModels(undefined)).toBeUndefined();
  await expect(loadModels("accurate")).rejects.toMatchObject({
    code: "MODEL_NOT_FOUND",
    message: expect.stringContaining("voxscene models install"),
  });
});

test("the option takes precedence over VOXSCENE_MODELS, which the paper engine ignores", async () => {
  const directory = createTestDirectory({ "speaker.onnx": SPEAKER_MODEL });
  stubEnvironment({ VOXSCENE_MODELS: directory });
  expect(await loadModels(undefined)).toMatchObject({
    segmentation: undefined,
    speaker: { sha256: computeHash(SPEAKER_MODEL) },
    speakerConfig: undefined,
  });
  expect(await loadModels("builtin")).toBeUndefined();
  expect(await loadModels(undefined, "paper")).toBeUndefined();
  await expect(loadModels(directory, "paper")).rejects.toMatchObject({ code: "INVALID_OPTION" });
});

test("the installed speaker model defaults to its preset, and the cache's speaker.json is read on each call", async () => {
  const cache = createTestDirectory({ "models/speaker.onnx": SPEAKER_MODEL });
  stubEnvironment({ VOXSCENE_CACHE: cache });
  const { sha256 } = CATALOG[1];
  CATALOG[1].sha256 = computeHash(SPEAKER_MODEL);
  onTestFinished(() => void Object.assign(CATALOG[1], { sha256 }));

  expect((await loadModels("auto")).speakerConfig).toEqual({ preset: "campplus" });
  writeFileSync(join(cache, "models/speaker.json"), '{ "calibration": 1 }');
  expect((await loadModels("auto")).speakerConfig).toEqual({ calibration: 1 });
  writeFileSync(join(cache, "models/speaker.json"), "{");
  await expect(loadModels("auto")).rejects.toMatchObject({
    code: "INVALID_MODEL",
    message: expect.stringContaining("speaker.json is not valid JSON"),
  });
});

test.each([[5], [""], [null], [{}], [{ speaker: "speaker.onnx" }], [{ speakers: SPEAKER_MODEL }], [SPEAKER_MODEL]])(
  "invalid models value %# is rejected",
  async (models) => {
    await expect(createAnalyzer({ models })).rejects.toMatchObject({ code: "INVALID_OPTION" });
  },
);

test("a directory without models is rejected", async () => {
  await expect(checkLibrary(Library.empty(), { models: createTestDirectory() })).rejects.toMatchObject({
    code: "MODEL_NOT_FOUND",
    message: expect.stringContaining("contains no model"),
  });
});

test("a library relearns from its audio under another speaker model, and results record that model", async () => {
  const getRecipe = (library) => library.contents.sources[0].learnt.default.recipe;
  const enrolments = [{ kind: "speaker", name: "ada", recordings: [join(DEMO, "speakers/ada/ada.flac")] }];
  const library = await enroll(Library.empty(), enrolments);
  const relearnt = await enroll(library, [], { models: MODEL_BYTES });
  expect(getRecipe(relearnt)).not.toBe(getRecipe(library));
  expect(getRecipe(await enroll(relearnt, []))).toBe(getRecipe(library));

  using analyzer = await createAnalyzer({ library, models: MODEL_BYTES });
  const result = await analyzer.analyze(toPcm(await readAudioSamples(SCENE, 0, 6)));
  expect(result.models).toMatchObject({ segmentation: "builtin", speaker: computeHash(SPEAKER_MODEL) });
  expect(parseResult(JSON.stringify(result))).toEqual(result);
  const { models: _, ...resultWithoutModels } = result;
  expect(parseResult(JSON.stringify(resultWithoutModels))).toEqual(resultWithoutModels);
});
