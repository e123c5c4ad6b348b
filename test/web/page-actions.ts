/** Page actions that several tests use. */
import { readdir, readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import axe from "axe-core";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { createSuiteDirectory } from "../support/product.ts";
import { chooseFiles, getButton, launchChromium, launchFirefox, startServer, waitUntilIdle } from "./browser.ts";

const TIMEOUT_MS = 100_000;
/** zod tests whether `eval` is allowed, and Firefox logs the refusal. */
const EVAL_PROBE_ERROR = /blocked a JavaScript eval/;

let firefoxDownloads: string;

/** Opens `url` in a new profile. `errors` collects page errors, and requests outside `url` and `allowedOrigins`. */
export async function openPage(browser, url, allowedOrigins = []) {
  const permissions = browser.browserType().name() === "chromium" ? ["microphone"] : undefined;
  const context = await browser.newContext({ viewport: { width: 1366, height: 768 }, permissions });
  context.setDefaultTimeout(TIMEOUT_MS);
  const errors = [];
  const allowedPrefixes = [url, "blob:", "data:", ...allowedOrigins];
  context.on(
    "request",
    (sent) => allowedPrefixes.some((prefix) => sent.url().startsWith(prefix)) || errors.push(sent.url()),
  );
  context.on("weberror", (failure) => errors.push(failure.error().message));
  context.on("console", (line) => line.type() === "error" && errors.push(line.text()));
  const page = await context.newPage();
  await page.goto(url);
  return { page, errors };
}

/**
 * Declares a suite for each browser. `defineTests` receives `open`, which returns the page in a new profile, by default
 * from `voxscene serve`. The test fails if that page logs an error, or requests anything outside its URL.
 */
export function describeInBrowsers(defineTests) {
  firefoxDownloads = createSuiteDirectory();
  const launchers = { Chromium: () => launchChromium(), Firefox: () => launchFirefox(firefoxDownloads) };
  describe.each(Object.keys(launchers))("%s", (browserName) => {
    let browser: Browser;
    let server: Awaited<ReturnType<typeof startServer>>;
    beforeAll(async () => {
      [browser, server] = await Promise.all([launchers[browserName](), startServer()]);
    }, TIMEOUT_MS);
    afterAll(async () => {
      server?.stop();
      await browser?.close();
    }, TIMEOUT_MS);
    async function open(url = server.url, allowedOrigins = []) {
      const { page, errors } = await openPage(browser, url, allowedOrigins);
      onTestFinished(async () => {
        const unexpectedErrors = errors.filter((error) => !EVAL_PROBE_ERROR.test(error));
        await page.context().close();
        expect(unexpectedErrors).toEqual([]);
      }, TIMEOUT_MS);
      return page;
    }
    defineTests(open);
  });
}

export async function openSecondTab(page) {
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  return tab;
}

export function poll(read) {
  return expect.poll(read, { timeout: TIMEOUT_MS });
}

export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html)}`)).toEqual([]);
}

/** Playwright emits no event for a Blob that Firefox downloads. The file is complete when it has no `.part`. */
async function readFirefoxDownload() {
  let file: { name: string; bytes: Buffer };
  await poll(async () => {
    const [name, ...otherNames] = await readdir(firefoxDownloads);
    if (!name || name.endsWith(".part") || otherNames.length > 0) return false;
    file = { name, bytes: await readFile(join(firefoxDownloads, name)) };
    return file.bytes.length > 0;
  }).toBe(true);
  await rm(join(firefoxDownloads, file.name));
  return file;
}

export async function download(page, control) {
  if (page.context().browser().browserType().name() === "firefox") return control.click().then(readFirefoxDownload);
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) };
}

export async function closeDialog(page) {
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "hidden" });
}

export function answerQuestion(page, action) {
  return getButton(page.getByRole("dialog").last(), action).click();
}

/** Downloads the exports with these `suffixes` from the export dialog. */
export async function downloadExports(page, ...suffixes) {
  await getButton(page, "Export").click();
  const files = [];
  for (const suffix of suffixes) {
    files.push(await download(page, page.getByRole("dialog").getByText(suffix, { exact: true })));
  }
  await closeDialog(page);
  return files;
}

export async function readDisplayedResult(page) {
  await waitUntilIdle(page);
  return JSON.parse((await downloadExports(page, ".json"))[0].bytes);
}

export function findSpan(spans, seconds) {
  return spans.find((span) => span.startSeconds <= seconds && seconds < span.endSeconds);
}

/** Clicks, in the timeline, the block of a span. */
export function selectSpan(page, { label, startSeconds }) {
  return getButton(page, `${label}, from 0:${startSeconds.toFixed(1).padStart(4, "0")}`).click();
}

export async function drag(page, from, toX) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(toX, from.y, { steps: 3 });
  await page.mouse.up();
}

export function getEnrolledNames(page) {
  return page.locator(".sources li .name").allTextContents();
}

/** Each row of the list as `start label`, with ✎ if it is corrected. */
export function getRows(page) {
  return page
    .locator(".list-rows > *")
    .evaluateAll((rows) => rows.map(({ children }) => `${children[0].textContent} ${children[1].textContent}`));
}

export function selectRow(page, index) {
  return page.locator(".list-rows > *").nth(index).click();
}

export function getLaneLabels(page) {
  return page.locator(".heading .name").allTextContents();
}

export function getStatus(page) {
  return page.locator(".status .message").textContent();
}

export function getAlert(page) {
  return page.getByRole("alert").textContent();
}

/** Types into the inspector's name field, and presses `buttonName` or else Enter. */
export async function submitName(page, text, buttonName?) {
  const inspector = page.getByRole("region", { name: "Details" });
  await inspector.getByRole("combobox").fill(text);
  await (buttonName ? getButton(inspector, buttonName).click() : page.keyboard.press("Enter"));
}

/** Drags across the waveform, between two fractions of its width. */
export async function selectRange(page, fromFraction, toFraction) {
  await page.locator(".plots").scrollIntoViewIfNeeded();
  const { x, y, width } = await page.locator(".plots").boundingBox();
  await drag(page, { x: x + width * fromFraction, y: y + 20 }, x + width * toFraction);
}

export async function openFiles(page, files) {
  await chooseFiles(page, "Choose recordings", files);
  await waitUntilIdle(page);
}

/** Drops the files at `paths` on whatever is displayed. */
export async function dropFiles(page, paths) {
  const files = await Array.fromAsync(paths, async (path) => [basename(path), await readFile(path, "base64")]);
  await page.evaluate((encodedFiles) => {
    const dataTransfer = new DataTransfer();
    for (const [name, base64] of encodedFiles) dataTransfer.items.add(new File([Uint8Array.fromBase64(base64)], name));
    const event = Object.assign(new Event("drop", { bubbles: true, cancelable: true }), { dataTransfer });
    (document.querySelector("dialog") ?? document.body).dispatchEvent(event);
  }, files);
}

/** Fills in and submits the enrolment dialog, and does not wait for the enrolment. */
export async function submitEnrolment(page, noun, name, paths) {
  await getButton(page, `Add ${noun}`).click();
  await page.getByLabel("Name", { exact: true }).fill(name);
  await chooseFiles(page, "Choose files", paths);
  await getButton(page, "Enrol").click();
}

/** Calls a method of the page's IndexedDB store, and returns its result. */
export function callStore(page, method, ...parameters) {
  return page.evaluate(
    async ([name, values]) => {
      const awaitRequest = (request) =>
        new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
      const database = await awaitRequest(indexedDB.open("keyval-store"));
      return awaitRequest(
        database
          .transaction("keyval", "readwrite")
          .objectStore("keyval")
          [name](...values),
      );
    },
    [method, parameters],
  );
}
