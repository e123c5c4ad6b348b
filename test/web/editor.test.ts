/** Correcting a result in the page: every edit, the keyboard, following a speaker, and the transcript. */
import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { createResult, SPECIAL_CHARACTER_NAME } from "../report/results.ts";
import { chooseFiles, getButton } from "./browser.ts";
import { createFixtures, TALK_ROWS } from "./fixtures.ts";
import {
  answerQuestion,
  closeDialog,
  describeInBrowsers,
  download,
  downloadExports,
  drag,
  expectAccessible,
  getAlert,
  getEnrolledNames,
  getLaneLabels,
  getRows,
  getStatus,
  openFiles,
  poll,
  readDisplayedResult,
  selectRange,
  selectRow,
  submitName,
} from "./page-actions.ts";

const { talk, write } = await createFixtures();
const toCue = (start, end, text) => `1\n00:00:${start} --> 00:00:${end}\n${text}\n\n`;
const transcript = write(
  "talk.srt",
  toCue("01,000", "02,400", "Meet me at the café.") +
    toCue("03,000", "04,500", "Which <b>one</b> & when?") +
    toCue("06,600", "08,400", "The usual CAFE, at nine.") +
    toCue("09,000", "10,100", "Agreed."),
);

const getPlayheadSeconds = async (page) => Number((await page.getByRole("timer").textContent()).slice(2));

describeInBrowsers((open) => {
  test("turns and backgrounds are added, split, joined, renamed and deleted, and undo says what it undid", async () => {
    const page = await open();
    await openFiles(page, talk);
    const original = await readDisplayedResult(page);

    await selectRange(page, 2 / 12, 3.5 / 12);
    await submitName(page, SPECIAL_CHARACTER_NAME);
    await poll(() => getRows(page)).toEqual(TALK_ROWS.toSpliced(1, 0, `0:02.0 ${SPECIAL_CHARACTER_NAME}✎`));
    await selectRow(page, 3);
    await page.keyboard.press("Space");
    const { x, y, width } = await page.locator(".plots").boundingBox();
    await page.mouse.click(x + (7.5 / 12) * width, y + 20);
    await page.keyboard.press("s");
    await poll(() => getRows(page)).toContain("0:07.5 ben✎");
    await selectRow(page, 3);
    await getButton(page, "Join next").click();
    await selectRow(page, 0);
    await page.keyboard.press("Delete");
    await page.getByRole("radio", { name: "Backgrounds" }).check();
    await selectRow(page, 1);
    await submitName(page, "bus");
    await poll(() => getRows(page)).toEqual(["0:00.0 street", "0:06.0 bus✎"]);
    const [labels] = await downloadExports(page, ".labels.txt");
    expect(String(labels.bytes)).toContain(`\t${SPECIAL_CHARACTER_NAME} [corrected]\n`);
    expect((await readDisplayedResult(page)).turns.map(({ endSeconds }) => endSeconds.toFixed(1)).join()).toBe(
      "3.5,4.6,8.5,10.2",
    );

    for (let step = 0; step < 2; step++) await page.keyboard.press("Control+z");
    await poll(() => getStatus(page)).toBe("Undone: Deleted ada’s turn at 0:01.0");
    expect(await page.locator(".block[aria-current=true]").getAttribute("aria-label")).toBe("ada, from 0:01.0");
    for (let step = 0; step < 3; step++) await getButton(page, "Undo").click();
    expect(await readDisplayedResult(page)).toEqual(original);
  });

  test("Enter corrects without enrolling, a tag is never a name, and a speaker keeps its lane and colour", async () => {
    const page = await open();
    await openFiles(page, talk);
    const getColours = () => page.locator(".heading .swatch").evaluateAll((all) => all.map((one) => one.style.cssText));
    const colours = await getColours();
    await selectRow(page, 0);
    await submitName(page, "voice-9");
    expect(await getAlert(page)).toContain("No voice here has the tag voice-9");
    await submitName(page, "Voice-1");
    await poll(() => getRows(page)).toEqual(TALK_ROWS.with(0, "0:01.0 voice-1✎"));
    expect(await page.getByRole("alert").count()).toBe(0);

    const longName = "Professor Wilhelmina Featherstonehaugh-Cholmondeley";
    await submitName(page, longName, "Whole voice");
    await poll(() => getLaneLabels(page)).toEqual(["ada", longName, "ben"]);
    expect(await getColours()).toEqual(colours);
    const isClipped = (element) => element.scrollWidth > element.clientWidth + 1 || element.offsetLeft < 0;
    for (const element of await page.locator(".name, .mark").all())
      expect(await element.evaluate(isClipped)).toBe(false);
    await page.getByTitle("ben: select the whole voice").click();
    await submitName(page, "ADA");
    await poll(() => getStatus(page)).toBe("Merged ben into ada");
    await selectRow(page, 1);
    await submitName(page, "Eve");
    await poll(() => getLaneLabels(page)).toEqual(["ada", longName, "Eve"]);
    expect(await getEnrolledNames(page)).toEqual([]);
  });

  test("keys act on the page after a click on a control, and an edge keeps the focus past the view", async () => {
    const page = await open();
    await openFiles(page, talk);
    await page.getByRole("radio", { name: "Speech" }).click();
    await page.keyboard.press("ArrowRight");
    await poll(() => getPlayheadSeconds(page)).toBe(2);
    expect(await page.getByRole("radio", { name: "Speech" }).isChecked()).toBe(true);
    await getButton(page, "Next turn").click();
    await page.keyboard.press("Space");
    expect(await page.locator(".list-rows [aria-selected=true]").getAttribute("aria-posinset")).toBe("2");

    await selectRow(page, 0);
    const handle = page.getByRole("slider", { name: "End of the turn" });
    const [box, lane] = [await handle.boundingBox(), await page.locator(".lane").first().boundingBox()];
    await drag(page, { x: box.x + 9, y: box.y + 9 }, box.x + 9 + lane.width / 12);
    await poll(async () => Number(await handle.getAttribute("aria-valuenow"))).toBeCloseTo(3.5, 1);
    await handle.focus();
    for (const key of [..."+++", ...Array(14).fill("PageUp")]) await page.keyboard.press(key);
    expect(await handle.evaluate((element) => element === document.activeElement)).toBe(true);
    const { turns } = await readDisplayedResult(page);
    expect(turns.map(({ startSeconds, endSeconds }) => `${startSeconds}-${endSeconds}`).join()).toBe(
      "1-9,3-4.6,6.5-8.5,9-10.2",
    );
  });

  test("a turn that is too narrow for a block can still be clicked", async () => {
    const page = await open();
    const result = createResult([[1800, 1803, "ada"]], [[0, 3600, "cafe"]], 3600);
    await chooseFiles(page, "Choose recordings", write("hour.json", JSON.stringify(result)));
    await page.locator(".narrow-spans").click();
    await getButton(page, "ada, from 30:00.0").waitFor();
  });

  test("the list filters and sorts, and stepping follows it", async () => {
    const page = await open();
    await openFiles(page, talk);
    await page.getByLabel("Follow").selectOption({ label: "ada" });
    await poll(() => getRows(page)).toEqual([TALK_ROWS[0], TALK_ROWS[3]]);
    await getButton(page, "Next turn").click();
    await page.keyboard.press("n");
    await poll(() => page.locator(".block[aria-current=true]").getAttribute("aria-label")).toBe("ada, from 0:09.0");
    await page.getByLabel("Follow").selectOption({ label: "All voices" });
    await page.getByRole("button", { name: "Sort by Length" }).click();
    await poll(() => getRows(page)).toEqual([3, 0, 1, 2].map((index) => TALK_ROWS[index]));
    await page.getByLabel("Doubtful").check();
    await poll(() => getRows(page)).toEqual([TALK_ROWS[2]]);
  });

  test("a transcript is searched and clicked, follows corrections, and goes with a speaker's clips", async () => {
    const page = await open();
    await openFiles(page, talk);
    await page.getByRole("radio", { name: "Transcript" }).check();
    await chooseFiles(page, "Add a transcript", write("other.srt", toCue("50,000", "55,000", "Much later.")));
    expect(await page.getByRole("dialog").textContent()).toMatch(/other\.srt does not match talk\.wav[^-]*$/);
    await answerQuestion(page, "Cancel");
    await chooseFiles(page, "Add a transcript", transcript);
    await page.getByRole("searchbox").fill("cafe");
    const getSpeakers = () => page.locator(".transcript .name").allTextContents();
    await poll(getSpeakers).toEqual(["ada", "ben"]);
    await page.locator(".transcript mark").last().click();
    await submitName(page, "ada");
    await poll(getSpeakers).toEqual(["ada", "ada"]);
    await expectAccessible(page);

    await getButton(page, "This voice…").click();
    await getButton(page, "Save clips…").click();
    const files = unzipSync((await download(page, getButton(page, "Save"))).bytes);
    expect(Object.keys(files).filter((name) => name.endsWith(".wav"))).toHaveLength(3);
    expect(new TextDecoder().decode(files["ada.csv"])).toContain("The usual CAFE, at nine.");
  });

  test("the result of a range takes only the words in that range", async () => {
    const page = await open();
    const result = JSON.parse(readFileSync(talk[0], "utf8"));
    result.input.range = { startSeconds: 0, endSeconds: 12 };
    const cues = toCue("01,000", "02,000", "Inside.") + toCue("50,000", "55,000", "Outside.");
    await chooseFiles(page, "Choose recordings", [
      write("range.json", JSON.stringify(result)),
      write("range.srt", cues),
    ]);
    await poll(() => page.locator(".transcript p").allTextContents()).toEqual(["Inside."]);
  });

  test("axe finds no violation in either theme, on a laptop or a phone, and the theme is remembered", async () => {
    const page = await open();
    await expectAccessible(page);
    await openFiles(page, talk);
    expect(await page.getByTitle("Music, 0:04.0 to 0:05.0").isVisible()).toBe(true);
    await selectRow(page, 0);
    await expectAccessible(page);
    await getButton(page, "Switch between light and dark").click();
    await page.getByTitle("ben: select the whole voice").click();
    await getButton(page, "Follow").click();
    await page.setViewportSize({ width: 360, height: 740 });
    await expectAccessible(page);
    expect(await page.evaluate("document.documentElement.scrollWidth <= innerWidth")).toBe(true);
    await page.setViewportSize({ width: 1366, height: 768 });
    for (const name of ["Export", "Recent"]) {
      await getButton(page, name).click();
      await expectAccessible(page);
      await closeDialog(page);
    }
    await page.reload();
    await poll(() => page.evaluate("document.documentElement.style.colorScheme")).toBe("dark");
  });
});
