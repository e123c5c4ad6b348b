import { afterAll, expect, test } from "vitest";
import { encodeAudio } from "../../src/audio/encode.ts";
import { computeOverview } from "../../src/dsp/overview.ts";
import { exportResult } from "../../src/report/exports.ts";
import { createWhiteNoise } from "../support/signals.ts";
import { launchChromium } from "../web/browser.ts";
import { expectAccessible } from "../web/page-actions.ts";
import { createTranscript, RESULT, SPECIAL_CHARACTER_NAME } from "./results.ts";

const browser = await launchChromium();
afterAll(() => browser.close(), 120_000);

test("Chromium reads the WebVTT's times, voice tags and text", async () => {
  const page = await browser.newPage();
  const cues = await page.evaluate(
    async (text) => {
      const element = Object.assign(document.createElement("track"), { src: URL.createObjectURL(new Blob([text])) });
      document.createElement("video").append(element);
      element.track.mode = "hidden";
      await new Promise((resolve) => element.addEventListener("load", resolve));
      return Array.from(element.track.cues, (cue) => {
        const node = cue.getCueAsHTML().firstChild;
        return [cue.startTime, cue.endTime, node.title ?? null, node.textContent];
      });
    },
    exportResult(RESULT, "vtt"),
  );
  expect(cues).toEqual([
    [0, 9.6, null, "R&D --> lab [background]"],
    [0, 2.5, SPECIAL_CHARACTER_NAME, SPECIAL_CHARACTER_NAME],
    [2.5, 6, "voice-1", "voice-1"],
    [8, 11, "bo", "bo [corrected]"],
    [9.6, 20, null, "place-1 [background, corrected]"],
    [15.25, 20, SPECIAL_CHARACTER_NAME, SPECIAL_CHARACTER_NAME],
  ]);
});

test("the report opens offline with its spectrogram, provenance and audio, and escapes names", async () => {
  const samples = createWhiteNoise(20 * 16_000, 1, 0.1);
  const overview = await computeOverview([samples]);
  const audio = [{ name: "talk.wav", bytes: encodeAudio("wav", [samples], 16_000) }];
  const page = await browser.newPage({ offline: true });
  const requests = [];
  page.on("request", (request) => request.url().startsWith("data:") || requests.push(request.url()));
  const transcript = createTranscript([
    [0, 2, "<script>Hello</script>"],
    [3, 5, "שלום"],
  ]);
  await page.setContent(exportResult({ ...RESULT, transcript }, "html", { overview, audio }));

  const text = await page.locator("main").innerText();
  const { input, library } = RESULT;
  const expectedTexts = [
    input.name,
    input.sha256,
    library.sha256,
    "voxscene 1.2.3",
    "confidence=0.7",
    "<script>Hello</script>",
    "corrected: name, end",
  ];
  for (const expectedText of expectedTexts) expect(text).toContain(expectedText);
  expect(text).toContain(`${SPECIAL_CHARACTER_NAME}\t2\t0:07.3\t\n53%`);
  expect(text).toContain(`0:00.00\t0:02.50\t${SPECIAL_CHARACTER_NAME}\t91%\t−3 dB`);
  expect(await page.locator("b, i, script").count()).toBe(0);
  expect(await page.locator("img").evaluate((image) => [image.naturalWidth, image.naturalHeight])).toEqual([1250, 256]);
  await expect.poll(() => page.locator("audio").evaluate((player) => player.duration), { timeout: 30_000 }).toBe(20);
  expect(requests).toEqual([]);
  await expectAccessible(page);
  expect(exportResult(RESULT, "html", { overview })).not.toContain("<audio");
});
