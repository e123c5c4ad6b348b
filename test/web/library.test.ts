/** Enrolling in the page, and changing its library from files and from two tabs. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { enroll, Library } from "../../src/node/index.ts";
import { DEMO, RATE_HZ, toWav } from "../support/product.ts";
import { chooseFiles, getButton, waitUntilIdle } from "./browser.ts";
import { createFixtures, TALK_ROWS } from "./fixtures.ts";
import {
  answerQuestion,
  callStore,
  closeDialog,
  describeInBrowsers,
  download,
  downloadExports,
  dropFiles,
  expectAccessible,
  getAlert,
  getEnrolledNames,
  getRows,
  getStatus,
  openFiles,
  openSecondTab,
  poll,
  selectRange,
  selectRow,
  submitEnrolment,
  submitName,
} from "./page-actions.ts";

const { talk, write, writeExcerpt } = await createFixtures();
const speech = await writeExcerpt("speech.wav", join(DEMO, "speakers/callum/callum.flac"), 0, 5);
const noise = await writeExcerpt("noise.wav", join(DEMO, "noises/rain/rain.flac"), 0, 3);
const silence = write("silence.wav", toWav(new Float32Array(2 * RATE_HZ)));
const library = await enroll(Library.empty(), [{ kind: "speaker", name: "Anna", recordings: [speech] }]);
const libraryPath = write("anna.npz", library.toBytes());

async function openLibrary(page) {
  await chooseFiles(page, "Open a library", libraryPath);
  await poll(() => getEnrolledNames(page)).toEqual(["Anna"]);
}

describeInBrowsers((open) => {
  test("two tabs list and save one library, and neither keeps one that the other deleted", async () => {
    const page = await open();
    await openLibrary(page);
    const tab = await openSecondTab(page);
    await submitEnrolment(tab, "place", "rain", noise);
    await poll(() => getEnrolledNames(page)).toEqual(["Anna", "rain"]);
    await page.bringToFront();
    const saved = await Library.fromBytes((await download(page, getButton(page, "Save the library"))).bytes);
    expect(saved.sources.map(({ name }) => name)).toEqual(["Anna", "rain"]);

    await getButton(page, "Delete the library").click();
    await answerQuestion(page, "Delete");
    await poll(() => getEnrolledNames(tab)).toEqual([]);
    expect(await getButton(tab, "Save the library").isDisabled()).toBe(true);
    expect(await callStore(page, "getAllKeys")).toEqual([]);
    await page.keyboard.press("Control+z");
    await poll(() => getEnrolledNames(tab)).toEqual(["Anna", "rain"]);
  });

  test("a renamed person's old name is in no export, whether the recording was open or closed", async () => {
    const page = await open();
    const renameSpeaker = async (name, newName) => {
      await getButton(page, `Rename ${name}`).click();
      await page.getByLabel("New name").fill(newName);
      await page.keyboard.press("Enter");
      await page.getByRole("dialog").waitFor({ state: "hidden" });
    };
    await openLibrary(page);
    await openFiles(page, talk);
    await selectRow(page, 1);
    await submitName(page, "anna");
    await renameSpeaker("Anna", "Source A");
    for (const { bytes } of await downloadExports(page, ".csv", ".json")) {
      expect(String(bytes)).toContain("Source A");
      expect(String(bytes)).not.toMatch(/anna/i);
    }
    await getButton(page, "Close the recording").click();
    await renameSpeaker("Source A", "Source B");
    await getButton(page, "talk.wav").click();
    await poll(() => getRows(page)).toEqual(TALK_ROWS.with(1, "0:03.0 Source B✎"));
    await getButton(page, "Undo").click();
    await poll(() => getRows(page)).toEqual(TALK_ROWS.with(1, "0:03.0 Source A✎"));
  });

  test("a damaged library replaces nothing, a good one replaces an unreadable one, and Replace names the lost", async () => {
    const page = await open();
    await callStore(page, "put", { revision: 1, bytes: [1, 2, 3] }, "voxscene-library");
    await page.reload();
    await page.getByText("The stored library is unreadable").waitFor();
    await chooseFiles(page, "Open a library", libraryPath);
    await answerQuestion(page, "Replace");
    await poll(() => getEnrolledNames(page)).toEqual(["Anna"]);

    const bytes = library.rename("speaker", "Anna", "Bob").toBytes().slice();
    bytes[bytes.length >> 1] ^= 0xff;
    await chooseFiles(page, "Open a library", write("damaged.npz", bytes));
    expect(await getAlert(page)).toMatch(/^damaged\.npz .*(damaged|corrupt)/);
    await chooseFiles(page, "Open a library", write("empty.npz", Library.empty().toBytes()));
    expect(await page.getByRole("dialog").textContent()).toContain("This erases Anna from this browser");
    await answerQuestion(page, "Cancel");
    expect(await getEnrolledNames(page)).toEqual(["Anna"]);
  });

  test("silence is rejected or reported in the page's words, and a finishing enrolment leaves a new dialog open", async () => {
    const page = await open();
    await submitEnrolment(page, "voice", "Eve", silence);
    const message = await getAlert(page);
    expect(message).toContain('the voice "Eve"');
    expect(message).not.toMatch(/--|speaker/);
    await expectAccessible(page);
    await closeDialog(page);

    await getButton(page, "Add voice").click();
    await dropFiles(page, [speech, silence]);
    await page.getByLabel("Name", { exact: true }).fill("Eve");
    await page.keyboard.press("Enter");
    await page.evaluate(async () => {
      document.querySelector("dialog [aria-label=Close]")?.click();
      await new Promise((resolve) => setTimeout(resolve));
      document.querySelector(".sources .link").click();
    });
    await page.getByLabel("Name", { exact: true }).fill("Half-typed");
    await poll(() => getEnrolledNames(page)).toEqual(["Eve"]);
    expect(await page.getByLabel("Name", { exact: true }).inputValue()).toBe("Half-typed");
    await page.getByText(/the voice "Eve" was left out: silence\.wav/).waitFor();
  });

  test("a microphone take is discarded only after a question, and can be enrolled", async () => {
    const page = await open();
    await getButton(page, "Add place").click();
    await page.getByLabel("Name", { exact: true }).fill("studio");
    await getButton(page, "Record").click();
    await page.getByText(/^0:(0[2-9]|[1-5]\d)$/).waitFor();
    await getButton(page, "Stop recording").click();
    await page.getByText(/^Microphone, 0:/).waitFor();
    await page.keyboard.press("Escape");
    await page.getByText("Discard the microphone take?").waitFor();
    await answerQuestion(page, "Cancel");
    await getButton(page, "Enrol").click();
    await poll(() => getEnrolledNames(page)).toEqual(["studio"]);
  });

  test("a selection that is enrolled twice counts once, and one undo reverses an enrolment with its analysis", async () => {
    const page = await open();
    await openFiles(page, talk);
    const enrolSelection = async () => {
      await selectRange(page, 0, 5 / 12);
      await submitName(page, "Eve", "Enrol…");
      await getButton(page, "Enrol").click();
      await page.getByRole("dialog").waitFor({ state: "hidden" });
      await waitUntilIdle(page);
      return (await Library.fromBytes((await download(page, getButton(page, "Save the library"))).bytes)).sources;
    };
    expect(await enrolSelection()).toEqual(await enrolSelection());
    await getButton(page, "Undo").click();
    await poll(() => getStatus(page)).toBe("Undone: Enrolled Eve");
    await getButton(page, "Undo").click();
    await poll(() => getEnrolledNames(page)).toEqual([]);
    await poll(() => getRows(page)).toEqual(TALK_ROWS);
  });
});
