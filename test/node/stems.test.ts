import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { analyzeFiles, createAnalyzer } from "../../src/node/index.ts";
import { createTestDirectory, listFiles, readAudioSamples, runCli, SCENE, toWav } from "../support/product.ts";

const analyzer = await createAnalyzer({ threads: 1 });
afterAll(() => analyzer.dispose());
const samples = await readAudioSamples(SCENE, 0, 3);

test("no label leaves the directory, or takes the name of another output or of a user's file", async () => {
  const channelNames = ["../x", "./x", "Speech", "notes"];
  const out = createTestDirectory({ "a.wav": toWav(...channelNames.map(() => samples)), "a.notes.wav": "user data" });
  await analyzeFiles(analyzer, [join(out, "a.wav")], { out, channelNames, stems: true, speechOnly: true });
  const parts = ["Speech-2", "_x-2", "_x", "notes-2", "notes", "speech"];
  expect(listFiles(out)).toEqual([...parts.map((part) => `a.${part}.wav`), "a.json", "a.wav"].sort());
  expect(readFileSync(join(out, "a.notes.wav"), "utf8")).toBe("user data");
});

test("a later run skips complete stems, does not analyse them, and replaces those of other options", async () => {
  const out = createTestDirectory({ "a.wav": toWav(samples) });
  async function countAnalyses(options) {
    const { analyzedCount, failedCount } = await analyzeFiles(analyzer, [out], { out, ...options });
    expect(failedCount).toBe(0);
    return analyzedCount;
  }
  const listAudio = () => listFiles(out).filter((name) => /\.(wav|flac)$/.test(name));
  const runs = [
    {},
    { stems: true },
    { stems: true },
    { stems: true, outputRate: 8_000 },
    { stems: true, outputRate: 8_000 },
  ];
  expect(await Array.fromAsync(runs, countAnalyses)).toEqual([1, 1, 0, 1, 0]);
  await countAnalyses({ stems: true, format: "flac" });
  expect(listAudio()).toEqual(["a.voice-1.flac", "a.wav"]);
  await countAnalyses({ maxAttenuation: 6 });
  expect(listAudio()).toEqual(["a.wav"]);
});

test("the result of a range is skipped when repeated, and does not replace that of the whole recording", async () => {
  const directory = createTestDirectory({ "a.wav": toWav(samples) });
  await analyzeFiles(analyzer, [join(directory, "a.wav")], { out: directory });
  const line = "analyze a.wav --out . --range 0:01,5- --channel-names Ada --json";
  const { input } = JSON.parse((await runCli(directory, line)).stdout);
  expect(input).toMatchObject({ range: { startSeconds: 1.5, endSeconds: 3 }, channelNames: ["Ada"] });
  expect((await runCli(directory, line)).stderr).toContain("1 already done");
  expect(listFiles(directory)).toEqual(["a.json", "a.wav", "a.wav.json"]);
});
