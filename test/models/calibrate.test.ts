import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { computeHash, createSpeakerModel, fetchSegmentationModel } from "../support/onnx-models.ts";
import { createTestDirectory, DEMO, readAudioSamples, runCli, SCENE, TRUTH, toWav } from "../support/product.ts";

const MODEL = createSpeakerModel();
const SHORT_AUDIO = toWav(await readAudioSamples(SCENE, 0, 6));

/** Two recordings each of the demo's three speakers, and of the same at a lower speed. */
async function createRecordings() {
  const files = {};
  for (const name of ["ada", "ben", "callum"]) {
    const samples = await readAudioSamples(join(DEMO, `speakers/${name}/${name}.flac`));
    const slowed = Float32Array.from({ length: samples.length }, (_, index) => samples[Math.floor(0.8 * index)]);
    for (const [speaker, speech] of [
      [name, samples],
      [`slow-${name}`, slowed],
    ]) {
      files[`people/${speaker}/1.wav`] = toWav(speech.subarray(0, 15 * 16_000));
      files[`people/${speaker}/2.wav`] = toWav(speech.subarray(-15 * 16_000));
    }
  }
  return files;
}

test("a speaker model is refused until it is calibrated, and again once the file is replaced", async () => {
  const directory = createTestDirectory({
    ...(await createRecordings()),
    "people/ada/short.wav": SHORT_AUDIO,
    "m/speaker.onnx": MODEL,
    "m/speaker.json": '{ "filterbank": { "window": "hamming" } }',
  });
  const analyze = () => runCli(directory, "analyze people/ada/short.wav --models m --json");
  expect((await analyze()).stderr).toContain("speaker.onnx has no calibration");

  expect((await runCli(directory, "models calibrate people --models m")).stdout).toContain("12 of 13 recordings");
  const { filterbank, calibration } = JSON.parse(readFileSync(join(directory, "m/speaker.json"), "utf8"));
  expect(filterbank).toEqual({ window: "hamming" });
  expect(calibration.modelSha256).toBe(computeHash(MODEL));
  expect(calibration.acrossRecordings.scale.constant).toBeGreaterThan(0);
  expect(JSON.parse((await analyze()).stdout).turns).not.toEqual([]);

  writeFileSync(join(directory, "m/speaker.onnx"), createSpeakerModel({ seed: 2 }));
  expect((await analyze()).stderr).toContain("the calibration of another model");
});

test("calibration on too few speakers names the minimum, and writes nothing", async () => {
  const directory = createTestDirectory({ "people/ada/1.wav": SHORT_AUDIO, "m/speaker.onnx": MODEL });
  const { status, stderr } = await runCli(directory, "models calibrate people --models m");
  expect([status, stderr]).toEqual([1, expect.stringContaining("calibration requires 5")]);
  expect(() => readFileSync(join(directory, "m/speaker.json"))).toThrow("ENOENT");
});

test("the pretrained segmentation model finds the demo's turns", async () => {
  const directory = createTestDirectory({
    "m/segmentation.onnx": await fetchSegmentationModel(),
    "m/speaker.onnx": MODEL,
    "m/speaker.json": '{ "preset": "campplus" }',
  });
  const { turns } = JSON.parse((await runCli(directory, ["analyze", SCENE, "--models", "m", "--json"])).stdout);
  expect(turns).toHaveLength(TRUTH.turns.length);
  for (const [index, { startSeconds }] of turns.entries())
    expect(Math.abs(startSeconds - TRUTH.turns[index].startSeconds)).toBeLessThan(0.3);
});

test("a segmentation model alone runs with the built-in speaker model", async () => {
  const directory = createTestDirectory({ "m/segmentation.onnx": await fetchSegmentationModel() });
  const { models, turns } = JSON.parse((await runCli(directory, ["analyze", SCENE, "--models", "m", "--json"])).stdout);
  expect(models).toEqual({ segmentation: expect.stringMatching(/^[0-9a-f]{64}$/), speaker: "builtin" });
  expect(turns).toHaveLength(TRUTH.turns.length);
});
