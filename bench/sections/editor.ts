/** Editing an hour with 1,000 turns and 10,000 words in Chromium, while the page separates its audio. */
import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import type { Browser, Page } from "playwright-core";
import { ANALYSIS_RATE_HZ } from "../../src/dsp/framing.ts";
import { computeFileSha256 } from "../../src/node/file-platform.ts";
import { type AnalysisResult, completeResult, RESULT_FORMAT_VERSION } from "../../src/result/result.ts";
import { VERSION } from "../../src/version.ts";
import { chooseFiles, launchChromium, startServer } from "../../test/web/browser.ts";
import type { Inputs } from "../inputs.ts";
import type { Row } from "../table.ts";

const DURATION_SECONDS = 3600;
const TURN_COUNT = 1000;
const SPEAKER_COUNT = 6;
const WORDS_PER_TURN = 10;
const BACKGROUND_COUNT = 20;

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** The thread's CPU time, and the wall time, in microseconds. */
  tdur?: number;
  dur?: number;
  args?: { name?: string };
}

function createLongResult(name: string, sha256: string): AnalysisResult {
  const createSpans = (count: number, coverage: number, prefix: string) =>
    Array.from({ length: count }, (_, index) => ({
      startSeconds: (index * DURATION_SECONDS) / count,
      endSeconds: ((index + coverage) * DURATION_SECONDS) / count,
      name: null,
      label: `${prefix}-${(index % SPEAKER_COUNT) + 1}`,
      candidates: [..."abcde"].map((candidate, rank) => ({ name: candidate, score: (index % 30) / 100 / 2 ** rank })),
    }));
  const turns = createSpans(TURN_COUNT, 0.8, "voice").map((turn) => ({ ...turn, snrDb: 10 }));
  const words = turns.flatMap(({ startSeconds }, turnIndex) =>
    Array.from({ length: WORDS_PER_TURN }, (_, index) => ({
      startSeconds: startSeconds + index / 4,
      endSeconds: startSeconds + (index + 1) / 4,
      text: `word${turnIndex + index}`,
    })),
  );
  const format = { sampleRateHz: ANALYSIS_RATE_HZ, channelCount: 1, channel: null, truncated: false };
  return completeResult({
    ...{
      formatVersion: RESULT_FORMAT_VERSION,
      voxsceneVersion: VERSION,
      engine: "default",
      options: {},
      library: null,
    },
    input: { name, sha256, durationSeconds: DURATION_SECONDS, ...format },
    turns,
    backgrounds: createSpans(BACKGROUND_COUNT, 1, "place"),
    transcript: { name: "long.json", words },
  });
}

/** Returns the longest task of the page's main thread during `action`. */
async function traceLongestTask(browser: Browser, page: Page, action: () => Promise<unknown>): Promise<Row> {
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await action();
  await page.waitForFunction(() => document.querySelector(".save-state")?.textContent?.startsWith("Saved"));
  const events: TraceEvent[] = JSON.parse(String(await browser.stopTracing())).traceEvents;
  const mainThreads = new Set(
    events.filter(({ args }) => args?.name === "CrRendererMain").map(({ pid, tid }) => `${pid} ${tid}`),
  );
  const tasks = events.filter(({ name, pid, tid }) => name === "RunTask" && mainThreads.has(`${pid} ${tid}`));
  const getMaxMilliseconds = (field: "tdur" | "dur") =>
    tasks.reduce((max, task) => Math.max(max, task[field] ?? 0), 0) / 1000;
  return { "Longest task, CPU ms": getMaxMilliseconds("tdur"), "Longest task, wall ms": getMaxMilliseconds("dur") };
}

/** Selectors are CSS alone, since Playwright's role queries would themselves be the longest tasks. */
function listScenarios(page: Page, paths: string[]): Record<string, () => Promise<unknown>> {
  const press = async (...keys: string[]) => {
    for (const key of keys) {
      await page.keyboard.press(key);
      await page.evaluate("new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))");
    }
  };
  const dragEdge = async () => {
    const { x, y } = (await page.locator(".handle.end").boundingBox())!;
    await page.mouse.move(x + 9, y + 9);
    await page.mouse.down();
    await page.mouse.move(x + 30, y + 9, { steps: 5 });
    await page.mouse.up();
  };
  const click = (selector: string) => page.locator(selector).first().click();
  return {
    "Open the result and draw it": async () => {
      await chooseFiles(page, "Choose recordings", paths);
      await page.locator("canvas").waitFor();
    },
    "Step, and zoom out to every turn": () => press(..."nn0"),
    "Correct a turn, beside the transcript": () => press(..."rEve", "Enter"),
    "Split, join and delete": () => press("ArrowRight", "s", "p", "0", "j", "n", "0", "Delete"),
    "Drag an edge": () => press(..."n0").then(dragEdge),
    "Merge two voices": () => click("button.heading").then(() => press(..."rvoice-3", "Enter")),
    "Undo and redo": () => press(...Array(6).fill("Control+z"), "Control+Shift+z"),
    "Search the transcript": () => click("[type=search]").then(() => press(..."word99", "Escape")),
    "Sort and filter the list": async () => {
      for (const selector of [".list .choice input", ".list-head > :nth-child(4)", ".list .checkbox input"])
        await click(selector);
    },
  };
}

export async function benchmarkEditor(inputs: Inputs): Promise<Row[]> {
  const [audioPath, resultPath] = [await inputs.getWavPath(DURATION_SECONDS), inputs.getOutputPath("long.json")];
  writeFileSync(
    resultPath,
    JSON.stringify(createLongResult(basename(audioPath), (await computeFileSha256(audioPath))!)),
  );
  const [browser, server] = await Promise.all([launchChromium(), startServer()]);
  try {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
    page.setDefaultTimeout(0);
    await page.goto(server.url);
    const rows: Row[] = [];
    for (const [title, action] of Object.entries(listScenarios(page, [resultPath, audioPath]))) {
      rows.push({ Work: title, ...(await traceLongestTask(browser, page, action)) });
      const errors = await page.locator(".error").allTextContents();
      if (errors.length > 0) throw new Error(`${title}: ${errors}`);
    }
    return rows;
  } finally {
    server.stop();
    await browser.close();
  }
}
