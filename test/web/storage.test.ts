/** Work survives a reload, a second tab, a full store and a moved file. */
import { copyFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTestDirectory, SCENE } from "../support/product.ts";
import { chooseFiles, getButton, waitUntilIdle } from "./browser.ts";
import { createFixtures, TALK_ROWS } from "./fixtures.ts";
import {
  answerQuestion,
  callStore,
  describeInBrowsers,
  download,
  downloadExports,
  dropFiles,
  getAlert,
  getRows,
  openFiles,
  openSecondTab,
  poll,
  selectRow,
  submitName,
} from "./page-actions.ts";

const { talk, talkAudio, talkResult, write } = await createFixtures();
const CORRECTED_ROWS = TALK_ROWS.with(1, "0:03.0 Eve✎");

async function correctToEve(page, expectedState = "Saved in this browser") {
  await selectRow(page, 1);
  await submitName(page, "Eve");
  await poll(() => getRows(page)).toEqual(CORRECTED_ROWS);
  await poll(() => page.locator(".save-state").textContent()).toBe(expectedState);
}

describeInBrowsers((open) => {
  test("work is back after a reload and after closing, is shared by two tabs, and can be erased", async () => {
    const page = await open();
    await openFiles(page, talk);
    await correctToEve(page);
    await page.reload();
    await waitUntilIdle(page);
    expect(await getRows(page)).toEqual(CORRECTED_ROWS);

    const tab = await openSecondTab(page);
    await getButton(tab, "talk.wav").click();
    await selectRow(tab, 0);
    await getButton(tab, "Delete").click();
    await poll(() => getRows(page)).toEqual(CORRECTED_ROWS.slice(1));
    await getButton(tab, "Close the recording").click();
    await chooseFiles(tab, "Choose recordings", talkAudio);
    await poll(() => getRows(tab)).toEqual(CORRECTED_ROWS.slice(1));

    await getButton(tab, "Recent").click();
    await getButton(tab, "Erase talk.wav").click();
    await answerQuestion(tab, "Erase");
    await getButton(page, "Try the demo").waitFor();
    await poll(() => callStore(page, "getAllKeys")).toEqual([]);
  });

  test("a review that an earlier version stored as an object opens", async () => {
    const page = await open();
    await openFiles(page, talk);
    await correctToEve(page);
    const key = (await callStore(page, "getAllKeys")).find((name) => name.startsWith("review"));
    const record = await callStore(page, "get", key);
    await callStore(page, "put", { ...record, review: JSON.parse(record.review.json) }, key);
    await page.reload();
    await poll(() => getRows(page)).toEqual(CORRECTED_ROWS);
  });

  test("an exported result carries on in another profile, and replaces other work only after a question", async () => {
    const first = await open();
    await openFiles(first, talk);
    await correctToEve(first);
    const exported = write("exported.json", (await downloadExports(first, ".json"))[0].bytes);

    const page = await open();
    await chooseFiles(page, "Choose recordings", exported);
    await page.getByText("the page needs talk.wav").waitFor();
    expect(await getRows(page)).toEqual(CORRECTED_ROWS);
    await dropFiles(page, [talkAudio]);
    await waitUntilIdle(page);
    await dropFiles(page, [talkResult]);
    await answerQuestion(page, "Cancel");
    expect(await getRows(page)).toEqual(CORRECTED_ROWS);
    await dropFiles(page, [talkResult]);
    await answerQuestion(page, "Replace");
    await poll(() => getRows(page)).toEqual(TALK_ROWS);
  });

  test("a full store is reported, closing then asks even after an RTTM export, and saving resumes", async () => {
    const page = await open();
    await openFiles(page, talk);
    await page.evaluate(() => {
      const { put } = IDBObjectStore.prototype;
      window.isFull = true;
      IDBObjectStore.prototype.put = function (...parameters) {
        if (window.isFull) throw new DOMException("", "QuotaExceededError");
        return put.apply(this, parameters);
      };
    });
    await correctToEve(page, "Not saved");
    expect(await page.locator(".notices").textContent()).toContain("The browser's storage is full");
    await downloadExports(page, ".rttm");
    await getButton(page, "Close the recording").click();
    await answerQuestion(page, "Cancel");

    await page.evaluate("window.isFull = false");
    await getButton(page, "Try again").click();
    await getButton(page, "Close the recording").click();
    await getButton(page, "talk.wav").click();
    await poll(() => getRows(page)).toEqual(CORRECTED_ROWS);
  });

  test("without a copy, a moved file is asked for, and another recording is rejected", async () => {
    const page = await open();
    const directory = createTestDirectory();
    const [path, movedPath] = [join(directory, "talk.wav"), join(directory, "moved.wav")];
    copyFileSync(talkAudio, path);
    await page.getByLabel("Keep a copy of each recording").uncheck();
    await openFiles(page, [talkResult, path]);
    expect(await callStore(page, "getAllKeys")).toEqual([expect.stringMatching(/^review/)]);
    renameSync(path, movedPath);

    await getButton(page, "Export").click();
    await page.getByLabel("Put the audio in the report").check();
    await page.getByText(".html", { exact: true }).click();
    await chooseFiles(page, "Choose the file", SCENE);
    expect(await getAlert(page)).toContain("scene.flac is not the recording that was analysed");
    await page.getByText(".html", { exact: true }).click();
    const report = await download(page, { click: () => chooseFiles(page, "Choose the file", movedPath) });
    expect(String(report.bytes).match(/<audio /g)).toHaveLength(3);
  });

  test("insufficient storage for the separated audio is reported", async () => {
    const page = await open();
    await page.evaluate(() => {
      Response.prototype.blob = async function () {
        await this.body.cancel();
        throw new TypeError("Failed to fetch");
      };
    });
    await chooseFiles(page, "Choose recordings", talkAudio);
    expect(await getAlert(page)).toContain("The browser has insufficient storage");
  });
});
