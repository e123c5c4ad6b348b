/** Analyses in the page: the demo, parity with the CLI, long files, a case of several recordings, and models. */
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import sirv from "sirv";
import { expect, onTestFinished, test } from "vitest";
import { createEncoder, encodeAudio } from "../../src/audio/encode.ts";
import { EXPORT_FORMATS, EXPORTS } from "../../src/report/exports.ts";
import { computeHash, createSpeakerModel } from "../support/onnx-models.ts";
import { createTestDirectory, RATE_HZ, readAudioSamples, runCli, SCENE, TRUTH } from "../support/product.ts";
import { chooseFiles, getButton, startServer, waitUntilIdle } from "./browser.ts";
import { createFixtures, TALK_ROWS } from "./fixtures.ts";
import {
  answerQuestion,
  closeDialog,
  describeInBrowsers,
  downloadExports,
  dropFiles,
  expectAccessible,
  findSpan,
  getAlert,
  getEnrolledNames,
  getLaneLabels,
  getRows,
  getStatus,
  openFiles,
  poll,
  readDisplayedResult,
  selectRow,
  selectSpan,
  submitName,
} from "./page-actions.ts";

const { directory, talk, talkAudio, write, writeExcerpt } = await createFixtures();
const getMidpoint = (span) => (span.startSeconds + span.endSeconds) / 2;
const shortAudio = await writeExcerpt("short.wav", SCENE, 0, 5);
const speakerModel = createSpeakerModel();
const speakerConfig = { preset: "campplus" };
const cliRun = await runCli(directory, `analyze talk.wav --out out --separate --export ${EXPORT_FORMATS.join()}`);

/** Returns the origin of a server that lasts for the test. */
async function startHost(listener) {
  const host = createServer(listener);
  await once(host.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => host.close().closeAllConnections());
  return `http://127.0.0.1:${host.address().port}`;
}

/** Serves the page from a subdirectory, with `files` instead of its own. Returns its URL. */
async function startStaticHost(files = {}) {
  const servePage = sirv("dist");
  const origin = await startHost((request, response) => {
    if (!(request.url in files)) return servePage(request, response);
    response.writeHead(200, { "Content-Type": request.url.endsWith("/") ? "text/html" : "application/json" });
    response.end(files[request.url]);
  });
  return `${origin}/web/`;
}

/** Like the real hub, it allows the caller's origin, and redirects to a file server that has another origin. */
async function startMockHub(content) {
  const hub = { content, requestHeaders: [] };
  const cdnOrigin = await startHost((request, response) => {
    hub.requestHeaders.push(request.headers);
    response.writeHead(200, { "Access-Control-Allow-Origin": "*" }).end(hub.content);
  });
  const origin = await startHost((request, response) => {
    hub.requestHeaders.push(request.headers);
    const headers = {
      "Access-Control-Allow-Origin": request.headers.origin,
      Location: `${cdnOrigin}/file?Signature=1`,
    };
    response.writeHead(302, headers).end();
  });
  return Object.assign(hub, { origin, cdnOrigin });
}

describeInBrowsers((open) => {
  test("the demo runs on a static host, keeps corrections through an enrolment, and leaves nothing behind", async () => {
    const page = await open(await startStaticHost());
    const urls = await page.locator(".licences a").evaluateAll((links) => links.map((link) => link.href));
    const texts = await Promise.all(urls.map(async (url) => (await fetch(url)).text()));
    expect(texts).toEqual([expect.stringContaining("mpg123 (LGPL"), expect.stringContaining("preact")]);
    await getButton(page, "Try the demo").click();
    await poll(() => getButton(page, "Add voice").isDisabled()).toBe(true);
    const first = await readDisplayedResult(page);
    for (const turn of TRUTH.turns) expect(findSpan(first.turns, getMidpoint(turn)).name).toBe(turn.name);
    const countShades = (canvas) => new Set(canvas.getContext("2d").getImageData(0, 0, 400, 200).data).size;
    expect(await page.locator("canvas").evaluate(countShades)).toBeGreaterThan(100);

    await selectSpan(page, first.turns[0]);
    await submitName(page, "Zoë");
    const lanes = await getLaneLabels(page);
    const strangerSeconds = getMidpoint(TRUTH.turns.find((turn) => turn.name === null));
    const stranger = findSpan(first.turns, strangerSeconds);
    await selectSpan(page, stranger);
    await submitName(page, "dora", "Enrol…");
    await getButton(page, "Enrol").click();
    await page.getByRole("dialog").waitFor({ state: "hidden" });
    const { turns, library } = await readDisplayedResult(page);
    expect([library.speakerCount, turns[0].name, findSpan(turns, strangerSeconds).name]).toEqual([4, "Zoë", "dora"]);
    expect(await getLaneLabels(page)).toEqual(lanes.with(lanes.indexOf(stranger.label), "dora"));

    await dropFiles(page, [write("notes.wav", "hello")]);
    expect(await getAlert(page)).toMatch(/^notes\.wav .{20,200}\.$/);
    await getButton(page, "Mark unknown").click();
    await page.getByLabel("Engine").selectOption("paper");
    await getButton(page, "Leave the demo").click();
    await answerQuestion(page, "Discard");
    await getButton(page, "Try the demo").waitFor();
    expect([await getEnrolledNames(page), await page.getByLabel("Engine").inputValue()]).toEqual([[], "default"]);
  });

  test("a dropped recording gives the CLI's result and files, and the CLI's result opens as the same work", async () => {
    expect(cliRun.status).toBe(0);
    const page = await open();
    await dropFiles(page, [talkAudio]);
    const result = await readDisplayedResult(page);
    expect(JSON.parse(readFileSync(join(directory, "out/talk.json"), "utf8"))).toMatchObject(result);
    const suffixes = [...Object.values(EXPORTS).map(({ suffix }) => suffix), ".speech.wav"];
    for (const { name, bytes } of await downloadExports(page, ...suffixes)) {
      expect(bytes.equals(readFileSync(join(directory, "out", name))), name).toBe(true);
    }
    const other = await open();
    await openFiles(other, [join(directory, "out/talk.json"), talkAudio]);
    expect(await readDisplayedResult(other)).toEqual(result);
  });

  test("strength changes the audio and not the spans, and the number of speakers can be set and undone", async () => {
    const page = await open();
    await openFiles(page, talk);
    await page.getByRole("slider", { name: "Strength" }).fill("0");
    expect((await readDisplayedResult(page)).options.strength).toBe(0);
    expect(await getRows(page)).toEqual(TALK_ROWS);
    const [noise] = await downloadExports(page, ".noise.wav");
    expect((await readAudioSamples(write(noise.name, noise.bytes))).every((value) => Math.abs(value) < 0.01)).toBe(
      true,
    );

    await page.getByLabel("Number of voices").pressSequentially("1");
    await page.keyboard.press("Enter");
    await poll(() => getStatus(page)).toBe("Analysed talk.wav again");
    expect((await readDisplayedResult(page)).options.speakers).toBe(1);
    await getButton(page, "Undo").click();
    await poll(() => getRows(page)).toEqual(TALK_ROWS);
  });

  test("each track plays, and following a speaker plays only those turns", async () => {
    const page = await open();
    await openFiles(page, talk);
    await page.evaluate(() => {
      const { start } = AudioBufferSourceNode.prototype;
      window.blocks = [];
      AudioBufferSourceNode.prototype.start = function (when) {
        const energy = this.buffer.getChannelData(0).reduce((sum, value) => sum + value * value, 0);
        blocks.push({ energy, seconds: this.buffer.duration });
        start.call(this, when);
      };
    });
    const playAda = async (track) => {
      await page.getByRole("radio", { name: track }).check();
      await page.evaluate("blocks.length = 0");
      await page.locator(".plots").click({ position: { x: 1, y: 9 } });
      await page.keyboard.press("Space");
      await poll(() => page.evaluate("blocks.map(({ seconds }) => seconds)")).toEqual([1, 0.5, 1, 0.2]);
      await getButton(page, "Play").waitFor();
      return page.evaluate("blocks[0].energy");
    };
    await page.getByLabel("Follow").selectOption({ label: "ada" });
    expect(await playAda("Speech")).toBeGreaterThan(2 * (await playAda("Noise")));
  });

  test("a correction survives another recording's arrival, and a long analysis can be cancelled", async () => {
    const encoder = createEncoder("wav", { sampleRateHz: RATE_HZ, channelCount: 1, bitDepth: 16 }, 1200 * RATE_HZ);
    const halfMinute = encoder.push([await readAudioSamples(SCENE, 0, 30)]);
    const long = write("long.wav", Buffer.concat([encoder.header, ...Array(40).fill(halfMinute)]));
    const samples = (await readAudioSamples(SCENE, 0, 4)).fill(Number.NaN, RATE_HZ, 2 * RATE_HZ);
    const page = await open();
    await openFiles(page, talk);
    await chooseFiles(page, "Open", [long, write("damaged.wav", encodeAudio("wav", [samples], RATE_HZ, 32))]);
    await poll(() => page.getByRole("progressbar").evaluate((bar) => bar.value)).toBeGreaterThan(0);
    await selectRow(page, 1);
    await submitName(page, "Eve");
    await getButton(page, "Cancel: Analysing long.wav").click();
    await poll(() => getStatus(page)).toMatch(/^Cancelled: Analysing long\.wav|^damaged\.wav is ready/);
    await getButton(page, "damaged.wav").click();
    await page.getByText("The file is damaged at 0:01.0 – 0:02.0").waitFor();
    expect(await page.getByTitle("Damage, 0:01.0 to 0:02.0").isVisible()).toBe(true);
    await getButton(page, "talk.wav").click();
    await poll(() => getRows(page)).toEqual(TALK_ROWS.with(1, "0:03.0 Eve✎"));
  });

  test("a stereo M4A is decoded by the browser, and a channel opens beside it", async () => {
    const memo = join(createTestDirectory(), "memo.m4a");
    execFileSync("ffmpeg", ["-v", "error", "-i", SCENE, "-t", "5", "-ar", "44100", "-ac", "2", memo]);
    const page = await open();
    await openFiles(page, memo);
    await page.getByLabel("Channel").selectOption("2");
    await getButton(page, "memo.m4a, channel 2").waitFor();
    const { input, turns } = await readDisplayedResult(page);
    expect([input.channel, input.durationSeconds]).toEqual([2, expect.closeTo(5, 1)]);
    expect(findSpan(turns, getMidpoint(TRUTH.turns[0]))).toBeDefined();
  });

  test("a case shows who recurs, finds a speaker, and compares two selections", async () => {
    const page = await open();
    const paths = await Array.fromAsync(["a", "b"], (name, index) =>
      writeExcerpt(`${name}.wav`, "demo/speakers/ada/ada.flac", 9 * index, 9 * index + 9),
    );
    await chooseFiles(page, "Choose recordings", paths);
    await getButton(page, "Who and where recurs").click();
    const row = page.getByRole("row", { name: /^Person 1/ });
    expect(await row.textContent()).toMatch(/voice-1 in a\.wav.*voice-1 in b\.wav/);
    await expectAccessible(page);
    await row.getByRole("button", { name: "in b.wav" }).click();
    await getButton(page, "Find this voice").click();
    expect(await page.getByRole("row").nth(1).textContent()).toMatch(/voice-1 in a\.wav.*support for the same voice/);
    await closeDialog(page);

    await getButton(page, "Compare…").click();
    await getButton(page, "a.wav").click();
    await selectRow(page, 0);
    await getButton(page, "Compare with the first").click();
    expect(await page.locator(".conclusion").textContent()).toContain("support for the same voice");
  });

  test("a static host's models are fetched only after a click, through a redirect, verified, and kept", async () => {
    const hub = await startMockHub(speakerModel.toReversed());
    const file = {
      stage: "speaker",
      title: "Mock",
      url: `${hub.origin}/model`,
      byteCount: speakerModel.length,
      sha256: computeHash(speakerModel),
    };
    const files = {
      "/web/models.json": JSON.stringify({ isInstalled: false, files: [file], speakerConfig }),
      "/web/": readFileSync("dist/web/index.html", "utf8")
        .replace("https://huggingface.co", hub.origin)
        .replace("https://*.hf.co", hub.cdnOrigin),
    };
    const page = await open(await startStaticHost(files), [hub.origin, hub.cdnOrigin]);
    await getButton(page, "Get pretrained models").waitFor();
    expect(hub.requestHeaders).toEqual([]);
    await getButton(page, "Get pretrained models").click();
    expect(await getAlert(page)).toContain("wrong SHA-256");
    hub.content = speakerModel;
    await getButton(page, "Get pretrained models").click();
    await getButton(page, "Erase the models").waitFor();

    await page.reload();
    await openFiles(page, shortAudio);
    expect(await page.locator(".provenance").textContent()).toContain(`speaker model ${file.sha256.slice(0, 8)}`);
    expect(hub.requestHeaders.map(({ referer, cookie }) => referer ?? cookie)).toEqual(Array(4).fill(undefined));
    await page.getByLabel("Models").selectOption("builtin");
    await page.getByText("made with the built-in models").waitFor();
  });

  test("serve hands the page its models", async () => {
    const models = createTestDirectory({ "speaker.onnx": speakerModel, "speaker.json": JSON.stringify(speakerConfig) });
    const server = await startServer("--models", models);
    onTestFinished(() => void server.stop());
    const page = await open(server.url);
    await openFiles(page, shortAudio);
    await waitUntilIdle(page);
    expect((await readDisplayedResult(page)).models.speaker).toBe(computeHash(speakerModel));
  });
});
